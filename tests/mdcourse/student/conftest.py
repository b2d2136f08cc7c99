import re
import shutil

import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

from mdcourse.cells import is_answer, is_written, read_notebook
from mdcourse.classroom.writing import TEMPLATE
from mdcourse.release.generating import release_of
from mdcourse.release.labels import label


class Student:
    """The template's lesson in a real kernel, which is sent cells as JupyterLab sends them."""

    def __init__(self, folder, client, released):
        self.path, self._client, self._released = folder / "lamps.ipynb", client, released

    def start_over(self):
        for path in self.path.parent.glob("*.ipynb"):
            path.unlink()
        self.path = self.path.with_name("lamps.ipynb")
        self.notebook = nbformat.reads(self._released, as_version=4)
        self.save()

    def __getitem__(self, key):
        return next(cell for cell in self.notebook.cells if cell.id == key)

    def answer_all(self):
        for cell in label(read_notebook(TEMPLATE)).cells:
            if is_answer(cell) or is_written(cell):
                self[cell.id].source = re.sub(r" *### .*\n?", "", cell.source)

    def save(self):
        nbformat.write(self.notebook, self.path)

    def run(self, *keys):
        """All are sent at once; with no `keys`, every cell. Returns the plain text of the last one's outputs."""
        cells = [self[key] for key in keys] or [
            cell for cell in self.notebook.cells if cell.cell_type == "code"
        ]
        sent = {}
        for cell in cells:
            cell.outputs = []
            stops = "raises-exception" not in cell.metadata.get("tags", [])
            sent[self._client.execute(cell.source, stop_on_error=stops)] = cell
        while sent:
            message = self._client.get_iopub_msg(timeout=300)
            request = message["parent_header"].get("msg_id")
            if message["content"].get("execution_state") == "idle":
                sent.pop(request, None)
            elif message["msg_type"] in ("stream", "display_data", "error") and request in sent:
                sent[request].outputs.append(nbformat.v4.output_from_msg(message))
        return "\n".join(
            own.get("text") or own.get("evalue") or own.data["text/plain"] for own in cells[-1].outputs
        )


@pytest.fixture(scope="module")
def kernel_with_lesson(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "lamps"
    shutil.copytree(TEMPLATE.with_name("data"), folder / "data")
    manager, client = start_new_kernel(cwd=str(folder), startup_timeout=300)
    yield Student(folder, client, release_of(TEMPLATE, is_carried=True).content.decode())
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.fixture
def student(kernel_with_lesson):
    kernel_with_lesson.start_over()
    return kernel_with_lesson
