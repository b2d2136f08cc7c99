"""Who matches whom, and on what evidence. benchmarks/copying.py measures how often it is wrong."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist
from scipy import sparse

from mdcourse.classroom.copying.traces import MARKER, Trace, code_trace, prose_trace, runs
from mdcourse.lesson import Lesson

RUN = 6  # tokens in a row
# Right answers this short are alike by nature, so only what goes beyond counts.
FREE_TOKENS, FEWEST_WORDS = 20, 25
SAME_CODE, LEAST_CODE = 0.85, 60
MOST_WITH_AN_ODDITY = 5


class Bar(NamedTuple):
    """Any one of these is enough."""

    code: float  # the share of the long code that is the same
    prose: float  # the share of one written answer's words that are the same, in the same order
    oddities: int


# Classmates have read the same hints and been to the same lectures. Nobody honest has read the solution.
CLASSMATE, SOLUTION = Bar(0.7, 0.8, 3), Bar(0.4, 0.7, 2)


class Handed(NamedTuple):
    lesson: Lesson
    answers: dict[str, str]
    wrong: frozenset[str] = frozenset()  # the exercises that fail in a way that nobody foresaw


class Match(NamedTuple):
    who: int
    other: int | None  # None for the solution
    strength: float  # 1 is just enough
    reasons: list[str]
    parts: list[str]  # the most telling first


class Part(NamedTuple):
    """For each pair of answers to it."""

    likeness: np.ndarray
    length: np.ndarray  # of the shorter, beyond what is free
    oddities: np.ndarray


def _incidence(features: Sequence[Iterable[Hashable]]) -> sparse.csr_array:
    columns: dict[Hashable, int] = {}
    rows = [[columns.setdefault(feature, len(columns)) for feature in set(own)] for own in features]
    places = np.fromiter((column for row in rows for column in row), int)
    return sparse.csr_array(
        (np.ones(len(places), "f4"), places, np.cumsum([0, *map(len, rows)])), (len(rows), len(columns))
    )


def _code(traces: list[Trace], is_wrong: list[bool]) -> Part:
    """A run of code weighs less, the more of these answers have it."""
    has = _incidence([runs(trace.tokens, RUN) for trace in traces])
    weighted = has * (1 / np.maximum(has.sum(axis=0) - 1, 1) ** 2)
    own, lengths = (
        weighted.sum(axis=1),
        np.array([max(len(trace.tokens) - FREE_TOKENS, 0) for trace in traces], "f4"),
    )
    likeness = (weighted @ has.T).toarray() / np.maximum(np.add.outer(own, own) / 2, 1e-12)
    odd = _incidence(
        [
            [*t.remarks, *[tuple(t.tokens)] * (wrong and len(t.tokens) > FREE_TOKENS)]
            for t, wrong in zip(traces, is_wrong)
        ]
    )
    rare = odd * (odd.sum(axis=0) <= MOST_WITH_AN_ODDITY)
    return Part(likeness, np.minimum.outer(lengths, lengths), (rare @ odd.T).toarray())


def _prose(traces: list[Trace]) -> Part:
    words, is_long = (
        [trace.tokens for trace in traces],
        [len(trace.tokens) >= FEWEST_WORDS for trace in traces],
    )
    likeness = cdist(words, words, scorer=Indel.normalized_similarity) * np.outer(is_long, is_long)
    return Part(likeness, *[np.zeros_like(likeness)] * 2)


class Comparison:
    """Of each with each, on one lesson or on the papers of one exam."""

    def __init__(self, works: list[Handed], traces: list[dict[str, Trace]], bar: Bar) -> None:
        lesson = self._lesson = works[0].lesson
        self._code = {
            name: _code([own[name] for own in traces], [name in work.wrong for work in works])
            for name in lesson.tests
        }
        self._prose = {name: _prose([own[name] for own in traces]) for name in lesson.written}
        none = np.zeros((len(works), len(works)), "f4")
        same = sum((part.length * (part.likeness >= SAME_CODE) for part in self._code.values()), none)
        self._share = (
            same * (same >= LEAST_CODE) / sum((part.length for part in self._code.values()), none).clip(1)
        )
        self._oddities = sum((part.oddities for part in self._code.values()), none)
        words = np.max([none, *(part.likeness for part in self._prose.values())], axis=0)
        self._bar, self.strength = (
            bar,
            np.max([self._share / bar.code, words / bar.prose, self._oddities / bar.oddities], 0),
        )
        np.fill_diagonal(self.strength, 0)

    def evidence(self, i: int, j: int) -> tuple[list[str], list[str]]:
        prose = {
            name: own for name, part in self._prose.items() if (own := part.likeness[i, j]) >= self._bar.prose
        }
        reasons = [
            f"{own:.0%} of the words of “{self._lesson.title(name)}” are the same"
            for name, own in prose.items()
        ]
        if share := self._share[i, j]:
            reasons.append(f"{share:.0%} of the longer code is the same, but for names and layout")
        if count := int(self._oddities[i, j]):
            reasons.append(
                f"{count} long comment{'s or unusual mistakes are' if count > 1 else ' or unusual mistake is'} the same"
            )
        weights = {
            name: part.length[i, j] * (part.likeness[i, j] >= SAME_CODE) + FREE_TOKENS * part.oddities[i, j]
            for name, part in self._code.items()
        }
        return reasons, [
            *prose,
            *sorted((name for name in weights if weights[name]), key=lambda name: -weights[name]),
        ]


def _traces(work: Handed) -> dict[str, Trace]:
    return {
        name: (code_trace if name in work.lesson.tests else prose_trace)(answer, work.lesson)
        for name, answer in work.answers.items()
    }


def solution_of(lesson: Lesson) -> Handed:
    return Handed(lesson, lesson.solutions | {name: cell.source for name, cell in lesson.written.items()})


def matches(works: list[Handed]) -> list[Match]:
    """At most one for each work: with the solution, or else with the classmate who is nearest. The strongest first."""
    traces, found = list(map(_traces, works)), dict[int, Match]()
    solutions = {lesson: _traces(solution_of(lesson)) for lesson in {work.lesson for work in works}}
    for i, work in enumerate(works):
        pair = Comparison([work, solution_of(work.lesson)], [traces[i], solutions[work.lesson]], SOLUTION)
        marked = [name for name, answer in work.answers.items() if MARKER.search(answer)]
        if marked or pair.strength[0, 1] >= 1:
            reasons, parts = pair.evidence(0, 1)
            reasons = ["it holds the solution's own markers"] * bool(marked) + reasons
            found[i] = Match(
                i, None, float(pair.strength[0, 1]) + len(marked), reasons, [*dict.fromkeys(parts + marked)]
            )
    if len(works) > 1:
        everyone, from_solution = Comparison(works, traces, CLASSMATE), set(found)
        for i, j in enumerate(map(int, everyone.strength.argmax(axis=1))):
            is_listed = i in from_solution or j in found and found[j].other == i
            if everyone.strength[i, j] >= 1 and not is_listed:
                found[i] = Match(i, j, float(everyone.strength[i, j]), *everyone.evidence(i, j))
    return sorted(found.values(), key=lambda match: -match.strength)
