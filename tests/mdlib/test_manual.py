import doctest
import re
from pathlib import Path

import pytest

import mdlib

PAGE = Path(__file__).parents[2] / "docs/mdlib.md"


@pytest.mark.parametrize("page", [PAGE, PAGE.with_name("imputation.md")], ids=lambda page: page.name)
def test_the_reference_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(
        str(page),
        module_relative=False,
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE,
        encoding="utf-8",
    )
    assert result.attempted > 10 and result.failed == 0


def undocumented(names, text):
    """The names that the page never shows as code, whole: `em`, `em(model)` or `mdlib.em`, but not `sem`."""
    spans = re.findall(r"`([^`\n]+)`", re.sub(r"(?s)```.*?```", "", text))
    shown = {match[1] for span in spans if (match := re.match(r"(?:mdlib\.)?(\w+)(\(|$)", span))}
    return sorted(set(names) - shown)


def test_the_page_mentions_every_public_name():
    names = [name for name in mdlib.__all__ if not name.endswith("Params")]
    assert undocumented(names, PAGE.read_text("utf-8")) == []


@pytest.mark.parametrize("name", ["em", "icl", "patterns"])
def test_a_name_that_the_page_drops_is_noticed(name):
    without = re.sub(rf"`{name}\b", "`other", PAGE.read_text("utf-8"))
    assert name in without and undocumented([name], without) == [name]
