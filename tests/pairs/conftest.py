import pytest

from tests.pairs.graphs import planted
from tests.support import train


@pytest.fixture(scope="session")
def world():
    return planted()


@pytest.fixture(scope="session")
def learned_run(world, tmp_path_factory):
    """TMAPath on the planted rule, trained long enough to learn it."""
    folder = tmp_path_factory.mktemp("static")
    settings = {"tasks": "goal", "dimension": 32, "hidden": 32, "vector_epochs": 15, "pretrain_epochs": 2}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHRONOPATH_HOME", str(folder / "home"))
        return train(world, "tmapath", folder / "run", settings=settings | {"step_limit": 10, "updates": 50})
