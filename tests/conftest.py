import os

# Tests run side by side, and the worker processes that they start inherit this.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from core.data.catalogue import CATALOGUE, load_dataset
from tests.support import lacking

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own runs."""
    monkeypatch.setenv("CHRONOPATH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def demo():
    return load_dataset("demo")


@pytest.fixture
def benchmark_data():
    """Loads a public data set that is already on disk."""

    def load(name):
        if not CATALOGUE[name].available:
            lacking(f"{name} is not in CHRONOPATH_DATA")
        return load_dataset(name)

    return load
