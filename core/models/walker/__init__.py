"""The lifelong temporal path walker (Chen et al., Findings of EMNLP 2023). Equations are the paper's."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from ..settings import ReasonerSettings

Pooling = Literal["log", "mean", "printed"]


class WalkSettings(ReasonerSettings):
    """What any agent that walks by REINFORCE needs."""

    dimension: int = Field(32, ge=2, le=1024, description="d: the size of every embedding")
    hops: int = Field(3, ge=1, le=5, description="M: the length of a walk")
    actions: int = Field(48, ge=1, le=1000, description="The most recent edges offered at each step")
    beam: int = Field(100, ge=1, le=1000, description="Walks kept by the search")
    epochs: int = Field(4, ge=1, description="Passes over each snapshot")
    min_updates: int = Field(
        60, ge=0, description="A small snapshot tries each query several times, in this many updates"
    )
    batch: int = Field(512, ge=1, description="Queries in one update")
    learning_rate: float = Field(0.008, gt=0, description="Adam's step size on the first snapshot")
    later_rate: float = Field(0.5, gt=0, description="The share of that step size used on later snapshots")
    discount: float = Field(0.95, gt=0, le=1, description="REINFORCE's discount")
    entropy: float = Field(0.4, ge=0, description="The bonus for keeping options open")
    entropy_fade: float = Field(
        0.3, ge=0, le=1, description="The share of that bonus, and of any hindsight, left after each step"
    )
    patience: float = Field(3.0, ge=0, description="Added to the score of waiting, once a walk has moved")
    clip: float = Field(20.0, gt=0, description="The largest norm of a gradient")
    validation_queries: int = Field(200, ge=1, description="Validation queries scored after each epoch")


class WalkerSettings(WalkSettings):
    beam: int = Field(50, ge=1, le=1000, description="Walks kept by the search")
    lookback: int = Field(
        3, ge=1, le=5, description="The first step is offered this many windows, and this many times the edges"
    )
    hindsight: float = Field(
        3.0, ge=0, description="The weight of learning from every offered move that ends at the answer"
    )
    layers: int = Field(1, ge=1, le=3, description="L: rounds of message passing")
    pooling: Pooling = Field(
        "log", description="Eq. 6 and 7 with sums that grow as the log of the facts, with means, or exactly as printed"
    )
    refresh: float = Field(
        0.8,
        ge=0,
        le=1,
        description="The share of a seen entity's beginning that Eq. 6 makes anew; it inherits the rest",
    )
    displacement: bool = Field(True, description="Embed time gaps; off, embed absolute times")
    message_passing: bool = Field(True, description="Eq. 6 to 8; off, new entities start at random")
    rule_reward: bool = Field(True, description="Add the walk's rule confidence to the reward")

    former: ClassVar[dict[str, object]] = {"lookback": 1, "hindsight": 0.0, "refresh": 0.0}
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": {
            **former,
            "beam": 100,
            "dimension": 100,
            "layers": 2,
            "batch": 4096,
            "learning_rate": 0.001,
            "later_rate": 1.0,
            "epochs": 60,
            "min_updates": 0,
        }
    }
