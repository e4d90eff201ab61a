"""What a data set's integer times mean. It is fixed at import, and reads every later file and query."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np

from ..errors import ChronopathError
from .index import MAX_TIME

Unit = Literal["year", "month", "day", "hour", "minute", "second", "step"]
DAY = 86_400
SECONDS = {"day": DAY, "hour": 3600, "minute": 60, "second": 1}
_NUMPY_UNITS = {"month": "M", "day": "D", "hour": "h", "minute": "m", "second": "s"}
_SUMMER_TIME = 3600


@dataclass(frozen=True)
class Clock:
    """Years and steps are the numbers themselves; the other units count from 1970-01-01."""

    unit: Unit
    zone: str | None = None  # whose wall clock it is: "UTC", an IANA zone, or None to take times as they are written

    @property
    def has_dates(self) -> bool:
        return self.unit in _NUMPY_UNITS

    @property
    def per_day(self) -> int:
        """Above 1 if it keeps the time of day."""
        return DAY // SECONDS.get(self.unit, DAY)

    def label(self, time: int) -> str | int:
        """An ISO date where the data has dates, else the number."""
        if not self.has_dates:
            return int(time)
        moment = np.array(time, dtype=f"datetime64[{_NUMPY_UNITS[self.unit]}]")
        return str(moment.astype("datetime64[m]") if self.unit == "hour" else moment)

    def parse(self, text: object) -> int:
        """The inverse of `label`. A finer date falls into the step that holds it. Unix seconds will do too."""
        text = str(text).strip()
        try:
            if self.has_dates:
                return int(np.array(self._moment(text), f"datetime64[{_NUMPY_UNITS[self.unit]}]").astype(np.int64))
            if abs(time := int(text)) < MAX_TIME:
                return time
        except (ValueError, OverflowError, OSError):
            pass
        form = f"a date as YYYY-MM-DD{' HH:MM' * (self.per_day > 1)}"
        raise ChronopathError(
            f"Cannot read the time {text!r}. Write {form if self.has_dates else f'a {self.unit} as a whole number'}."
        )

    def _moment(self, text: str) -> datetime:
        if text.isdecimal() and len(text) > len("YYYYMMDD"):
            moment = datetime.fromtimestamp(int(text), UTC)
        else:
            moment = datetime.fromisoformat(text + "-01" * (self.unit == "month" and len(text) == len("YYYY-MM")))
        written, offset = moment.replace(tzinfo=None), moment.utcoffset()
        return written if offset is None else written + timedelta(seconds=self.shift(written, offset.total_seconds()))

    def shift(self, written: datetime, offset: float) -> float:
        """The seconds to add to a time that is `written` with this offset from UTC, for this clock's wall time.

        A file gives offsets, not a zone, so the zone's summer time may not be the log's. An offset within an hour
        of the zone's is therefore the log's own, unless it is that of UTC, to which exports are often converted.
        """
        if self.zone in (None, "UTC"):
            return -offset if self.zone else 0
        shift = zone_offset(str(self.zone), written - timedelta(seconds=offset)) - offset
        return 0 if offset and abs(shift) <= _SUMMER_TIME else shift

    def duration(self, steps: int) -> str:
        """Such as "7 days" or "1 hour 5 minutes". Beyond two units it says "about"."""
        if self.per_day == 1 or not steps:
            return _counted(steps, self.unit)
        left, parts = steps * SECONDS[self.unit], []
        for unit, size in SECONDS.items():
            count, left = divmod(left, size)
            parts += [_counted(count, unit)] * (count > 0)
        return "about " * (len(parts) > 2) + " ".join(parts[:2])


def zone_offset(zone: str, utc: datetime) -> float:
    """In seconds, at that moment."""
    return (utc.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)).utcoffset() or timedelta()).total_seconds()


def _counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'' if count == 1 else 's'}"
