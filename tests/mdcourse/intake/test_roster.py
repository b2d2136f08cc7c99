"""Class lists, as people type them and as each LMS exports them."""

import openpyxl
import pytest

from mdcourse.errors import CourseError
from mdcourse.intake.roster import read_sheet, rows_of

LOGIN = "9f8e7d6c5b4a39281706f5e4d3c2b1a098765432"
SHEETS = {
    "names": "Name\nZoë Sample\nBo Sample\n",
    "typed": "\ufeffClass list;;\n\nFIRST NAME;Surname;Email address\r\n"
    "Zoë;Sample;z@example.org\r\n;;\r\nBo;Sample;\r\n",
    "a title that says Name": "Name,Statistics 2\nFirst name,Last name,ID\nZoë,Sample,1\nBo,Sample,2\n",
    "canvas": "Student,ID,SIS User ID,SIS Login ID,Section,EM (501),Current Score,Current Score\n"
    ",,,,,Manual Posting,,\n    Points Possible,,,,,18.00,(read only),(read only)\n"
    f'Zoë Sample,4101,s1,zs,A,,,\nBo Sample,4102,s2,bs,A,,,\n"Étudiant, Test",4199,,{LOGIN},A,,,\n',
    "moodle": "Identifier,Full name,Email address,Status\nParticipant 11,Zoë Sample,z@example.org,x\n"
    "Participant 12,Bo Sample,b@example.org,x\n",
    "moodle, German": "ID;Vollständiger Name;Status;Bewertung\n"
    "Teilnehmer/in11;Zoë Sample;x;\nTeilnehmer/in12;Bo Sample;x;\n",
    "moodle, Spanish": "Identificador,Nombre completo,Estado\n"
    "Participante11,Zoë Sample,x\nParticipante12,Bo Sample,x\n",
    "moodle, Japanese": "識別子,フルネーム,ステータス\n参加者11,Zoë Sample,x\n参加者12,Bo Sample,x\n",
    "blackboard": "Last Name\tFirst Name\tUsername\tStudent ID\nSample\tZoë\tzs\t1\nSample\tBo\tbs\t2\n",
    "brightspace": "OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#1,Sample,Zoë,#\n#2,Sample,Bo,#\n",
}


def people(path):
    return [row for row in rows_of(read_sheet(path)) if not row.is_test_student]


@pytest.mark.parametrize("kind", SHEETS)
def test_each_sheet_gives_the_same_people_as_text_and_as_a_workbook(tmp_path, kind):
    (tmp_path / "roster.csv").write_text(SHEETS[kind], "utf-8")
    rows = people(tmp_path / "roster.csv")
    assert [row.name for row in rows] == ["Zoë Sample", "Bo Sample"]
    assert [row.participant for row in rows] == (["11", "12"] if "moodle" in kind else ["", ""])
    book = openpyxl.Workbook()
    book.active.append(["Notes on the first sheet"])
    sheet = book.create_sheet()
    for cells in [["Autumn term"], [], *read_sheet(tmp_path / "roster.csv")]:
        sheet.append([int(cell) if cell.isdigit() else cell or None for cell in cells])
    book.save(tmp_path / "roster.XLSX")
    assert people(tmp_path / "roster.XLSX") == rows


def test_ids_survive_a_spreadsheet_and_a_repeated_row_is_one_person(tmp_path):
    (tmp_path / "roster.csv").write_text("Name,ID,Team\n-,,\nA,1001.0,x\nA,1001.0,y\nB,n/a,x\nB,n/a,x\n")
    found = [(row.name, row.keys, row.groups) for row in people(tmp_path / "roster.csv")]
    assert found == [("A", {"1001"}, {"x", "y"}), ("B", set(), {"x"}), ("B", set(), {"x"})]


def test_a_blind_worksheet_names_nobody(tmp_path):
    (tmp_path / "roster.csv").write_text(
        "Identifier,Status,Grade\nParticipant 11,Submitted,\nParticipant 12,No,\n"
    )
    assert people(tmp_path / "roster.csv") == []


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("r.csv", b"Grade\nA\n", "needs a column"),
        ("r.csv", b"", "needs a column"),
        ("r.csv", b"Name\nZo\xeb\n", "UTF-8"),
        ("r.csv", b"Name,ID\n", "lists nobody"),
        ("r.csv", b"Name,ID\nSample, A,1\nSample, B,2\n", "Quote a name"),
        ("r.xlsx", b"Name\nA\n", "not a whole .xlsx"),
    ],
)
def test_an_unusable_roster_names_the_cause(tmp_path, name, content, says):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CourseError, match=says):
        read_sheet(tmp_path / name)
