import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mdlib import DataError, read_table
from mdlib.reading import table

CLEAN = """height,colour,children,drinks
1.5,?,5,beer > soda > water
[0.25 0.45],"{red,green}",3,water > beer > soda
NA,in bed > 50% of the day,,?
-1200.25,red,1,soda > beer > water
"""
EXPECTED = pd.DataFrame(
    {
        "height": [1.5, pd.Interval(0.25, 0.45, "both"), np.nan, -1200.25],
        "colour": [np.nan, frozenset({"red", "green"}), "in bed > 50% of the day", "red"],
        "children": [5, 3, np.nan, 1],
        "drinks": [("beer", "soda", "water"), ("water", "beer", "soda"), np.nan, ("soda", "beer", "water")],
    }
)


def separated(mark):
    return CLEAN.replace(",", mark).replace(f"red{mark}green", "red,green")


@pytest.fixture
def read(tmp_path):
    def read(text, /, **options):
        (tmp_path / "table.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(tmp_path / "table.csv", **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        separated("\t"),
        separated(";"),
        "sep=;\n" + separated(";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace('"', ""),
        CLEAN.replace('"', "").replace("0.25 0.45", "0.25, 0.45"),
        CLEAN.replace("0.25 0.45", "0.25:0.45").replace(" > soda > ", ">soda>"),
        CLEAN.replace(",", " , ").replace('" ,', '",'),
        CLEAN.replace("NA", "n/a").replace("-1200.25", '"−1,200.25"'),
        "Survey, spring wave\n\n" + CLEAN,
        "Survey,,,\n,,,\n" + CLEAN.replace("\nNA", "\n\n,,,\nNA") + ",,,\n",
        CLEAN.replace("\n", ",,\n"),
        "," + CLEAN.replace("\n", "\n,"),
    ],
)
@pytest.mark.filterwarnings("ignore:Skipped 1 row")
def test_a_file_as_people_save_it_gives_the_clean_result(read, text):
    pd.testing.assert_frame_equal(read(text), EXPECTED)


@given(
    st.lists(st.tuples(st.floats(), st.integers(-(2**59), 2**59)), min_size=1, max_size=8),
    st.sampled_from(",\t"),
)
def test_what_pandas_saves_comes_back(tmp_path_factory, rows, separator):
    frame, path = pd.DataFrame(rows, columns=["x", "count"]), tmp_path_factory.mktemp("saved") / "table.csv"
    frame.to_csv(path, sep=separator)
    pd.testing.assert_frame_equal(read_table(path), frame, check_exact=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n\n3,oops\n", r"'b', row 2 \(line 4\): 'oops' is not a number"),
        ("a,b\n1,12%\n2,15%\n", "'b', row 1 .*'12%' is not a number"),
        ("a,b\n1,[3 2]\n", "reversed"),
        ("a,b\n1,[3]\n", "not an interval"),
        ("a,b\n1,{}\n", "not a set"),
        ("a,b\n1,x > y\n2,z\n", "row 2 .*not a rank"),
        ("a,b\n1,Red\n2,red\n", "only in letter case"),
        ('a,b\n1,"1,234"\n2,5\n', "decimal mark or a thousands"),
        ("a;b\n1;1.234\n2;5\n", "decimal mark or a thousands"),
        ("a;b\n1,5;2,5\n2.5;5\n", "'a', row 2"),
        ("a,b\n1,2\n3\n4,5\n", "Line 3 has 1 cells"),
        ("a,b\n1,2\n3,4,5\n4,5\n", "Line 3 has 3 cells"),
        ('a,b\n1,"x\n2,y\n', "quotation mark"),
        ("a,b\nx,2\nTotal,2\n", "totals"),
        ("a\tb\nr1\t1\t2\nr2\t3\tNA\nr3\t5\t6\n", "Line 1 has one cell fewer"),
        ("a,a\n1,2\n", "name of its own"),
        ("a,,c\n1,2,3\n", "name of its own"),
        ("1,2\n3,4\n", "should name the columns"),
        ("", "needs a row of column names"),
        ("a,b\n1,é\n".encode("latin-1"), "CSV UTF-8"),
    ],
)
def test_a_faulty_or_ambiguous_file_names_the_cause(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)


def test_options_settle_what_is_ambiguous(read):
    assert (
        read('a\n"1,234"\n', decimal=".")["a"][0] == 1234
        and read('a\n"1,234"\n', decimal=",")["a"][0] == 1.234
    )
    frame = read("code,age,ok\n007,-99.0,TRUE\nA1,.,false\nB2,31,?\n", text="code", missing=[-99, "."])
    assert frame["code"].tolist() == ["007", "A1", "B2"] and frame["age"].isna().tolist() == [
        True,
        True,
        False,
    ]
    assert frame["ok"].tolist() == [True, False, pd.NA]


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(table, "MOST_BYTES", 10)
    with pytest.raises(DataError, match="larger than the limit"):
        read(CLEAN)


@pytest.mark.parametrize(
    "text",
    [
        'age\n""\n31\n""\n""\n45\n',
        "age\n\n31\n\n\n45\n\n\n",
        "age\r\nNA\r\n31\r\n\r\n?\r\nna\r\n45\r\n",
        '"age"\r\r\n""\r\r\n31\r\r\n""\r\r\n""\r\r\n45\r\r\n',
        "age,\n,\n31,\n,\n,\n45,\n",
    ],
)
def test_one_column_keeps_its_holes(read, text):
    pd.testing.assert_frame_equal(read(text), pd.DataFrame({"age": [np.nan, 31, np.nan, np.nan, 45]}))


@given(st.lists(st.sampled_from([np.nan, 1.5, -2]), max_size=6), st.integers(1, 3))
def test_rows_with_nothing_observed_come_back(tmp_path_factory, values, width):
    path = tmp_path_factory.mktemp("saved") / "table.csv"
    frame = pd.DataFrame(dict.fromkeys("abc"[:width], [0.5, *values]))
    frame.to_csv(path, index=False)
    pd.testing.assert_frame_equal(read_table(path, keep_empty=True if width > 1 else None), frame)


def test_rows_of_empty_cells_are_not_skipped_without_a_word(read):
    with pytest.warns(UserWarning, match="Skipped 1 row.*line 3.*keep_empty=True"):
        assert read("a,b\n1,2\n,\n3,4\n,\n")["a"].tolist() == [1, 3]
    assert read("a\n1\n\n3\n", keep_empty=False)["a"].tolist() == [1, 3]


@pytest.mark.parametrize(
    "date", ["05.03.2024", "5.3.24", "05/03/2024", "2024-03-05", "05.03.2024 14:30", "14:30"]
)
def test_dates_stay_text(read, date):
    frame = read(f"visit;weight\n{date};70,5\n;81\n")
    assert frame["visit"][0] == date and frame["weight"].tolist() == [70.5, 81]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,oops", r"'b', row 3001 \(line 3003\)"),
        ("1", "Line 3003 has 1 cells"),
        ("1,2,3", "Line 3003 has 3 cells"),
        ('1,"x\n2,"y', "quotation mark"),
    ],
)
def test_a_fault_deep_in_a_long_file_is_found(read, row, message):
    with pytest.raises(DataError, match=message):
        read("Title\na,b\n" + "1.5,2\n" * 3000 + row + "\n" + "1.5,2\n" * 9)


def test_a_decimal_mark_that_first_shows_deep_in_a_file_is_found(read):
    assert read("a;b\n" + "1.234;2\n" * 3000 + "1;2,5\n").iloc[[0, -1]].to_numpy().tolist() == [
        [1234, 2],
        [1, 2.5],
    ]
