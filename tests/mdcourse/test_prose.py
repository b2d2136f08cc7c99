import pytest

from mdcourse.release.prose import sentences, without_notebook_instructions


@pytest.mark.parametrize(
    "expected",
    [
        ["It is $0.5$.", "Is it?", "$x$ is."],
        [
            "**One. Two.**",
            "Three (see A. P. Dempster. It helps).",
            'He says "No. Never."',
            "Then `a. B` ends.",
        ],
        ["It costs \\$5.", "So $a. B$ holds, e.g. here."],
    ],
)
def test_no_sentence_ends_inside_markup(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("The tail goes. Move the slider. The share stays.", "The tail goes. The share stays."),
        ("It is flat. Slide $\\rho$ to 0. The curve slides up.", "It is flat. The curve slides up."),
        ("Move the slider: at what rate is it 0?", "At what rate is it 0?"),
        ("> **Keep your work.** Nothing is saved. New here?\n\nRun this cell first.\n\nNext.", "Next."),
        ("- A paper.\n- The code: add a cell and run `em??`.", "- A paper."),
        ("Keep. <!-- notebook only -->Drop.\n\nDrop.<!-- end -->Keep.", "Keep. Keep."),
        ("Keep.\n\n<!-- notebook only -->\n\n## Handing in\n\nDrop.", "Keep."),
        ("This cell of the table is missing.\n\n```python\nslider = 1\n```", None),
    ],
)
def test_only_instructions_for_the_notebook_are_dropped(markdown, expected):
    assert without_notebook_instructions(markdown).strip() == (expected or markdown)
