import numpy as np
import pandas as pd
import pytest

from mdcourse.capstone import Unfit, ask
from mdlib import datasets, make_mcar
from tests.mdcourse.lessons import namespace_of, read, run_cell


@pytest.fixture
def path(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=120)
    frame = pd.DataFrame(
        {
            "id": range(120),
            "name": [f"sample {i}" for i in range(120)],
            "smoker": np.where(x + rng.normal(size=120) > 0, "yes", "no"),
            "region": rng.choice(["north", "south", "east"], 120),
            "dose ($)": x,
            "response": x + rng.normal(size=120),
            "visits": rng.poisson(3, 120),
            "year": 2020,
            "seen": pd.date_range("2020", periods=120).strftime("%d.%m.%Y"),
        }
    )
    frame = make_mcar(make_mcar(frame, 0.3, "response", rng), 0.1, ["smoker", "region"], rng)
    frame.to_csv(tmp_path / "own.csv", sep=";", decimal=",", index=False)
    return tmp_path / "own.csv"


@pytest.mark.parametrize("question", ["", ', outcome="dose ($)", predictor="smoker", adjust_for=["region"]'])
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_the_lesson_runs_with_one_path_changed(path, question, capsys):
    namespace = namespace_of("13_capstone")
    for cell in read("13_capstone", "course").cells:
        if cell.cell_type == "code" and "nbgrader" not in cell.metadata:
            source = cell.source.replace('datasets.path("titanic")', repr(str(path)))
            run_cell(source.replace("ask(PATH", f"ask(PATH{question}"), namespace)
    assert all(f"Set aside: {name}" in repr(namespace["question"]) for name in ("name", "seen"))
    assert np.isfinite(namespace["results"].to_numpy(float)).all()


def test_the_slope_and_its_variance_are_the_sandwich_formulas():
    question = ask(datasets.path("titanic"), adjust_for=["class"])
    table = question.table.dropna()
    x = np.column_stack([table["survived"].astype(float), pd.get_dummies(table["class"])])
    bread = np.linalg.inv(x.T @ x)
    beta = bread @ x.T @ table["age"].to_numpy()
    variance = bread @ (x.T * (table["age"].to_numpy() - x @ beta) ** 2) @ x @ bread * 1046 / 1042
    assert question.slope(table) == pytest.approx((beta[0], variance[0, 0], 1042))


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"outcome": "Response"}, "no column 'Response'"),
        ({"outcome": "region"}, "3 levels"),
        ({"predictor": "name"}, "like names"),
        ({"outcome": "visits", "predictor": "dose ($)"}, "neither 'visits' nor"),
        ({"outcome": "response", "predictor": "response"}, "twice"),
    ],
)
def test_a_question_that_does_not_fit_is_told_why(path, options, says):
    with pytest.raises(Unfit, match=says):
        ask(path, **options)


def test_a_file_that_does_not_fit_is_told_why(tmp_path):
    for name, says in [("quetelet", "16 rows"), ("faithful", "has a missing value")]:
        with pytest.raises(Unfit, match=says):
            ask(datasets.path(name))
    with pytest.raises(Unfit, match="no file"):
        ask(tmp_path / "absent.csv")
