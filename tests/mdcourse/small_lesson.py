"""A lesson with one of each kind of cell, for the tests of the site and the slides."""

from nbformat import v4

from mdcourse.release.labels import label


def fold(summary, text):
    return f"<details>\n<summary>{summary}</summary>\n\n{text}\n\n</details>"


def code(source, printed="", tags=()):
    outputs = [v4.new_output("stream", text=printed)] if printed else []
    return v4.new_code_cell(source, outputs=outputs, metadata={"tags": list(tags)})


def small_lesson(*more):
    text = v4.new_markdown_cell
    cells = [
        text(
            "# A small lesson\n\n> **Keep your work.** Download it.\n\nRun this cell first, with Shift+Enter."
        ),
        text("## 1. Rows\n\n> **Predict.** How many rows are complete?"),
        code('guess = predict("2%", among=["96%", "2%"])', tags=["prediction"]),
        code(
            'if check.passed("share"):\n    with guess:\n        share = 0.98**200\n        print(share)',
            "share: 0.018\n",
        ),
        text(
            fold("What happened: open it after you have guessed", "Hardly any.") + "\n\nThe lesson goes on."
        ),
        code("plt.plot(range(9))\nplt.show()"),
        text("### Exercise 1 · The share (1 point)\n\nDerive it.\n\n" + fold("Hint 1", "Multiply.")),
        code("def share(p, d):\n    ### BEGIN SOLUTION\n    return (1 - p) ** d\n    ### END SOLUTION"),
        code('### BEGIN HIDDEN TESTS\nassert share(0, 1) == 1\n### END HIDDEN TESTS\ncheck("share")'),
        text(
            fold(
                "Worked derivation: open it after your own attempt",
                "By independence, it is\n\n$$(1 - p)^d.$$",
            )
        ),
        *more,
    ]
    return label(v4.new_notebook(cells=cells))
