from dataclasses import replace

import pytest

from core.errors import ChronopathError
from core.graph.clock import Clock
from core.report.outlook import require_backtest
from core.tasks.outlook.fitted import Fitted
from core.tasks.outlook.fitting import fit
from core.tasks.outlook.outlook import Outlook
from core.tasks.outlook.windows import TooShort, backtest_origins, default_horizon, parse_horizon
from tests.outlook.worlds import log_of
from tests.support import random_dataset


def timed(unit):
    return replace(random_dataset(), clock=unit and Clock(unit))


@pytest.mark.parametrize(
    ("unit", "text", "horizon"),
    [
        ("day", "7d", 7),
        ("day", " 2 Weeks", 14),
        ("day", "48h", 2),
        ("day", "1y", 365),
        ("day", 30, 30),
        ("second", "12h", 43_200),
        ("second", "1.5min", 90),
        ("hour", "1d", 24),
        ("month", "1y", 12),
        ("year", "2y", 2),
        ("step", "5 steps", 5),
    ],
)
def test_a_horizon_is_read_in_the_unit_of_the_clock(unit, text, horizon):
    assert parse_horizon(text, timed(unit)) == horizon


@pytest.mark.parametrize(
    ("unit", "text"),
    [
        ("day", "12h"),
        ("day", "0"),
        ("day", "-1"),
        ("day", ""),
        ("day", "3m"),
        ("day", "9" * 14),
        ("year", "7d"),
        ("step", "1y"),
        (None, "1"),
    ],
)
def test_a_horizon_that_the_clock_cannot_count_is_refused(unit, text):
    with pytest.raises(ChronopathError):
        parse_horizon(text, timed(unit))


def test_the_default_horizon_is_a_week_or_else_a_step():
    horizons = {"day": 7, "hour": 168, "second": 604_800, "month": 1, "year": 1, "step": 1}
    assert {unit: default_horizon(timed(unit)) for unit in horizons} == horizons
    assert default_horizon(replace(timed("day"), step=30)) == 30


@pytest.mark.parametrize(
    ("name", "first", "windows"), [("icews14", "2014-11-30", 4), ("college-msg", "2004-08-08", 11)]
)
def test_a_benchmark_is_checked_through_its_test_period(benchmark_data, name, first, windows):
    dataset = benchmark_data(name)
    origins = backtest_origins(dataset, dataset.facts[:, 3], 7)
    assert (dataset.label(origins[0]), len(origins)) == (first, windows)


def test_any_other_log_is_checked_up_to_its_last_fact(demo):
    origins = backtest_origins(demo, demo.facts[:, 3], 7)
    assert (len(origins), origins[-1] + 7) == (6, demo.facts[-1, 3])


def test_a_short_log_says_what_it_needs_and_is_marked_unchecked():
    dataset = random_dataset()
    fitted = fit(dataset, 10)
    assert fitted.backtest == TooShort(
        span=29, needed_span=50, facts=len(dataset.facts), needed_facts=50, longest_horizon=5
    )
    assert not isinstance(backtest_origins(dataset, dataset.facts[:, 3], 5), TooShort)
    outlook = Outlook(fitted, dataset)
    assert not outlook.checked
    assert len(outlook.likeliest()) == 20
    with pytest.raises(ChronopathError, match="too short"):
        require_backtest(fitted, dataset)


@pytest.mark.parametrize("times", [[0] * 80, range(0, 400, 40)])
def test_a_log_with_nothing_to_learn_gives_no_probability(times, tmp_path):
    dataset = log_of([(i, 0, i + 1, time) for i, time in enumerate(times)])
    fit(dataset, 7).save(tmp_path / "outlook")
    fitted = Fitted.load(tmp_path / "outlook")
    assert not fitted.can_forecast
    assert fitted.backtest.longest_horizon is None
    with pytest.raises(ChronopathError, match="too short"):
        Outlook(fitted, dataset)


def test_windows_in_which_nothing_happened_have_no_precision():
    facts = random_dataset().facts
    backtest = fit(log_of([*facts, (0, 0, 1, 60)]), 5).backtest
    assert [each.scores.average_precision is None for each in backtest.windows] == [True, True, False]
    assert backtest.scores.average_precision == backtest.windows[-1].scores.average_precision
