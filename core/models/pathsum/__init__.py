"""A reasoner whose explanation is its computation. Begin with `equation.py`."""

from pydantic import Field

from ..settings import ReasonerSettings


class PathSumSettings(ReasonerSettings):
    groups: bool = Field(True, description='Use groups and roles, as in "Police (Nigeria)"')
    chains: int = Field(16, ge=0, le=1000, description="Chains of two or three hops weighed for each query; 0 for none")
    candidates: int = Field(64, ge=8, le=1000, description="Entities weighed one by one for each query")
    dimension: int = Field(32, ge=2, le=1024, description="The size of the hidden layers")
    epochs: float = Field(1.0, gt=0, description="Passes over each snapshot")
    min_queries: int = Field(60_000, ge=0, description="A small first snapshot gets more passes, up to this many")
    max_queries: int = Field(1_200_000, ge=1, description="The most for a first snapshot; later ones take an eighth")
    replay: float = Field(0.5, ge=0, le=100, description="Old queries replayed for each new one")
    batch: int = Field(256, ge=1, description="Queries in one update")
    learning_rate: float = Field(0.015, gt=0, description="AdamW's largest step size on the first snapshot")
    later_rate: float = Field(0.3, gt=0, description="The share of that step size used on later snapshots")
    weight_decay: float = Field(0.05, ge=0, description="AdamW's weight decay")
