"""`mdcourse practice`."""

import json
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from mdcourse import arguments, cli
from mdcourse.bank.problems import bundled_families, problems_on
from mdcourse.bank.samples import stream
from mdcourse.bank.topics import TOPICS
from mdcourse.cells import is_answer
from mdcourse.release.compiling import run_cell
from mdcourse.storage import digest
from mdcourse.student.practice import fresh_seed, notebooks, numbered, problem_of, seeds_had
from tests.mdcourse.browser import browse, chromium, jupyter, notebook, run_all, run_over

# By topic and seed, each problem and a digest of its data. Never remake it: students have these seeds.
SEEDS = json.loads(Path(__file__).with_name("seeds.json").read_text())


def practise(folder, *words, topic="em"):
    return cli.main(["practice", topic, str(folder), "--no-launch", *map(str, words)])


@pytest.mark.parametrize(
    "topic", ["em", "bic", *(pytest.param(own, marks=pytest.mark.thorough) for own in ("sem", "gibbs"))]
)
def test_a_seed_gives_the_problem_and_the_data_that_it_always_has(topic):
    assert tuple(TOPICS) == arguments.TOPICS
    problems = numbered(topic)
    assert {own.key for own in problems} == {own.key for own in problems_on(topic, bundled_families())}
    for seed, stored in SEEDS[topic].items():
        problem = problems[int(seed) % len(problems)]
        assert [
            problem.key,
            digest(problem.sitting(stream(topic, int(seed))).data.partition("\n")[2]),
        ] == stored


def test_no_problem_comes_twice_until_all_have_and_the_first_are_easier_and_varied():
    had = []
    for _ in range(len(numbered("bic")) + 1):
        had.append(("bic", fresh_seed("bic", had)))
    problems = [problem_of(*own) for own in had]
    assert len(set(had)) == len(had) and len({own.key for own in problems[:-1]}) == len(had) - 1
    assert (
        problems[0].model.level == 1 >= problems[1].model.level - 1
        and len({own.family for own in problems[:8]}) == 8
    )


def test_nothing_is_overwritten_or_forgotten(tmp_path, capsys, monkeypatch):
    assert practise(tmp_path, "--solution") == 1 and "--seed" in capsys.readouterr().err
    assert practise(tmp_path, "--seed", 7) == 0
    (path := tmp_path / "practice/em_7/em_7.ipynb").write_text("my work")
    assert practise(tmp_path, "--seed=7") == practise(tmp_path, "--solution") == 0
    assert path.read_text() == "my work" and "Worked solution" in path.with_stem("em_7_solution").read_text(
        "utf-8"
    )
    shutil.rmtree(path.parent)
    assert practise(tmp_path) == 0
    assert [problem_of(*own).family for own in seeds_had(tmp_path)].count(problem_of("em", 7).family) == 1
    assert (
        practise(tmp_path / "4587") == practise(tmp_path, "--sed", "4") == 1
        and not (tmp_path / "4587").exists()
    )
    monkeypatch.chdir(next(tmp_path.glob("practice/em_*")))
    assert cli.main(["practice", "em", "--solution", "--no-launch"]) == 0 and any(
        Path().glob("*_solution.ipynb")
    )
    for words in (["--seed", "-1"], ["--seed", "1.5"], ["--seed", "9" * 19]):
        with pytest.raises(SystemExit):
            practise(tmp_path, *words)


@pytest.mark.parametrize(
    "topic", ["em", *(pytest.param(own, marks=pytest.mark.thorough) for own in ("sem", "gibbs", "bic"))]
)
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg")
def test_the_notebook_has_hints_and_no_answer_and_the_solution_passes_its_checks(topic, capsys):
    given, solution = notebooks(topic, 3)
    for own in (given, solution):
        nbformat.validate(own)
    text = json.dumps(given)
    assert "Hint 1" in text and "Worked solution" not in text and "1 point:" not in text
    namespace = {"__name__": "__main__"}
    for cell in (cell for cell in solution.cells if cell.cell_type == "code"):
        run_cell(cell.source, namespace)
    printed = capsys.readouterr().out
    assert printed.count(": correct.") == sum(map(is_answer, given.cells)) and "waiting" not in printed


@pytest.mark.thorough
def test_it_opens_in_jupyterlab_where_a_check_names_a_mistake(tmp_path):
    chromium()
    seed = [own.key for own in numbered("em")].index("em-sources-thinned")
    command = [sys.executable, "-m", "mdcourse", "practice", "em", "--seed", seed]
    with jupyter(command, tmp_path) as server, browse(*server) as page:
        expect(notebook(page).get_by_role("heading", name=f"Practice on EM: problem {seed}")).to_be_visible()
        run_all(page)
        expect(notebook(page).get_by_text("0 of 12 points on the visible checks")).to_have_count(1)
        answer = "def em_loglik(lam, counts, chances):\n    return stats.poisson.logpmf(counts, lam).sum()"
        run_over(page, notebook(page).locator(".jp-Cell").nth(5), answer)
        page.keyboard.press("Shift+Enter")
        expect(notebook(page).locator(".jp-Cell").nth(6)).to_contain_text(
            "You take every nest to have been found"
        )
