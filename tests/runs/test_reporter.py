import numba

from core.graph.kernel import watching_compilation
from core.runs.reporter import Reporter
from core.runs.run import Run


def test_compiling_is_reported_and_then_gives_way_to_the_stage_it_interrupted(tmp_path):
    reporter = Reporter(run := Run(tmp_path))
    reporter.progress("Learning", 0.25, 9.0)
    with watching_compilation(reporter.compiling):
        double = numba.njit(lambda number: 2 * number)
        assert double(double(1)) == 4
    stages = [(event["stage"].split()[0], event["done"], event["seconds_left"]) for event in run.events()]
    assert stages == [("Learning", 0.25, 9.0), ("Compiling", 0.25, None), ("Learning", 0.25, 9.0)]
