import os

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("agg")
settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if any(map(item.get_closest_marker, ["install", "thorough"])) and not os.environ.get(
        "MDCOURSE_ALL_TESTS"
    ):
        pytest.skip("installs packages, or is slow; set MDCOURSE_ALL_TESTS=1 to run it")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
