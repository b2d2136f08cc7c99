"""`mdcourse new` and `mdcourse build --class`: the instructor's own lessons."""

from mdcourse.catalogue import NAME, bundled_names, find_lesson, lessons_in
from mdcourse.classroom.commands import opened
from mdcourse.classroom.folder import ClassFolder
from mdcourse.classroom.lessons import DATA, data_files
from mdcourse.classroom.summary import change_lines, say
from mdcourse.errors import CourseError
from mdcourse.lesson import Lesson
from mdcourse.paths import PACKAGE, bundled
from mdcourse.release.lint import HEADING
from mdcourse.sandbox.client import Sandbox
from mdcourse.storage import write_whole

TEMPLATE = PACKAGE / "authoring/template/template.ipynb"


def new(folder: ClassFolder, wanted: str) -> int:
    """A bundled lesson's name gives the class its own copy of that."""
    name = find_lesson(wanted) or wanted
    if not NAME.fullmatch(name):
        raise CourseError(
            f"{name!r} cannot name a lesson. Use 3 to 60 letters, digits, _ or -, as in 14_survival."
        )
    target = folder.notebook("solutions", "", name)
    source = bundled("solutions") / name / target.name if name in bundled_names() else TEMPLATE
    shown = folder.given / target.relative_to(folder.root)
    with folder.opened():
        if target.exists():
            raise CourseError(f"{shown} exists already. Edit that, or choose another name.")
        for path, content in data_files(source.parent).items():
            if not (target.parent / path).exists():
                write_whole(target.parent / path, content)
        write_whole(target, source.read_text("utf-8").replace("LESSON_NAME", name))
    print(
        f"Wrote {shown}. Edit it in JupyterLab, and release it with:\n  mdcourse build --class {folder.given}"
    )
    return 0


def build(folder: ClassFolder, sandbox: Sandbox) -> int:
    if not (names := lessons_in(folder.root)):
        raise CourseError(
            f"There is no lesson in {folder.given / 'solutions'}. Make one with mdcourse new NAME."
        )
    lines = []
    with opened(folder, sandbox) as (_, read_term):
        term = read_term()
        for lesson in map(term.lesson, names):
            files = f", and {len(lesson.files)} in {DATA}/" * bool(lesson.files)
            lines.append(
                f"{folder.given / 'course' / lesson.name}: {len(lesson.tests)} exercises and {len(lesson.written)} "
                f"written, for {sum(lesson.points.values()):g} points; the notebook{files}."
            )
            lines += _points_at_odds(lesson)
        if term.lessons:
            term.update()
    strays = [
        own
        for own in folder.root.glob("solutions/[!.]*/")
        if own.name not in names and any(own.glob("*.ipynb"))
    ]
    lines += [
        f"solutions/{own.name} was passed over: its notebook must be called {own.name}.ipynb."
        for own in strays
    ]
    say(
        [
            *lines,
            *change_lines(term),
            "Give students a lesson's whole folder, to put beside their other lessons.",
        ]
    )
    return 0


def _points_at_odds(lesson: Lesson) -> list[str]:
    headings = {name: HEADING.match(f"### {text}") for name, text in lesson.statements.items()}
    return [
        f"  “{lesson.title(name)}” is headed {found[2]} points, but is worth the {worth:g} of its nbgrader settings. "
        "Change the heading, or those, in JupyterLab's Create Assignment panel."
        for name, found in headings.items()
        if found and float(found[2]) != (worth := lesson.points[lesson.cell_ids[name]])
    ]
