"""The `mdcourse` command."""

import argparse
import gc
import os
import sys
from pathlib import Path

from mdcourse.errors import CourseError

TOPICS = ("em", "sem", "gibbs", "bic")


def _start(arguments: argparse.Namespace, options: list[str]) -> int:
    from mdcourse.start import copy_lessons, launch

    copied, kept = copy_lessons(arguments.folder, arguments.source)
    print(
        f"Your lessons are in {arguments.folder}: {copied} copied, {kept} already there and left as they are."
    )
    if not copied + kept:
        print("The handout holds no lesson, or has moved. Name it with --from FOLDER.")
    return 0 if arguments.no_launch else launch(arguments.folder, options)


def _progress(arguments: argparse.Namespace, _: list[str]) -> int:
    from mdcourse.student.progress import report

    _print(report(arguments.folder))
    return 0


def _practice(arguments: argparse.Namespace, options: list[str]) -> int:
    if options and arguments.no_launch:
        raise CourseError(f"{options[0]} is no option of this command. See mdcourse practice --help.")
    _spare_jsonschema()
    from mdcourse.start import launch
    from mdcourse.student.practice import write_practice
    from mdcourse.student.progress import default_folder

    folder = arguments.folder or default_folder()
    path, said = write_practice(folder, arguments.topic, arguments.seed, arguments.solution)
    _print(said)
    # Jupyter sets these in its terminals and kernels. A second server would be out of a hub user's reach.
    if os.environ.keys() & {"JUPYTER_SERVER_URL", "JPY_SESSION_NAME"} and not options:
        print("Open it from JupyterLab's file browser.")
    elif not arguments.no_launch:
        return launch(folder, options, path)
    return 0


def _print(text: str) -> None:
    """A redirected output on Windows lacks the Greek letters of some titles."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def _spare_jsonschema() -> None:
    """Under nbformat, it takes over a second to load this optional grammar, which no notebook needs."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def _build(arguments: argparse.Namespace, options: list[str]) -> int:
    from mdcourse.classroom.folder import DEFAULT, default_folder

    root = Path.cwd()
    if arguments.folder or default_folder() != DEFAULT:
        if arguments.check or arguments.site:
            raise CourseError("--check and --site are for a checkout of the course, and not for a class.")
        if status := _in_class(arguments, options):
            return status
        root = arguments.folder or default_folder()
    # Away from a checkout there is nothing to release, but the bundled lessons still make slides.
    elif (root / "solutions").is_dir() or arguments.check or arguments.site or not arguments.slides:
        from mdcourse.release.build import build, verify

        print(verify(root) if arguments.check else build(root))
    if arguments.site:
        from mdcourse.release.site import build_site

        print(build_site(root, arguments.site))
    if arguments.slides:
        from mdcourse.release.slides import build_slides

        print(build_slides(root, arguments.slides))
    return 0


def _in_class(arguments: argparse.Namespace, options: list[str]) -> int:
    if sys.platform == "win32":
        raise CourseError(
            "A class folder cannot be used on Windows itself. Install WSL 2, and run this command inside it."
        )
    from mdcourse.catalogue import lesson_called, with_class
    from mdcourse.classroom.folder import ClassFolder, default_folder
    from mdcourse.sandbox.client import Sandbox

    # A term is millions of objects that all stay in use. Sweeping them again and again takes a third of the time.
    gc.set_threshold(100_000)
    folder = ClassFolder(arguments.folder or default_folder())
    source = vars(arguments).get("submissions")
    with (
        with_class(folder.root),
        folder.disk_errors_explained(),
        Sandbox(not arguments.no_sandbox, (folder.root, *filter(None, [source]))) as sandbox,
    ):
        lesson = lesson_called(arguments.lesson) if "lesson" in arguments else ""
        if source:
            sandbox.warm_up()
        _spare_jsonschema()
        from mdcourse.classroom import commands, writing

        if arguments.command == "new":
            return (writing.new_family if arguments.family else writing.new)(folder, arguments.name)
        if arguments.command == "exam":
            from mdcourse.classroom.exams.making import make_exam
            from mdcourse.classroom.exams.record import Exam

            topics = [topic for topic in TOPICS if topic in arguments.topics]
            asked = Exam(topics, sorted(set(arguments.families)), arguments.level)
            return make_exam(folder, sandbox, arguments.name, asked, arguments.roster)
        if arguments.command == "build":
            return writing.build(folder, sandbox)
        if arguments.command == "handout":
            return writing.hand_out(folder, sandbox, arguments.out)
        if arguments.command == "mark":
            from mdcourse.classroom.desk.server import serve

            return serve(folder, sandbox, lesson, options)
        if arguments.command == "export":
            from mdcourse.classroom.lms.export import export

            return export(folder, sandbox, lesson, arguments.sheet, arguments.out, arguments.column)
        if arguments.command == "identify":
            return commands.identify(folder, sandbox, arguments.sender, arguments.students)
        if arguments.command == "pick":
            return commands.pick(folder, sandbox, lesson, arguments.student, arguments.attempt)
        return commands.grade(folder, sandbox, lesson, source, arguments.roster, arguments.timeout)


def _sample(arguments: argparse.Namespace, _: list[str]) -> int:
    from mdcourse.classroom.sample.term import write_sample

    print(write_sample(arguments.folder, arguments.lms))
    return 0


def _seconds(text: str) -> float:
    if not 0 < float(text) <= 3600:
        raise argparse.ArgumentTypeError("give a number of seconds, above 0 and at most 3600")
    return float(text)


def _seed(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 18):
        raise argparse.ArgumentTypeError("give a whole number from 0 up, of at most 18 digits")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="mdcourse", description="A Jupyter course on missing data.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")

    start = commands.add_parser(
        "start",
        help="copy the lessons to a folder of your own, and open JupyterLab there",
        epilog="No file is ever overwritten. Further options, after DIR, go to JupyterLab: --port=8890",
        allow_abbrev=False,
    )
    start.add_argument(
        "folder", nargs="?", type=Path, default=Path("my-course"), metavar="DIR", help="default: my-course"
    )
    start.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="FOLDER",
        help="an instructor's handout, in place of all the lessons",
    )
    start.add_argument("--no-launch", action="store_true", help="only copy the lessons")
    start.set_defaults(run=_start)

    progress = commands.add_parser("progress", help="show your points in every lesson, and what to do next")
    progress.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="default: my-course, or the folder that you are in",
    )
    progress.set_defaults(run=_progress)

    practice = commands.add_parser(
        "practice",
        help="write a problem that you have not had, and open it",
        epilog="No file is ever overwritten. Further options, after DIR, go to JupyterLab: --port=8890",
        allow_abbrev=False,
    )
    practice.add_argument("topic", type=str.lower, choices=TOPICS, metavar="TOPIC", help=", ".join(TOPICS))
    practice.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="as for progress")
    practice.add_argument(
        "--seed", type=_seed, metavar="N", help="a problem's number, which is the same for everyone"
    )
    practice.add_argument(
        "--solution", action="store_true", help="the worked solution of that problem, or of your last"
    )
    practice.add_argument("--no-launch", action="store_true", help="only write the notebook")
    practice.set_defaults(run=_practice)

    in_class = argparse.ArgumentParser(add_help=False)
    in_class.add_argument(
        "--class",
        dest="folder",
        type=Path,
        metavar="DIR",
        help="default: the class you are in, or else my-class",
    )
    in_class.add_argument("--no-sandbox", action="store_true", help="run students' code with your own rights")
    in_class.set_defaults(run=_in_class)

    new = commands.add_parser("new", parents=[in_class], help="start a lesson of your own, in a class folder")
    new.add_argument("name", metavar="NAME", help="a new name; or a bundled lesson's, for a copy to change")
    new.add_argument(
        "--family", action="store_true", help="not a lesson, but a private family of problems for exams"
    )

    exam = commands.add_parser(
        "exam",
        parents=[in_class],
        help="write a paper for each student on the roster, and the answer key",
        epilog="Run it again to add papers for new students. No paper is ever changed.",
    )
    exam.add_argument("name", metavar="NAME", help="such as midterm")
    exam.add_argument(
        "--topics",
        nargs="+",
        default=[],
        type=str.lower,
        choices=TOPICS,
        metavar="TOPIC",
        help=f"one problem on each, of {', '.join(TOPICS)}; default: em gibbs",
    )
    exam.add_argument(
        "--families", nargs="+", default=[], metavar="FAMILY", help="default: all, with the class's own"
    )
    exam.add_argument("--level", type=int, choices=[1, 2, 3], default=0, help="3 is the hardest; default: 2")
    exam.add_argument("--roster", type=Path, metavar="FILE", help="the class list, if the class lacks it")

    build = commands.add_parser(
        "build", parents=[in_class], help="make course/ from solutions/, in a class folder or a checkout"
    )
    build.add_argument("--check", action="store_true", help="leave course/ as it is; fail on drift or a leak")
    build.add_argument("--site", type=Path, metavar="DIR", help="also write a static web site to DIR")
    build.add_argument("--slides", type=Path, metavar="DIR", help="also write each lesson's slides to DIR")
    build.set_defaults(run=_build)

    grade = commands.add_parser(
        "grade",
        parents=[in_class],
        help="grade a class's notebooks",
        epilog="Exit status: 0 if all is well, 3 if some submissions need a look, 1 if nothing could be graded.",
    )
    grade.add_argument("lesson", metavar="LESSON", help="such as 05_em")
    grade.add_argument(
        "submissions",
        nargs="?",
        type=Path,
        metavar="SUBMISSIONS",
        help="an LMS's zip, a folder or a notebook; leave it out to take in new marks, tests or points",
    )
    grade.add_argument("--roster", type=Path, metavar="FILE", help="the class list, as .csv or .xlsx")
    grade.add_argument(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help="for each cell or case; kept for the class; at first 20",
    )

    mark = commands.add_parser(
        "mark",
        parents=[in_class],
        help="open the page for marking, one question at a time",
        epilog="Further options go to Jupyter's server, such as --port=8890 or --no-browser.",
        allow_abbrev=False,
    )
    mark.add_argument("lesson", metavar="LESSON")

    export = commands.add_parser(
        "export",
        parents=[in_class],
        help="fill in Moodle's worksheet or Canvas's gradebook, and zip the feedback for it",
        epilog="Exit status: 0 if every student was filled in, 3 if some were held back, 1 if nothing was written.",
    )
    export.add_argument("lesson", metavar="LESSON")
    export.add_argument("sheet", type=Path, metavar="SHEET", help="as the LMS downloads it")
    export.add_argument("--out", type=Path, metavar="DIR", help="default: upload/LESSON in the class folder")
    export.add_argument(
        "--column", metavar="TITLE", help="Canvas's assignment, by title or number; it is remembered"
    )

    handout = commands.add_parser(
        "handout", parents=[in_class], help="copy out the lessons that are set so far"
    )
    handout.add_argument(
        "out", type=Path, metavar="FOLDER", help="students run: mdcourse start --from FOLDER"
    )

    identify = commands.add_parser("identify", parents=[in_class], help="say whose work a submission is")
    identify.add_argument(
        "sender",
        nargs="?",
        metavar="SENDER",
        help="as the download names them; leave it out to list the questions",
    )
    identify.add_argument(
        "students",
        nargs="*",
        metavar="STUDENT",
        help="an id or name, or several for a group; `separate` for a student of their own; `nobody` to leave it out",
    )

    pick = commands.add_parser("pick", parents=[in_class], help="list a student's attempts, or choose one")
    pick.add_argument("lesson", metavar="LESSON")
    pick.add_argument("student", metavar="STUDENT", help="their id or name")
    pick.add_argument("attempt", nargs="?", metavar="ATTEMPT", help="its id, or `latest` to undo a pick")

    sample = commands.add_parser("sample", help="make a sample term, to try grading")
    sample.add_argument(
        "folder", nargs="?", type=Path, default=Path("sample"), metavar="DIR", help="default: sample"
    )
    sample.add_argument("--lms", choices=["moodle", "canvas"], default="moodle", help="default: moodle")
    sample.set_defaults(run=_sample)
    return parser


def _split_at_jupyters(words: list[str]) -> tuple[list[str], list[str]]:
    """Ours, and Jupyter's. By hand, since argparse would take the 8890 of `--port 8890` for DIR."""
    ours, theirs = list[str](), list[str]()
    for before, word in zip(["", *words], words):
        has_value = ("--from", "--seed")
        is_ours = (
            word.partition("=")[0] in (*has_value, "--no-launch", "--solution", "-h", "--help")
            or before in has_value
        )
        (ours if is_ours or not (theirs or word.startswith("-")) else theirs).append(word)
    return ours, theirs


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    words = sys.argv[1:] if argv is None else argv
    options: list[str] = []
    if words[:1] in (["start"], ["practice"]):
        words, options = _split_at_jupyters(words)
    if words[:1] == ["mark"]:
        arguments, options = parser.parse_known_args(words)
    else:
        arguments = parser.parse_args(words)
    try:
        return arguments.run(arguments, options)
    except (CourseError, OSError) as error:
        print(f"mdcourse: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nmdcourse: interrupted. Run the same command to finish.", file=sys.stderr)
        return 130
