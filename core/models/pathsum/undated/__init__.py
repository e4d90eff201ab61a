"""`pathsum` for a graph without dates: the same sum, of the evidence that suits it. Begin with `equation.py`."""

from typing import Any, ClassVar

from pydantic import Field

from ...settings import ReasonerSettings


class UndatedPathSumSettings(ReasonerSettings):
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "thorough": {
            "rules": 150,
            "effort": 7000,
            "candidates": 80,
            "dimension": 48,
            "epochs": 2,
            "max_queries": 800_000,
        }
    }

    window: ClassVar[int] = 0  # type: ignore[misc]  # without dates it is no setting
    rules: int = Field(100, ge=0, le=1000, description="Chains of up to five hops tried for each relation")
    effort: int = Field(4000, ge=1, description="The best rules are kept, until they reach this many entities a query")
    reads: int = Field(512, ge=64, le=8192, description="The most edges read for one step of a chain, or one trait")
    look_alikes: bool = Field(True, description="Weigh what entities like the subject, or like its answers, have")
    match_validation: bool = Field(True, description="Train on facts of the kinds that the validation set has")
    candidates: int = Field(48, ge=8, le=1000, description="Entities weighed one by one for each query")
    dimension: int = Field(32, ge=2, le=1024, description="The size of the hidden layers")
    epochs: float = Field(1.0, gt=0, description="Passes over the facts")
    min_queries: int = Field(60_000, ge=0, description="A small graph gets more passes, up to this many queries")
    max_queries: int = Field(320_000, ge=1, description="The most for a first snapshot; later ones take an eighth")
    replay: float = Field(0.5, ge=0, le=100, description="Old queries replayed for each new one")
    batch: int = Field(128, ge=1, description="Queries in one update")
    learning_rate: float = Field(0.015, gt=0, description="AdamW's largest step size on the first snapshot")
    later_rate: float = Field(0.3, gt=0, description="The share of that step size used on later snapshots")
    weight_decay: float = Field(0.05, ge=0, description="AdamW's weight decay")
