"""Each test query's rank, as a run stores it."""

from ...evaluation.ranks import Ranked
from ...runs.run import Run
from ...storage import load_arrays


def ranks_file(trained: int | None, tested: int) -> str:
    """`trained` is None for the baseline."""
    return f"ranks-{'baseline' if trained is None else trained + 1}-on-{tested + 1}.safetensors"


def load_ranks(run: Run, trained: int | None, tested: int) -> Ranked:
    """In the order of `dataset.examples(tested, TEST)`."""
    folder = run.snapshot_folder(max(trained or 0, tested))
    return Ranked(**load_arrays(folder / ranks_file(trained, tested)))
