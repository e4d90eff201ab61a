from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import ChronopathError
from tests.own_data.logs import HEADER, named, read


def times(values, **options):
    dataset = read([HEADER, *([f"{n:03}", "r", "B", value] for n, value in enumerate(values))], **options)
    return [fact[3] for fact in named(dataset)]


SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%Y年%m月%d日"),
    *("%d %b %Y", "%B %d, %Y", "%A, %d %B %Y", "%d-%b-%y", "%Y-%m-%d 00:00:00", "%Y-%m-%dT00:00:00.000+09:00"),
    *("%m/%d/%Y 3:30 PM", "%d %b %Y at 09:15"),
    lambda day: (day - date(1899, 12, 30)).days,
    lambda day: (day - date(1970, 1, 1)).days * 86_400,
    lambda day: (day - date(1970, 1, 1)).days * 86_400_000,
]


@settings(max_examples=10)
@given(st.lists(st.dates(date(1990, 1, 1), date(2060, 1, 1)), max_size=8))
def test_every_spelling_gives_the_same_days(days):
    days = [*days, date(2024, 1, 31)]  # which settles the order of day and month
    for spelling in SPELLINGS:
        spelled = [spelling(day) if callable(spelling) else day.strftime(spelling) for day in days]
        assert times(spelled) == list(map(str, days)), spelling


@given(st.lists(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)), max_size=8), st.integers(-20, 24))
def test_moments_agree_with_the_standard_library(moments, half_hours):
    moments = [moment.replace(microsecond=0) for moment in [*moments, datetime(2024, 1, 31, 12, 5, 9)]]
    expected = [moment.isoformat() for moment in moments]
    zone = type(UTC)(timedelta(minutes=30 * half_hours))
    assert times([m.replace(tzinfo=UTC).astimezone(zone).isoformat() for m in moments], step="second") == expected
    assert times([moment.strftime("%m/%d/%Y %I:%M:%S %p") for moment in moments], step="second") == expected


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([1999, "2001.0"], {}, [1999, 2001]),
        ([-3, 0, 24], {}, [-3, 0, 24]),
        (["2024-01", "Feb 2024", "03/2024", "2024 Q2"], {}, ["2024-01", "2024-02", "2024-03", "2024-04"]),
        ([202401, 202412], {}, ["2024-01", "2024-12"]),
        (["1st March 2024", "2024-03-02", "13/3/24"], {}, ["2024-03-01", "2024-03-02", "2024-03-13"]),
        (["01/02/2024"], {"dates": "day-first"}, ["2024-02-01"]),
        (["01/02/2024"], {"dates": "month-first"}, ["2024-01-02"]),
        (["24-01-15"], {"dates": "%y-%m-%d"}, ["2024-01-15"]),
        ([45306], {"dates": "number"}, [45306]),
        (["2024-01-31", "2025-02-01"], {"step": "year"}, [2024, 2025]),
        (["2024-01-01 09:10", "2024-01-01 11:20"], {}, ["2024-01-01T09:10", "2024-01-01T11:20"]),
    ],
)
def test_other_kinds_of_time(values, options, expected):
    assert times(values, **options) == expected


def test_a_long_log_of_moments_is_counted_in_days():
    moments = [datetime(2024, 1, 1) + timedelta(hours=7 * step) for step in range(300)]
    assert times(moments) == [str(moment.date()) for moment in moments]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/01/2024", "01/02/2024"], "row 3: '01/02/2024' is ambiguous.*--dates day-first"),
        (["13/01/2024", "01/14/2024"], r"row 3: '01/14/2024' has the month first.*row 2\) has the day first"),
        (["24-01-15", "24-01-16"], "row 2.*year could come first"),
        (["2024-01-01", "2024-02-30"], "row 3: cannot read the date '2024-02-30'.*YYYY-MM-DD"),
        *((["2024-01-01", "2024-01-02", odd], "row 4: cannot read") for odd in ("2024", "2024-03", "now", "3 May")),
        (["2024-01-01 10:00", "2024-01-01 25:00"], "row 3: cannot read"),
        ([20240101 + day for day in range(20)] + [20240230], "row 22: cannot read"),
        ([1, 2, "n/a"], "row 4: the time 'n/a' is not a plain number"),
        ([1, 2.5], "row 3.*not a whole number"),
        ([1, 10**15], "row 3.*not a whole number"),
    ],
)
def test_doubtful_times_are_refused_with_their_row(values, message):
    with pytest.raises(ChronopathError, match=message):
        times(values)
