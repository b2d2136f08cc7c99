"""nbgrader's settings for this course."""

from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter, HTMLExporter, NotebookExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor
from sqlalchemy import event
from sqlalchemy.orm import ORMExecuteState, Session
from traitlets.config import Config

from mdcourse.catalogue import bundled_names
from mdcourse.cells import KERNEL, images, is_cover, is_worked
from mdcourse.classroom.folder import is_class_folder
from mdcourse.release.additions import add_for_students
from mdcourse.release.labels import label

COURSE_ID = "missing-data"
KEPT_METADATA = ("nbgrader", "tags", "editable", "deletable")


class Tidy(NbGraderPreprocessor):
    """Drop what a run leaves behind (times, versions, widget images), and turn the cover into a picture.

    A student's notebook has no outputs, so its opening picture is the stored image of the cell tagged
    `cover`, attached to a Markdown cell. The cell's first line, a comment, is the alternative text.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        nb.metadata = NotebookNode(kernelspec=NotebookNode(KERNEL))
        nb.cells = [_picture(cell) if is_cover(cell) else cell for cell in nb.cells if not is_worked(cell)]
        for cell in nb.cells:
            cell.metadata = NotebookNode({k: v for k, v in cell.metadata.items() if k in KEPT_METADATA})
        return nb, resources


def _picture(cell: NotebookNode) -> NotebookNode:
    description = cell.source.splitlines()[0].lstrip("# ")
    return new_markdown_cell(
        f"![{description}](attachment:cover.png)",
        id=cell.id,
        attachments={"cover.png": {"image/png": images(cell)[0].strip()}},
    )


class AddForStudents(NbGraderPreprocessor):
    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        add_for_students(nb)
        return nb, resources


class Compile(NbGraderPreprocessor):
    """For plain nbgrader. Its gradebook must hold the hidden cases, since the solution is not there when it grades."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        from mdcourse.release.compiling import compiled  # slow to import, and seldom needed

        is_carried = resources["nbgrader"]["notebook"] not in bundled_names()
        return compiled(
            label(nb), Path(resources["metadata"]["path"]), is_carried=is_carried
        ).notebook, resources


class NotInAClass(Exporter):
    """nbgrader makes its exporter before it runs or deletes anything, so this is the place to stop it."""

    danger, instead = "", "`mdcourse grade LESSON` instead: it grades, and writes feedback"

    def __init__(self, parent: Any, **options: Any) -> None:
        if is_class_folder(Path(parent.coursedir.root)):
            message = (
                f"Nothing was changed.\nRun {self.instead}.\nIn a class folder, this would\n{self.danger}."
            )
            parent.log.error(message)
            raise NbGraderException(message)
        super().__init__(parent=parent, **options)


class ReleaseExporter(NotInAClass, NotebookExporter):
    danger, instead = "hand out every file beside the solution", "`mdcourse build --class .` instead"


class AutogradeExporter(NotInAClass, NotebookExporter):
    danger = "run students' code with no sandbox"


class FeedbackExporter(NotInAClass, HTMLExporter):
    danger = "replace the feedback, and could show students your private tests"


def _read_afresh(query: ORMExecuteState) -> None:
    """Formgrader keeps one session open, which would go on serving rows that `mdcourse grade` has rewritten."""
    session = query.session
    is_own_query = query.is_select and not (query.is_relationship_load or query.is_column_load)
    if is_own_query and not (session.new or session.dirty or session.deleted):
        session.expire_all()


def configure(config: Config) -> None:
    if is_class_folder(Path.cwd()) and not event.contains(Session, "do_orm_execute", _read_afresh):
        event.listen(Session, "do_orm_execute", _read_afresh)
    config.CourseDirectory.course_id = COURSE_ID
    config.CourseDirectory.source_directory = "solutions"
    config.CourseDirectory.release_directory = "course"
    config.GenerateAssignment.preprocessors = [
        Compile,
        Tidy,
        AddForStudents,
        *GenerateAssignment.preprocessors.default(),
    ]
    config.ClearSolutions.text_stub = ""
    config.GenerateAssignment.exporter_class = ReleaseExporter
    config.Autograde.exporter_class = AutogradeExporter
    config.GenerateFeedback.exporter_class = FeedbackExporter
    # Stock nbgrader allows a cell 30 seconds, which a busy machine can take over a right answer.
    config.ExecutePreprocessor.timeout = config.Execute.timeout = 120
