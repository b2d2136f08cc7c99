"""How often the report's section on copying is wrong, each way.

Language models wrote all the answers: each writer_N.txt alone, from the students' notebooks, and each copy from its
source, with no sight of the detector. Its bars were set on the first two lessons alone.
"""

import re
from itertools import combinations
from pathlib import Path

from mdcourse.classroom.copying.likeness import Handed, matches
from mdcourse.classroom.copying.published import solutions_of
from mdcourse.classroom.lessons import bundled_lesson

LESSONS = {"tuned on": ["05_em", "06_sem_practical"], "held out": ["07_gibbs_practical", "08_bic"]}
ANSWERS = Path(__file__).parents[1] / "tests/mdcourse/classroom/answers"


def works_of(lesson):
    works = {}
    for path in sorted(ANSWERS.glob("*.txt")):
        fields = iter(re.split(r"(?m)^@@ (\S+) (\S+) *\n", path.read_text("utf-8"))[1:])
        works[path.stem] = Handed(
            lesson, {part: text for name, part, text in zip(fields, fields, fields) if name == lesson.name}
        )
    return works


def renamed(work):
    """Only the code is copied. Each name that is assigned gets another, and the comments and the layout go."""

    def disguise(source):
        own = set(re.findall(r"(?m)^\s+(\w+) = ", source)) - set(
            re.findall(r"\w+", source.partition("\n")[0])
        )
        text = "\n".join(
            line.partition("  #")[0] for line in source.splitlines() if not line.lstrip().startswith("#")
        )
        return re.sub(
            r"(?<![\w.])\w+", lambda word: f"my_{word[0]}" if word[0] in own else word[0], text
        ).replace(" * ", "*")

    return work._replace(
        answers={k: disguise(text) if k in work.lesson.tests else "" for k, text in work.answers.items()}
    )


def one_paragraph(work, own):
    """One written answer is copied into work that is otherwise `own`."""
    name = next(iter(work.lesson.written))
    return own._replace(
        answers=own.answers | {name: work.answers[name].replace("**Model answer.**", "").partition("===")[0]}
    )


def is_caught(copy, source, honest):
    """In a class of the honest writers and this one copy. `source` is its place, or None for the solution."""
    pair = {len(honest), source}
    return any({match.who, match.other} == pair for match in matches([*honest, copy]))


def measure(name):
    """By what is counted: how many were listed, and out of how many."""
    works = works_of(lesson := bundled_lesson(name))
    honest = {key: work for key, work in works.items() if key.startswith("writer")}
    places, class_ = {key: place for place, key in enumerate(honest)}, list(honest.values())
    found = matches(class_)
    listed = {own for match in found if match.other is not None for own in (match.who, match.other)}
    first, others = solutions_of(lesson)
    sources = [(None, Handed(lesson, first)), *enumerate(class_)]
    mixed = first | dict(list(others.items())[::2])
    rows = {
        "honest work, beside the solution": [
            any(m.who == i and m.other is None for m in found) for i in places.values()
        ],
        "honest work, beside any of 9 classmates": [i in listed for i in places.values()],
        "honest pairs, in a class of two": [
            any(m.other is not None for m in matches(list(pair))) for pair in combinations(class_, 2)
        ],
        "copied as it stands": [is_caught(work, place, class_) for place, work in sources],
        "code alone, renamed by a program": [
            is_caught(renamed(work), place, class_) for place, work in sources
        ],
        "the test cells' code, or half, renamed": [
            is_caught(renamed(Handed(lesson, first | own)), None, class_) for own in (others, mixed)
        ],
        "one written answer alone": [
            is_caught(one_paragraph(work, class_[-1]), place, class_[:-1]) for place, work in sources[:-1]
        ],
    }
    for effort in ("hasty", "careful"):
        rows[f"a {effort} disguise"] = [
            is_caught(work, places.get(key.partition("_of_")[2]), class_)
            for key, work in works.items()
            if effort in key
        ]
    return rows


if __name__ == "__main__":
    for heading, names in LESSONS.items():
        print(f"Listed, in the lessons {heading}: {', '.join(names)}")
        results = list(map(measure, names))
        for row in results[0]:
            verdicts = [verdict for own in results for verdict in own[row]]
            print(f"  {row:42} {sum(verdicts):3} of {len(verdicts)}")
