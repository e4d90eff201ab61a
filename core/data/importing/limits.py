"""The most that is read. Each limit is checked as early as the format allows."""

from dataclasses import dataclass

from ...errors import ChronopathError
from ...graph.index import MAX_ENTITIES


@dataclass
class Limit:
    most: int
    unit: str
    remedy: str

    def check(self, amount: int, where: str) -> None:
        if amount > self.most:
            raise ChronopathError(f"{where} is over the limit of {self.most:,} {self.unit}. {self.remedy}")


_IN_PARTS = "Drop unused columns, or import the earlier part and add the rest with `update`."
FILE_BYTES = Limit(2_000_000_000, "bytes", _IN_PARTS)
UNPACKED_BYTES = Limit(2_000_000_000, "bytes when unpacked", _IN_PARTS)
ROWS = Limit(20_000_000, "rows", _IN_PARTS)
ENTITIES = Limit(MAX_ENTITIES, "entities", "Leave out the rarest.")
RELATIONS = Limit(10_000, "relations", "Check that the relation is read from the right column (--columns).")
NAME_LENGTH = Limit(1_000, "characters in a name", "Shorten it, or look for a quotation mark that is never closed.")
SNAPSHOTS = Limit(100, "snapshots", "Choose a longer period or a smaller count.")
