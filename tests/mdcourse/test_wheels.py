"""The README's install line needs no compiler, on each system and Python that it names."""

import sys

import pytest

from tests.mdcourse.commands import run
from tests.mdcourse.lessons import ROOT

pytestmark = [pytest.mark.install, pytest.mark.xdist_group("wheels")]

PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
SYSTEMS = {
    "x86_64-manylinux_2_28": PYTHONS,
    "aarch64-manylinux_2_28": PYTHONS,
    "x86_64-apple-darwin": PYTHONS,
    "aarch64-apple-darwin": PYTHONS,
    "x86_64-pc-windows-msvc": PYTHONS,
    # PyYAML, which Jupyter needs, has no wheel for 3.11 here.
    "aarch64-pc-windows-msvc": PYTHONS[1:],
}


@pytest.mark.parametrize(("system", "python"), [(name, each) for name in SYSTEMS for each in SYSTEMS[name]])
def test_the_pins_and_the_package_resolve_to_wheels(system, python):
    target = ["--python-platform", system, "--python-version", python, "--only-binary", ":all:"]
    # Or uv would fetch that Python, which a resolution does not need.
    target += ["--no-python-downloads", "--python", sys.executable]
    resolved = run("uv", "pip", "compile", "binder/requirements.txt", "pyproject.toml", *target, cwd=ROOT)
    assert all(f"\n{name}==" in resolved for name in ("jupyterlab", "nbgrader", "numpy", "scipy"))
