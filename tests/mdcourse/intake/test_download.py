"""Who sent which file, in each LMS's download and in folders made by hand."""

import io
import tempfile
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdcourse.errors import CourseError
from mdcourse.intake import files
from mdcourse.intake.download import read_download
from mdcourse.intake.files import Unusable
from tests.mdcourse.classroom.classes import hand_in, zipped

MOODLE = ["Sample A_7_assignsubmission_file/x.ipynb", "Sample B_8_assignsubmission_file/x.ipynb"]
BLACKBOARD = "Lab_5_{}_attempt_2027-03-01-09-00-00{}"
LAYOUTS = {
    "moodle": (MOODLE, ["Sample A #7", "Sample B #8"]),
    "moodle, old and flat": (
        ["Sample A_7_assignsubmission_file_/x.ipynb", "Sample A_8_assignsubmission_file_my_x.ipynb"],
        ["Sample A #7", "Sample A #8"],
    ),
    "moodle, with text": (
        [MOODLE[0], "Sample A_7_assignsubmission_onlinetext/onlinetext.html"],
        ["Sample A #7"],
    ),
    "moodle, wrapped": ([f"STAT 301/Problems-77/{path}" for path in MOODLE], ["Sample A #7", "Sample B #8"]),
    "moodle, one, wrapped": ([f"STAT 301/{MOODLE[0]}"], ["Sample A #7"]),
    "moodle, two downloads": ([f"Room/{MOODLE[0]}", f"Hall/{MOODLE[1]}"], ["Sample A #7", "Sample B #8"]),
    "moodle, a site's prefix": (["sa1_Sample A_7_assignsubmission_file/x.ipynb"], ["Sample A #7"]),
    "moodle, default group": (["Default group_assignsubmission_file/x.ipynb"], ["Default group"]),
    "moodle, old groups": (
        [
            f"{name}_{i}_assignsubmission_file_/x.ipynb"
            for i, name in enumerate(["Team-1-Sample A", "Team-1-Sample B-C", "Solo-Sample D"])
        ],
        ["Sample A #0", "Sample B-C #1", "Sample D #2"],
    ),
    "moodle, a hyphen": (["Sample-Name A_7_assignsubmission_file/x.ipynb"], ["Sample-Name A #7"]),
    "moodle, inside a student's own folder": ([f"a/{MOODLE[1]}", "b/x.ipynb"], ["a", "b"]),
    "canvas": (
        [
            "samplea_LATE_12_90001_05_em.ipynb",
            "samplea_12_90002_05_em-1.ipynb",
            "b_1_2_x.ipynb",
            "c_14_text.html",
        ],
        ["b #1", "c #14", "samplea #12"],
    ),
    "canvas, anonymous": (
        ["anon_aB3xZ_90001_x.ipynb", "LATE_anon_12345_90002_x.ipynb"],
        ["anon #12345", "anon #aB3xZ"],
    ),
    "canvas, numbers around": (
        [
            "team_1_4101_900001_x.ipynb",
            "zoë_4102_900002_10_multiple_imputation.ipynb",
            "c_4103_900003_2027_x.ipynb",
        ],
        ["c #4103", "team_1 #4101", "zoë #4102"],
    ),
    "blackboard": (
        [BLACKBOARD.format(user, "_05_em.ipynb") for user in ("20231234", "20235678", "a_b")],
        ["20231234", "20235678", "a_b"],
    ),
    "brightspace": (
        [
            "4101-777 - Sample A - Mar 1, 2027 926 PM/x.ipynb",
            "4101-777 - Sample A - Mar 2, 2027 1005 AM/x.ipynb",
            "4102-777 - Sample B-C - 1 mars 2027 2126 - x.ipynb",
            "index.html",
        ],
        ["Sample A #4101", "Sample B-C #4102"],
    ),
    "like canvas": (["hw_05_2027_a.ipynb", "hw_5_2027_b.ipynb", "HW6_c.ipynb"], ["a", "b", "c"]),
    "more like canvas": (["st_5_3010_a.ipynb", "st_5_3010_b.ipynb"], ["st_5_3010_a", "st_5_3010_b"]),
    "folders": (
        ["all/a/05_em/05_em.ipynb", "all/b/x.ipynb", "__MACOSX/all/._a", "all/a/.ipynb_checkpoints/x.ipynb"],
        ["a", "b"],
    ),
    "days": (
        ["2026-10-01/a.ipynb", "2026-10-02/b.ipynb", "Tuesday/a.ipynb", "Extensions/c.ipynb"],
        ["a", "b", "c"],
    ),
    "codes": (
        ["STAT541 Al Bo Assignment 1.ipynb", "00_start-Copy1 Cy.ipynb", "AB1234.ipynb"],
        ["AB1234", "Al Bo", "Cy"],
    ),
    "sections": (["Section A/a/x.ipynb", "Section A/b/x.ipynb", "Section B/c.ipynb"], ["a", "b", "c"]),
    "files": (
        [
            "a_05_em.ipynb",
            "a_05_em (1).ipynb",
            "a_final.ipynb",
            "05_em - b.IPYNB",
            "O'Brien [2].ipynb",
            "17.ipynb",
        ],
        ["17", "O'Brien [2]", "a", "b"],
    ),
    "a browser's names": (["a.ipynb.json", "b_05_em.ipynb.txt", "b_05_em.ipynb (1).txt"], ["a", "b"]),
    "one folder": (["only/05_em.ipynb"], ["only"]),
    "one folder, an odd name": (["only/odd.ipynb", "only/data/x.csv"], ["only"]),
    "one folder, versions": (["only/draft.ipynb", "only/v2/05_em.ipynb", "only/final.ipynb"], ["only"]),
    "one home folder": (
        ["only/my-course/00_start/00_start.ipynb", "only/my-course/05_em/05_em.ipynb"],
        ["only"],
    ),
    "one file, wrapped": (["Homework 1/a_05_em.ipynb"], ["a"]),
    "accents": ([unicodedata.normalize("NFD", 'Zoë "Z"/x.ipynb'), "Zoe Z/x.ipynb"], ["Zoe Z", 'Zoë "Z"']),
}


def senders(download):
    return sorted({claim.sender.label for claim in download.claims})


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("wrapper", ["", "download/Homework 1/"])
def test_each_layout_gives_the_right_senders_zipped_or_not(tmp_path, layout, wrapper):
    paths, expected = LAYOUTS[layout]
    for path in paths:
        folder, _, name = (wrapper + path).rpartition("/")
        hand_in(tmp_path / "in", folder, b"{}", name)
    for source in (tmp_path / "in", zipped(tmp_path / "in.zip", {wrapper + path: b"{}" for path in paths})):
        download = read_download(source)
        assert (senders(download), download.refused) == (expected, [])
        assert not any(claim.sender.is_guess for claim in download.claims)


PEOPLE = st.lists(
    st.from_regex(r"[A-Z][a-zé]{1,6}( [A-Z][a-z']{1,6}){1,2}", fullmatch=True), min_size=1, max_size=2
)
FILE_NAMES = st.from_regex(r"([0-9]{1,4}_){0,2}[a-z_ ]{0,6}[a-z]\.ipynb", fullmatch=True)


@given(PEOPLE, FILE_NAMES, st.sampled_from(["moodle", "canvas", "blackboard", "brightspace"]))
def test_an_lms_number_is_read_whatever_the_student_and_their_file_are_called(people, file, lms):
    entries = {
        "moodle": "{name}_{user}_assignsubmission_file_{file}",
        "canvas": "{sortable}_{user}_9000{user}_{file}",
        "blackboard": "Lab_5_{user}_attempt_2027-03-01-09-00-00_{file}",
        "brightspace": "{user}-777 - {name} - Mar 1, 2027 926 PM/{file}",
    }
    users = [str(4101 + i) for i in range(len(people))]
    names = [
        entries[lms].format(
            name=name, sortable="".join(filter(str.isalpha, name.lower())), user=user, file=file
        )
        for name, user in zip(people, users)
    ]
    with tempfile.TemporaryDirectory() as folder:
        claims = read_download(zipped(Path(folder, "in.zip"), dict.fromkeys(names, b"{}"))).claims
    assert sorted((claim.sender.lms, claim.sender.number) for claim in claims) == [
        (lms, user) for user in users
    ]


def test_what_the_lms_says_of_time_and_lateness_is_read(tmp_path):
    receipt = (
        "Name: Sample A (a_b)\nThere is no student submission text data.\nThere are no student comments."
    )
    entries = {
        "samplec_LATE_12_90001_x.ipynb": b"{}",
        BLACKBOARD.format("a_b", "_x.ipynb"): b"{}",
        BLACKBOARD.format("a_b", ".txt"): receipt.encode(),
        "4101-777 - Sample B - Mar 1, 2027 926 PM/x.ipynb": b"{}",
    }
    claims = [claim for claim in read_download(zipped(tmp_path / "in.zip", entries)).claims if claim.files]
    assert sorted((c.sender.label, c.stamp, c.attachment, c.is_late) for c in claims) == [
        ("Sample A #a_b", "2027-03-01T09:00:00", "", False),
        ("Sample B #4101", "2027-03-01T21:26:00", "", False),
        ("samplec #12", "", "90001", True),
    ]


@pytest.mark.parametrize(("word", "count"), [("Participant", 1), ("Teilnehmerin", 1), ("Osallistuja", 3)])
def test_blind_marking_is_anonymous_in_any_language(tmp_path, word, count):
    entries = {f"{word}_{i}_assignsubmission_file/x.ipynb": b"{}" for i in range(count)}
    assert [c.sender.is_anonymous for c in read_download(zipped(tmp_path / "in.zip", entries)).claims] == [
        True
    ] * count


def test_a_notebook_with_no_name_in_it_belongs_to_its_folder_or_is_refused(tmp_path):
    assert senders(read_download(hand_in(tmp_path, "sample", b"{}") / "sample")) == ["sample"]
    with pytest.raises(CourseError, match="nothing in its path says whose"):
        read_download(hand_in(tmp_path, "Downloads", b"{}") / "Downloads")
    mixed = read_download(zipped(tmp_path / "sample.zip", {"05_em (1).ipynb": b"{}", "a.ipynb": b"{}"}))
    assert senders(mixed) == ["a"] and "05_em (1).ipynb: refused" in mixed.refused[0]


def nested(depth):
    return (
        b"inside"
        if depth == 0
        else zipped(io.BytesIO(), {"x.zip" if depth > 1 else "x.ipynb": nested(depth - 1)}).getvalue()
    )


def test_a_zipped_notebook_is_read_but_not_without_limit(tmp_path):
    entries = {"a.zip": nested(1), "b/work.zip": nested(2), "c.zip": nested(3), "d/x.zip": b"PK cut short"}
    a, b, c, d = (claim.files[0] for claim in read_download(zipped(tmp_path / "in.zip", entries)).claims)
    assert a.read() == b.read() == b"inside"
    for file, says in [(c, "inside 2 other zips"), (d, "not a whole zip")]:
        with pytest.raises(Unusable, match=says):
            file.read()


def test_unsafe_entries_are_refused_by_name_and_the_rest_goes_on(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    escaping = zipped(io.BytesIO(), {"../b/x.ipynb": b"{}"}).getvalue()
    entries = {
        "../out.ipynb": b"",
        "/abs/x.ipynb": b"",
        "a\\x.ipynb": bytes(1000),
        "b/big.ipynb": bytes(1001),
    }
    download = read_download(zipped(tmp_path / "in.zip", entries | {"c/x.zip": escaping}))
    assert [line.split(": refused")[0] for line in download.refused] == ["../out.ipynb", "/abs/x.ipynb"]
    (a,), (b,), (c,) = (claim.files for claim in download.claims)
    assert len(a.read()) == 1000 and c.refusal
    with pytest.raises(Unusable, match="larger than"):
        b.read()


def test_a_link_is_not_followed_and_an_empty_folder_is_still_a_student(tmp_path):
    hand_in(tmp_path / "in", "a", b"{}")
    for student in "bc":
        (tmp_path / "in" / student).mkdir()
    (tmp_path / "in/b/05_em.ipynb").symlink_to(tmp_path / "in/a/05_em.ipynb")
    download = read_download(tmp_path / "in")
    assert senders(download) == ["a", "b", "c"]
    with pytest.raises(Unusable, match="is a link"):
        download.claims[1].files[0].read()
