"""What fitting leaves behind: the forecast made at each origin, and how those of the past fared."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from ...data.dataset import Dataset
from ...errors import NewerFormatError
from ...models.rates.ranking import FactList
from ...models.rates.recalibration import Recalibration
from ...storage import FORMAT_VERSION, Arrays, load_arrays, save_arrays
from .scores import ListScores, averaged
from .timeline import checksum
from .windows import TooShort, Window


@dataclass(frozen=True)
class WindowScores:
    window: Window
    happened: int  # distinct facts
    scores: ListScores
    baseline: ListScores
    lifetime: float  # the baseline's, in the clock's unit
    never_linked: ListScores  # of the pairs that no fact had joined, either way
    never_linked_happened: int


@dataclass(frozen=True)
class Backtest:
    windows: tuple[WindowScores, ...]

    @property
    def scores(self) -> ListScores:
        return averaged([each.scores for each in self.windows])

    @property
    def baseline(self) -> ListScores:
        return averaged([each.baseline for each in self.windows])

    @property
    def never_linked(self) -> ListScores:
        return averaged([each.never_linked for each in self.windows])


@dataclass(frozen=True, eq=False)
class Issued:
    """All that was known at one origin, besides the facts."""

    weights: Arrays
    recalibration: Recalibration
    ranking: FactList  # the head of the list


@dataclass(frozen=True)
class _About:
    horizon: int
    seed: int
    checksum: int
    backtest: Backtest | TooShort
    recalibrations: dict[int, Recalibration]


@dataclass(frozen=True, eq=False)
class Fitted:
    horizon: int
    seed: int
    checksum: int  # of the data set
    backtest: Backtest | TooShort
    issued: dict[int, Issued]  # by origin, ending with the end of the data; empty if nothing could be learned

    @property
    def checked(self) -> bool:
        return isinstance(self.backtest, Backtest)

    @property
    def can_forecast(self) -> bool:
        return bool(self.issued)

    def matches(self, dataset: Dataset) -> bool:
        return self.checksum == checksum(dataset)

    def save(self, path: Path) -> None:
        recalibrations = {origin: each.recalibration for origin, each in self.issued.items()}
        about = _About(self.horizon, self.seed, self.checksum, self.backtest, recalibrations)
        arrays: Arrays = {"format": np.array(FORMAT_VERSION)}
        arrays["about"] = np.frombuffer(TypeAdapter(_About).dump_json(about), dtype=np.uint8)
        for origin, each in self.issued.items():
            arrays |= {f"{origin}/weights/{name}": value for name, value in each.weights.items()}
            arrays |= {f"{origin}/ranking/{name}": value for name, value in each.ranking._asdict().items()}
        save_arrays(path, arrays)

    @classmethod
    def load(cls, path: Path) -> "Fitted":
        arrays = load_arrays(path)
        if arrays["format"] > FORMAT_VERSION:
            raise NewerFormatError(f"The outlook in {path} is from a newer Chronopath. Upgrade to open it.")

        def under(prefix: str) -> Arrays:
            return {name.removeprefix(prefix): value for name, value in arrays.items() if name.startswith(prefix)}

        about = TypeAdapter(_About).validate_json(arrays["about"].tobytes())
        issued = {
            origin: Issued(under(f"{origin}/weights/"), recalibration, FactList(**under(f"{origin}/ranking/")))
            for origin, recalibration in about.recalibrations.items()
        }
        return cls(about.horizon, about.seed, about.checksum, about.backtest, issued)
