"""Excel, Stata and SPSS files."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from mdlib import DataError, read_table

DAY = datetime.datetime(2024, 3, 5)
SHEET = [
    ["Spring wave"],
    [],
    ["height", "colour", "visit", "ok", "n"],
    [1.234, "{red,green}", DAY, True, 3],
    ["[0.25 0.45]", "red", None, False, -99],
    ["NA", None, DAY, None, 5],
    [None, None],
]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("name", ["survey.xlsx", "SURVEY.XLSX"])
def test_a_workbook_is_read_like_a_text_file_and_keeps_its_dates(tmp_path, name):
    frame = read_table(workbook(tmp_path / name, data=SHEET), missing=-99)
    assert frame["height"].tolist()[:2] == [1.234, pd.Interval(0.25, 0.45, "both")]
    assert frame["colour"][0] == {"red", "green"} and frame["ok"].tolist() == [True, False, pd.NA]
    assert frame["visit"].dtype.kind == "M" and frame["visit"][0] == DAY
    assert frame.isna().sum().tolist() == [1] * 5


def test_a_sheet_s_numbers_keep_their_value_whatever_the_decimal_mark_of_its_text(tmp_path):
    path = workbook(tmp_path / "a.xlsx", data=[["a"], [1.234], [None], ["2,5"], [-1.5e-30], [0.025]])
    np.testing.assert_array_equal(read_table(path)["a"], [1.234, np.nan, 2.5, -1.5e-30, 0.025])
    assert read_table(path, text="a")["a"][0] == "1.234"


def test_far_formatting_is_ignored_and_a_far_value_is_refused(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", data=SHEET))
    book["data"]["XFD9000"].number_format = "0.0"
    book.save(path)
    assert read_table(path).shape == (3, 5)
    book["data"]["XFD9000"] = "stray"
    book.save(path)
    with pytest.raises(DataError, match="9,000 rows and 16,384 columns"):
        read_table(path)


def test_one_of_several_sheets_must_be_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=SHEET)
    for sheet in (None, "Data"):
        with pytest.raises(DataError, match=r"sheets \['notes', 'data'\]"):
            read_table(path, sheet=sheet)
    assert len(read_table(path, sheet="data")) == 3


@pytest.fixture(params=["sav", "dta"])
def survey(request, tmp_path):
    path, refused = tmp_path / f"survey.{request.param}", 9 if request.param == "sav" else "a"
    frame = pd.DataFrame(
        {
            "health": [3, 1, refused, 2],
            "agree": [1, 2, 3, 4],
            "age": [31, 99, np.nan, 33],
            "town": ["Lille", "", "Lyon", "Lille"],
            "visit": [DAY, None, DAY, DAY],
        }
    )
    labels = {
        "health": {1: "poor", 2: "fair", 3: "good", refused: "refused"},
        "agree": {1: "not at all", 4: "fully"},
        "age": {99: "not known"},
    }
    shared = {"variable_value_labels": labels, "column_labels": {"age": "Age in years"}}
    if request.param == "sav":
        pyreadstat.write_sav(
            frame, path, missing_ranges={"health": [9]}, variable_measure={"health": "ordinal"}, **shared
        )
    else:
        pyreadstat.write_dta(frame, path, missing_user_values={"health": ["a"]}, **shared)
    return path


@pytest.mark.parametrize("missing", [99, "not known"])
def test_missing_codes_and_labels_are_applied(survey, missing):
    frame = read_table(survey, missing=missing)
    levels = pd.CategoricalDtype(["poor", "fair", "good"], ordered=survey.suffix == ".sav")
    pd.testing.assert_series_equal(
        frame["health"], pd.Series(["good", "poor", None, "fair"], dtype=levels, name="health")
    )
    assert frame["agree"].tolist() == [1, 2, 3, 4] and frame["visit"][0] == DAY
    assert frame.isna().sum().tolist() == [1, 0, 2, 1, 1] and frame.attrs["labels"] == {"age": "Age in years"}


def test_a_labelled_code_among_measurements_is_not_taken_for_one(survey):
    with pytest.raises(DataError, match="'age': 99 is labelled 'not known'"):
        read_table(survey)
    assert read_table(survey, labels=False).loc[1, ["health", "age"]].tolist() == [1, 99]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.xlsx", "not a whole .xlsx"),
        ("a.sav", "as a .sav file"),
        ("a.dta", "as a .dta file"),
        ("a.xls", "Save it as"),
    ],
)
def test_a_file_that_is_not_what_it_says_is_named(tmp_path, name, message):
    (tmp_path / name).write_text("a,b\n1,2\n")
    with pytest.raises(DataError, match=message):
        read_table(tmp_path / name)
