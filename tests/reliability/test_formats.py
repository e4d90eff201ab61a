import json
import zipfile
from itertools import product

import pytest

from core.jobs.orders import Order, prepare_update
from core.jobs.worker import work
from core.runs.run import Run
from core.storage import FORMAT_VERSION, ROOT
from tests.fixtures.make import facts_for, observed
from tests.support import breakdown, missing_cells


@pytest.mark.parametrize(
    ("version", "model"),
    [
        *product(range(1, FORMAT_VERSION + 1), ["walker", "pathsum"]),
        *product(range(3, FORMAT_VERSION + 1), ["undated"]),
    ],
)
def test_a_stored_run_opens_answers_as_it_did_and_keeps_learning(version, model, tmp_path):
    with zipfile.ZipFile(ROOT / "tests" / "fixtures" / f"format-{version}.zip") as archive:
        archive.extractall(tmp_path)
    run, then = Run(tmp_path / model), json.loads((tmp_path / f"{model}.json").read_bytes())
    assert (run.config.format, run.status(), run.dataset.snapshots) == (version, "finished", 2)
    assert observed(run) == {key: pytest.approx(value, rel=1e-4) for key, value in then.items() if key != "rules"}
    work(run, order=Order(prepare_update(run, facts_for(model, range(30, 40), 14)), fill=True))
    assert run.learned() == 3 and not missing_cells(run) and breakdown(run)["novelty"]
