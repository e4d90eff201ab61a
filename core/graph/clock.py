"""What a data set's integer times mean."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from ..errors import ChronopathError
from .index import MAX_TIME

Unit = Literal["year", "month", "day", "hour", "minute", "second", "step"]
_NUMPY_UNITS = {"month": "M", "day": "D", "hour": "h", "minute": "m", "second": "s"}


@dataclass(frozen=True)
class Clock:
    """Years and steps are the numbers themselves; the other units count from 1970-01-01."""

    unit: Unit

    @property
    def has_dates(self) -> bool:
        return self.unit in _NUMPY_UNITS

    def label(self, time: int) -> str | int:
        """An ISO date where the data has dates, else the number."""
        if not self.has_dates:
            return int(time)
        moment = np.array(time, dtype=f"datetime64[{_NUMPY_UNITS[self.unit]}]")
        return str(moment.astype("datetime64[m]") if self.unit == "hour" else moment)

    def parse(self, text: object) -> int:
        """The inverse of `label`. A finer date falls into the step that holds it."""
        text = str(text).strip()
        try:
            if self.has_dates:
                whole = f"{text}-01" if self.unit == "month" and len(text) == len("2014-12") else text
                moment = datetime.fromisoformat(whole)
                moment = (moment - offset if (offset := moment.utcoffset()) else moment).replace(tzinfo=None)
                return int(np.array(moment, dtype=f"datetime64[{_NUMPY_UNITS[self.unit]}]").astype(np.int64))
            if abs(time := int(text)) < MAX_TIME:
                return time
        except ValueError:
            pass
        form = "a date as YYYY-MM-DD" if self.has_dates else f"a {self.unit} as a whole number"
        raise ChronopathError(f"Cannot read the time {text!r}. Write {form}.")

    def duration(self, steps: int) -> str:
        return f"{steps:,} {self.unit}{'' if steps == 1 else 's'}"
