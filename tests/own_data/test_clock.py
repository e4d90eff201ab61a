"""A run has one clock, which keeps the order that its first file records and reads every later file and query."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from core.data.dataset import Dataset
from core.data.importing.importer import import_data
from core.data.importing.merging import read_addition
from core.data.importing.options import Options
from core.errors import ChronopathError
from core.graph.clock import Clock
from tests.own_data.logs import HEADER, log, named, read, upload
from tests.support import results, train

ZONES = ["Europe/Berlin", "America/New_York", "Asia/Tokyo", "Europe/London", "Africa/Lagos"]


def in_zone(rows, zone, hour=0, spelled=datetime.isoformat):
    local = (datetime.fromisoformat(row[3]).replace(hour=hour, tzinfo=ZoneInfo(zone)) for row in rows)
    return [[*row[:3], spelled(time)] for row, time in zip(rows, local, strict=True)]


def added(dataset, rows, **options):
    addition = read_addition(dataset, upload([HEADER, *rows]), Options(**options))
    return named(dataset, addition.facts)


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize(
    "spelled",
    [datetime.isoformat, lambda t: t.astimezone(UTC).isoformat(), lambda t: int(t.timestamp())],
    ids=["local", "UTC", "Unix"],
)
def test_a_cumulative_export_adds_only_what_is_new(zone, spelled, tmp_path):
    old, new = log(range(60, 100), 3), log(range(100, 102), 3)  # across the change to summer time
    read([HEADER, *in_zone(old, zone)]).save(tmp_path / "data")
    dataset = Dataset.load(tmp_path / "data")
    assert named(dataset) == sorted(old)
    later = in_zone(old + new[:-1], zone, 0, spelled) + in_zone(new[-1:], zone, 9, spelled)
    assert added(dataset, later) == sorted(new)
    for hour in (0, 9, 23):
        ((*_, time),) = in_zone([["", "", "", "2024-03-30"]], zone, hour, spelled)
        assert dataset.label(dataset.clock.parse(time)) == "2024-03-30"


@pytest.mark.parametrize("zone", ZONES)
def test_a_clock_made_in_winter_reads_the_summer(zone):
    dataset, summer = read([HEADER, *in_zone(log(), zone)]), log(range(150, 152))
    assert added(dataset, in_zone(summer[:8], zone) + in_zone(summer[8:], zone, 23)) == sorted(summer)


def test_one_morning_among_local_midnights_moves_no_date():
    rows = log()
    dataset = read([HEADER, *in_zone(rows[:-1], "Europe/Berlin"), *in_zone(rows[-1:], "Europe/Berlin", 9)])
    assert [[*fact[:3], fact[3][:10]] for fact in named(dataset)] == sorted(rows)


def test_a_dataframe_in_a_zone_keeps_its_days():
    frame = pd.DataFrame(log(), columns=HEADER)
    frame["date"] = pd.to_datetime(frame["date"]).dt.tz_localize("Europe/Berlin")
    assert named(import_data(frame)) == sorted(log())


def test_a_clock_in_utc_converts_a_later_local_midnight():
    dataset = read([HEADER, ["A", "r", "B", "2024-01-01T09:10+01:00"], ["B", "r", "A", "2024-01-01T11:20+01:00"]])
    assert added(dataset, [["A", "r", "B", "2024-01-02T00:00+01:00"]]) == [["A", "r", "B", "2024-01-01T23:00"]]
    assert dataset.label(dataset.clock.parse("2024-01-02 00:00+01:00")) == "2024-01-01T23:00"


def test_a_pattern_with_an_offset_reads_local_midnights_as_days():
    rows = in_zone(log(), "Europe/Berlin", spelled=lambda time: time.strftime("%d|%m|%Y %H%M %z"))
    assert named(read([HEADER, *rows], dates="%d|%m|%Y %H%M %z")) == sorted(log())


def quotes(delay, noise=False, days=90, each=8):
    """Each quote is followed by an order after `delay`. With `noise`, each row's time of day is then drawn anew."""
    random, rows = np.random.default_rng(0), []
    for day in np.repeat(range(days), each).tolist():
        seller, buyer = f"Seller {random.integers(20)}", f"Buyer {random.integers(60)}"
        time = datetime(2024, 1, 1, 8) + timedelta(day, int(random.integers(8 * 3600)))
        rows += [[seller, "quotes", buyer, time], [buyer, "orders from", seller, time + delay]]
    for row in rows if noise else ():
        row[3] = row[3].replace(hour=0, minute=0, second=0) + timedelta(seconds=int(random.integers(86_400)))
    return [HEADER, *([*row[:3], row[3].isoformat()] for row in rows)]


@pytest.mark.parametrize("delay", [timedelta(seconds=20), timedelta(minutes=10), timedelta(hours=1)])
def test_the_order_within_a_day_is_kept(delay):
    dataset = read(rows := quotes(delay))
    assert named(dataset) == sorted(rows[1:]) and dataset.clock.duration(dataset.window) == "9 days"
    assert not dataset.origin["warnings"]


def test_an_order_through_a_third_party_is_kept():
    rows = quotes(timedelta(minutes=30))
    for number, row in enumerate(rows[2::2]):
        row[1:3] = "tells", f"Agent {number % 97}"
    assert read(rows).clock.unit == "second"


def test_times_of_day_that_are_noise_give_the_same_data_as_days():
    rows = quotes(timedelta(days=2), noise=True)
    dataset = read(rows)
    assert dataset.fingerprint() == read(rows, step="day").fingerprint() and "no pattern" in dataset.origin["notes"][0]
    assert added(dataset, rows[1:]) == []


def test_the_default_step_finds_a_rule_that_takes_an_hour(tmp_path):
    rows, settings = quotes(timedelta(hours=1)), {"min_queries": 8000}
    default, hourly, daily = (
        results(train(read(rows, step=step), "pathsum", tmp_path / str(step), settings=settings))["mrr"]
        for step in (None, "hour", "day")
    )
    assert default > hourly - 0.02 > daily + 0.3


def test_an_export_that_has_lost_its_times_is_refused():
    rows = quotes(timedelta(hours=1))
    with pytest.raises(ChronopathError, match="dates alone"):
        added(read(rows), [[*row[:3], row[3][:10]] for row in rows[1:]])


@pytest.mark.parametrize(
    ("unit", "steps", "words"),
    [("second", 3600, "1 hour"), ("minute", 1500, "1 day 1 hour"), ("second", 90_061, "about 1 day 1 hour")],
)
def test_a_duration_is_in_units_that_people_use(unit, steps, words):
    assert Clock(unit).duration(steps) == words


@pytest.mark.parametrize("stray", ["2042-02-10", "2025-02-10", "2024-08-10", "1924-02-10", "2014-02-10"])
def test_a_far_time_stops_an_update_until_it_is_trusted(stray):
    dataset, rows = read(log()), [*log([40]), ["e1", "r0", "e2", stray]]
    with pytest.raises(ChronopathError, match=f"row 10: the time {stray} is .*--trust-times"):
        added(dataset, rows)
    assert added(dataset, rows, trust_times=True) == sorted(rows)


def test_a_pause_between_files_or_a_long_file_is_no_stray():
    dataset = read(log())
    assert len(added(dataset, log(range(130, 133)))) == 24 and len(added(dataset, log(range(40, 900), 1))) == 860
    with pytest.raises(ChronopathError, match=r"row 2.*after the run's end, 2024-02-09"):
        added(dataset, [["e1", "r0", "e2", "2042-02-10"]])


@pytest.mark.parametrize(("times", "stray"), [(range(1990, 2024), 2042), (range(100), 1000)])
def test_far_years_and_steps_are_stopped_too(times, stray):
    dataset = read([HEADER, *(["A", "r", "B", time] for time in times)])
    with pytest.raises(ChronopathError, match=f"row 3: the time {stray}"):
        added(dataset, [["A", "r", "B", times[-1] + 1], ["A", "r", "B", stray]])


def test_a_far_time_cannot_become_the_end_of_a_first_file():
    rows = [*log(), ["e1", "r0", "e2", "2042-02-09"]]
    with pytest.raises(ChronopathError, match="row 321: the time 2042-02-09"):
        read(rows)
    assert len(read(rows, trust_times=True).facts) == 321
