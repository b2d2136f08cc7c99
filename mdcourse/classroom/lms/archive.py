"""The zip of feedback."""

import io
import json
import zipfile
from collections import defaultdict

from mdcourse.classroom.pages.feedback import feedback
from mdcourse.classroom.pages.markup import for_a_notebook
from mdcourse.classroom.rules.reading import Rules
from mdcourse.classroom.standing import Standing


def feedback_files(
    names: list[str], rows: list[Standing | None], sent: dict[int, str], rules: Rules
) -> tuple[dict[str, str], list[str]]:
    """The files by name, and whom they do not tell everything. A group's file goes to every member."""
    readers, files, unreached = defaultdict(list), {}, []
    for i, (name, row) in enumerate(zip(names, rows)):
        if row and not row.is_set:
            continue
        if name:
            readers[name].append(i)
        elif row and i in sent:
            unreached.append(f"{row.student.name}: the LMS has no submission of theirs to attach it to")
    for name, lines in readers.items():
        members = [row for i in lines if i in sent and (row := rows[i])]
        marks = [
            [row.score, *(score._replace(marker="") for score in row.scores.values())] for row in members
        ]
        if len(members) < len(lines) or any(own != marks[0] for own in marks):
            why = "their group has one file, and its members' marks differ"
            unreached += [f"{row.student.name}: {why}" for row in members]
            continue
        files[name] = _notebook(members, rules) if name.endswith(".ipynb") else feedback(members, rules)
        unreached += [
            f"{row.student.name}: their group's page leaves out their own adjustments"
            for row in members
            if any(set(row.adjustments) - set(other.adjustments) for other in members)
        ]
    return files, unreached


def _notebook(rows: list[Standing], rules: Rules) -> str:
    page = for_a_notebook(feedback(rows, rules, template="notebook.html"))
    cell = {"cell_type": "markdown", "id": "feedback", "source": page, "metadata": {"editable": False}}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": rows[0].lesson.released.metadata,
        "cells": [cell],
    }
    return json.dumps(notebook, ensure_ascii=False)


def zipped(files: dict[str, str]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text.encode("utf-8", "replace"))
    return content.getvalue()
