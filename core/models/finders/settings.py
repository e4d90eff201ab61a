"""The settings of every path finder. They load without torch."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from ..settings import Settings

ROUNDS = (1, 10, 20, 50)
NEAR_MISSES, _NEAR_MISSES = 0.6, "Share of false facts whose new end suits the relation"


class FinderSettings(Settings):
    tasks: str = Field("", description="Relations to learn, separated by commas. Empty: all of the data's tasks")
    step_limit: int = Field(50, ge=1, le=1000, description="Steps a walk may take, invalid ones included")


class VectorSettings(FinderSettings):
    dimension: int = Field(128, ge=2, le=1024, description="Size of an entity's vector")
    vector_epochs: int = Field(60, ge=1, description="Passes over the training facts that learn the vectors")


class StaticTransESettings(VectorSettings):
    near_misses: float = Field(NEAR_MISSES, ge=0, le=1, description=_NEAR_MISSES)


class SearcherSettings(VectorSettings):
    rounds: int = Field(50, ge=1, le=1000, description="Walks from each training pair that look for rules")
    rule_pairs: int = Field(300, ge=1, description="Training pairs that those walks start from")
    rule_steps: int = Field(10, ge=1, le=50, description="Steps that such a walk may take")
    rules: int = Field(300, ge=1, le=5000, description="Relation paths kept for a task: those found for most pairs")

    @property
    def reported_rounds(self) -> list[int]:
        """The numbers of rounds after which fact prediction is measured."""
        return [*(rounds for rounds in ROUNDS if rounds < self.rounds), self.rounds]


class AgentSettings(SearcherSettings):
    near_misses: float = Field(0.0, ge=0, le=1, description=_NEAR_MISSES)
    hidden: int = Field(128, ge=2, le=2048, description="Width of the network's hidden layers")
    epochs: int = Field(10, ge=1, description="Epochs of the target task")
    updates: int = Field(100, ge=1, description="Updates in each epoch")
    batch_size: int = Field(128, ge=1, le=65536, description="Steps that one update learns from")
    learning_rate: float = Field(0.003, gt=0, le=1, description="Adam's step size in the target task")
    training_steps: int = Field(12, ge=1, le=1000, description="Steps after which a training walk starts afresh")
    mask_invalid: bool = Field(False, description="Offer only the relations that the current entity has")
    pretrain: bool = Field(True, description="Learn the source task first")


class TmaPathSettings(AgentSettings):
    finetune: bool = Field(True, description="Learn the target task")
    agents: int = Field(4, ge=1, le=64, description="Local agents, each with its own pairs, exploration and replay")
    discount: float = Field(0.5, gt=0, lt=1, description="γ: what a reward is worth one step earlier")
    greed: float = Field(4.0, gt=0, le=100, description="A walk draws a relation in proportion to its value^greed")
    caution: float = Field(3.0, gt=0, le=100, description="Likewise, the power of the chance that the entity has it")
    loss: Literal["cross_entropy", "squared"] = Field("cross_entropy", description="Between Q and its target")
    replay: int = Field(100, ge=1, le=10_000, description="Latest batches of steps that the replays hold")
    target_period: int = Field(5, ge=1, description="Updates between two copies to the target network")
    successes: float = Field(0.25, ge=0, le=1, description="Share of replayed steps drawn from successful walks")
    monte_carlo: float = Field(0.5, ge=0, le=1, description="Weight in the target of what the walk went on to earn")
    pretrain_epochs: int = Field(6, ge=1, description="Epochs of the source task")
    pretrain_batch_size: int = Field(256, ge=1, le=65536, description="Entities in one update of the source task")
    pretrain_learning_rate: float = Field(0.01, gt=0, le=1, description="Adam's step size in the source task")

    former: ClassVar[dict[str, object]] = {"caution": 1.0}
    presets: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": {
            "dimension": 128,
            "pretrain_epochs": 10,
            "pretrain_batch_size": 64,
            "pretrain_learning_rate": 0.01,
            "epochs": 200,
            "batch_size": 64,
            "learning_rate": 0.001,
            "updates": 50,
            "loss": "squared",
            "successes": 0.0,
            "monte_carlo": 0.0,
        }
    }


class DeepPathSettings(AgentSettings):
    updates: int = Field(10, ge=1, description="Updates in each epoch")
    batch_size: int = Field(64, ge=1, le=65536, description="Walks that one update learns from")
    pretrain: bool = Field(True, description="First imitate paths from breadth-first search")
    pretrain_updates: int = Field(100, ge=1, description="Updates of that imitation")
    states: Literal["transe", "transd"] = Field("transe", description="The vectors of a state. TransD needs PyKEEN")


class AttnPathSettings(DeepPathSettings):
    pretrain: bool = Field(False, description="First imitate paths from breadth-first search")
    hidden: int = Field(64, ge=2, le=2048, description="Width of the network's hidden layers")
    training_steps: int = Field(8, ge=1, le=1000, description="Steps after which a training walk starts afresh")
    learning_rate: float = Field(0.01, gt=0, le=1, description="Adam's step size in the target task")
    force: bool = Field(False, description="AttnPathForce: after an invalid choice, take a valid one in the same step")


class RandomWalkerSettings(SearcherSettings):
    mask_invalid: bool = Field(True, description="Offer only the relations that the current entity has")


class PraSettings(RandomWalkerSettings):
    rule_steps: int = Field(4, ge=1, le=10, description="Steps that such a walk may take")
    rules: int = Field(50, ge=1, le=5000, description="Relation paths kept for a task: those found for most pairs")

    @property
    def reported_rounds(self) -> list[int]:
        return [self.rounds]


class ProjectionSettings(StaticTransESettings):
    dimension: int = Field(32, ge=2, le=1024, description="Size of an entity's vector")
    vector_epochs: int = Field(10, ge=1, description="Passes over the training facts that learn the vectors")
    batch_size: int = Field(4096, ge=1, le=65536, description="Facts that one update learns from")
    learning_rate: float = Field(0.02, gt=0, le=1, description="Adam's step size")


BreadthFirstSettings = SearcherSettings
DivineSettings = DeepPathSettings
TransHSettings = TransRSettings = TransDSettings = ProjectionSettings
