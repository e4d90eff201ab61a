"""What a run was asked to do, resolved and stored as config.json."""

from datetime import datetime

from pydantic import BaseModel

from ..data.splits import Protocol
from ..models.registry import Entry, find_model
from ..models.settings import Settings
from ..storage import FORMAT_VERSION, JsonObject


class RunConfig(BaseModel):
    format: int = FORMAT_VERSION
    data: str
    data_hash: str
    protocol: Protocol
    split_seed: int
    model: str
    dated: bool | None = None  # whether the facts have dates; not stored before format 3
    preset: str
    settings: JsonObject
    seed: int
    device: str
    created: datetime
    versions: dict[str, str]

    @property
    def entry(self) -> Entry:
        return find_model(self.model, self.dated)

    def typed_settings(self) -> Settings:
        return self.entry.settings(**self.entry.settings.former | self.settings)

    @property
    def window(self) -> int:
        """T; 0 for a model that knows no time."""
        return int(self.settings.get("window", 0))
