"""Every model by name. Classes are imported when asked for, because torch is slow to load."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..errors import ChronopathError
from .settings import Settings


@dataclass(frozen=True)
class Entry:
    name: str
    location: str  # "module:Class"; the same module or package also offers ClassSettings
    summary: str
    static: bool = False  # a PathFinder rather than a Reasoner

    @property
    def model(self) -> Any:
        module, _, name = self.location.partition(":")
        return getattr(import_module(module, __package__), name)

    @property
    def settings(self) -> type[Settings]:
        """From the model's package if it is in one, where they load without torch."""
        module, _, name = self.location.partition(":")
        found: type[Settings] = getattr(import_module(module.removesuffix(".model"), __package__), name + "Settings")
        return found


_ENTRIES = (
    Entry("walker", ".walker.model:Walker", "The lifelong paper's agent, which learns to walk back in time"),
    Entry("pathsum", ".pathsum.model:PathSum", "Adds up the learned weights of all evidence for each answer"),
    Entry("recurrency", ".recurrency:Recurrency", "The simple baseline: what happened lately happens again"),
    Entry("l-titer", ".baselines.titer:Titer", "TITer's walker, fine-tuned on each snapshot"),
    Entry("l-tlogic", ".baselines.tlogic:TLogic", "Applies temporal rules, carried from snapshot to snapshot"),
    Entry("lkge", ".baselines.lkge:Lkge", "TransE with embedding transfer, reconstruction and regularisation"),
    Entry("l-tero", ".baselines.tero:Tero", "LKGE's framework around TeRo's rotations in time"),
    Entry("transe", ".baselines.transe:TransE", "Plain fine-tuned TransE, which forgets"),
)
MODELS = {entry.name: entry for entry in _ENTRIES}


def find_model(name: str) -> Entry:
    if name not in MODELS:
        raise ChronopathError(f"There is no model {name!r}. The models are: {', '.join(MODELS)}.")
    return MODELS[name]
