"""What a student's server adds to JupyterLab, and what their kernels inherit from it."""

import os

from mdcourse.paths import PACKAGE

c = get_config()  # type: ignore[name-defined]  # noqa: F821
# Installing the package gives JupyterLab a copy, which in a checkout may be missing or old.
c.LabApp.extra_labextensions_path = [str(PACKAGE / "jupyter/labextensions")]

# The lessons' matrices are too small to gain from threads, and on shared cores the threads wait on each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
