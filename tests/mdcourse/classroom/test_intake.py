"""Zips, folders, versions and rosters."""

import json
import unicodedata
import zipfile

import pytest

from mdcourse.errors import CourseError
from mdcourse.grading import submissions
from mdcourse.grading.lesson import Lesson
from mdcourse.grading.records import Record
from mdcourse.grading.roster import compare_with, read_roster
from mdcourse.classroom.sample import PLUG_IN, answered, notebook_of
from mdcourse.grading.standing import Standing, grades_csv
from mdcourse.grading.submissions import Unusable, find_submissions
from mdcourse.grading.versions import choose
from tests.mdcourse.classroom.classes import LESSON, hand_in

RIGHT, SLIP, BLANK = map(json.dumps, (answered(LESSON), answered(LESSON, PLUG_IN), notebook_of(LESSON)))


@pytest.fixture(scope="module")
def lesson():
    return Lesson(LESSON, notebook_of(LESSON, "solutions"), notebook_of(LESSON))


def zipped(tmp_path, files):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for name, (day, content) in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2026, 1, day, 0, 0, 0)), content)
    return find_submissions(tmp_path / "class.zip", LESSON)


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        (
            ["Sample A_7_assignsubmission_file/x.ipynb", "Sample A_8_assignsubmission_file_x.ipynb"],
            ["Sample A"] * 2,
        ),
        (
            ["samplea_LATE_12_90001_05_em.ipynb", "samplea_12_90002_05_em-1.ipynb", "b_13_90003_x.ipynb"],
            ["b", "samplea"],
        ),
        (
            [
                "all/a/05_em/05_em.ipynb",
                "all/b/x.ipynb",
                "__MACOSX/all/._a",
                "all/a/.ipynb_checkpoints/x.ipynb",
            ],
            ["a", "b"],
        ),
        (
            ["a_05_em.ipynb", "a_05_em (1).ipynb", "05_em - b.IPYNB", "O'Brien [2].ipynb"],
            ["O'Brien [2]", "a", "b"],
        ),
        (["only/05_em.ipynb"], ["only"]),
        ([unicodedata.normalize("NFD", 'Zoë "Z"/x.ipynb'), "Zoe Z\\x.ipynb"], ["Zoe Z", 'Zoë "Z"']),
    ],
)
def test_each_layout_gives_the_right_students(tmp_path, paths, students):
    found, remarks = zipped(tmp_path, dict.fromkeys(paths, (1, "{}")))
    assert [submission.name for submission in found] == students and remarks == []
    assert len({submission.id for submission in found}) == len(students)


def test_unsafe_entries_are_refused_by_name_and_the_rest_goes_on(tmp_path, lesson, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_BYTES", len(RIGHT))
    files = {
        "../out.ipynb": RIGHT,
        "/abs/x.ipynb": RIGHT,
        "a/x.ipynb": RIGHT,
        "b/big.ipynb": RIGHT + " ",
        "c/x.pdf": "",
    }
    (a, b, c), remarks = zipped(tmp_path, {name: (1, content) for name, content in files.items()})
    assert [line.split(": refused")[0] for line in remarks] == ["../out.ipynb", "/abs/x.ipynb"]
    assert choose(a, lesson).note == ""
    for submission, says in [(b, "big.ipynb is larger than"), (c, "no notebook was handed in, only x.pdf")]:
        with pytest.raises(Unusable, match=says):
            choose(submission, lesson)


def test_a_link_is_not_followed_and_an_empty_folder_is_still_a_student(tmp_path, lesson):
    hand_in(tmp_path / "in", "a", RIGHT.encode())
    for student in "bc":
        (tmp_path / "in" / student).mkdir()
    (tmp_path / "in/b/05_em.ipynb").symlink_to(tmp_path / "in/a/05_em.ipynb")
    (_, linked, empty), _ = find_submissions(tmp_path / "in", LESSON)
    for submission, says in [(linked, "is a link"), (empty, "no notebook")]:
        with pytest.raises(Unusable, match=says):
            choose(submission, lesson)


@pytest.mark.parametrize(
    ("files", "used", "is_doubtful"),
    [
        ({"draft": (1, SLIP), "final": (2, RIGHT)}, "final", False),
        ({"x": (1, SLIP), "x (2)": (1, RIGHT)}, "x (2)", False),
        ({"x": (1, RIGHT), "x (1)": (2, BLANK)}, "x", False),
        ({"x": (1, RIGHT), "x (1)": (2, BLANK.replace("One EM iteration", "As once worded"))}, "x", False),
        ({"x": (2, SLIP), "x (1)": (1, RIGHT)}, "x", True),
        ({"a": (1, SLIP), "b": (1, RIGHT)}, "b", True),
        ({"x": (1, SLIP), "x (1)": (2, RIGHT[:99])}, "x", True),
    ],
)
def test_the_version_used_is_named_and_doubt_is_flagged(tmp_path, lesson, files, used, is_doubtful):
    (submission,), _ = zipped(
        tmp_path, {f"A_1_assignsubmission_file/{name}.ipynb": file for name, file in files.items()}
    )
    choice = choose(submission, lesson)
    assert (choice.file.path.stem, choice.is_doubtful) == (used, is_doubtful)
    assert f"used {used}.ipynb" in choice.note


@pytest.mark.parametrize(
    "text",
    [
        "Name\nZoë Sample\nTwin Sample\nTwin Sample\nAbsent Sample\n",
        "\ufeffClass list;;\n\nFIRST NAME;Surname;Email address\r\nZoe;Sample;z@example.org\r\n"
        ";;\r\nTwin;Sample;\r\nTwin;Sample;\r\nAbsent;Sample;\r\n",
        'Student,ID\n    Points Possible,\n"Sample, Zoë",1\n"Sample, Twin",2\n"Sample, Twin",3\n"Sample, Absent",4\n',
    ],
)
def test_a_roster_shows_who_is_missing(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text, "utf-8")
    records = [
        Record("z", "samplezoe", "1"),
        Record("t", "Twin Sample", "3"),
        Record("x", "Extra Sample", "9"),
    ]
    absent, strangers = compare_with(read_roster(tmp_path / "roster.csv"), records)
    assert [sorted(name.replace(",", "").split()) for name in absent] == [
        ["Sample", "Twin"],
        ["Absent", "Sample"],
    ]
    assert strangers == {"x"}


@pytest.mark.parametrize(
    ("content", "says"), [(b"Grade\nA\n", "needs a column"), (b"Name\nZo\xeb\n", "UTF-8")]
)
def test_an_unusable_roster_names_the_cause(tmp_path, content, says):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(CourseError, match=says):
        read_roster(tmp_path / "roster.csv")


@pytest.mark.parametrize("name", ["=cmd()", "+1", "-1", "@x", "007", "1e5", "3-4", "May 5"])
def test_a_name_stays_text_in_a_spreadsheet(name):
    assert f"\n'{name}," in grades_csv([Standing(name, LESSON, "missing", 18)])
