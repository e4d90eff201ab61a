"""Every model by name. Classes are imported when asked for, because torch is slow to load."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..data.dataset import Dataset
from ..errors import ChronopathError
from .settings import Settings


@dataclass(frozen=True)
class Entry:
    name: str
    location: str  # "module:Class"; the same module or package also offers ClassSettings
    summary: str
    task: str = "ranking"  # the kind of question that it answers, in core/tasks
    dated: bool = True  # whether it needs dates, or needs there to be none
    extra: str | None = None  # the optional package that it needs

    @property
    def model(self) -> Any:
        module, _, name = self.location.partition(":")
        return getattr(import_module(module, __package__), name)

    @property
    def settings(self) -> type[Settings]:
        """From the model's package if it is in one, where they load without torch."""
        module, _, name = self.location.partition(":")
        module = ".finders.settings" if module.startswith(".finders") else module.removesuffix(".model")
        found: type[Settings] = getattr(import_module(module, __package__), name + "Settings")
        return found

    def suits(self, dataset: Dataset) -> bool:
        return self.dated == bool(dataset.clock)

    @property
    def installed(self) -> bool:
        return self.extra is None or find_spec(self.extra) is not None


_finder = partial(Entry, task="pairs", dated=False)
_ENTRIES = (
    Entry("walker", ".walker.model:Walker", "The lifelong paper's agent, which learns to walk back in time"),
    Entry("pathsum", ".pathsum.model:PathSum", "Adds up the learned weights of all evidence for each answer"),
    Entry(
        "pathsum",
        ".pathsum.undated.model:UndatedPathSum",
        "Adds up the learned weights of chains and look-alikes for each answer",
        dated=False,
    ),
    Entry("recurrency", ".recurrency:Recurrency", "The simple baseline: what happened lately happens again"),
    Entry("l-titer", ".baselines.titer:Titer", "TITer's walker, fine-tuned on each snapshot"),
    Entry("l-mbe", ".baselines.mbe:Mbe", "MBE's walker, which knows entities by their relations and ignores time gaps"),
    Entry("l-tgap", ".baselines.tgap:Tgap", "T-GAP's attention, which flows from the subject along dated facts"),
    Entry("l-tlogic", ".baselines.tlogic:TLogic", "Applies temporal rules, carried from snapshot to snapshot"),
    Entry("lkge", ".baselines.lkge:Lkge", "TransE with embedding transfer, reconstruction and regularisation"),
    Entry("l-tero", ".baselines.tero:Tero", "LKGE's framework around TeRo's rotations in time"),
    Entry("transe", ".baselines.transe:TransE", "Plain fine-tuned TransE, which forgets"),
    _finder("tmapath", ".finders.tmapath:TmaPath", "Pretrained Double DQN agents that walk from one entity to another"),
    _finder("deeppath", ".finders.deeppath:DeepPath", "One agent that imitates a search, then learns by REINFORCE"),
    _finder("divine", ".finders.divine:Divine", "DeepPath with a reward that is learned by adversarial imitation"),
    _finder("attnpath", ".finders.attnpath:AttnPath", "DeepPath with a memory, and attention over neighbours"),
    _finder("pra", ".finders.baselines:Pra", "Path ranking: a regression on random walks along relation paths"),
    _finder("random-walker", ".finders.baselines:RandomWalker", "Follows any relation that the entity has"),
    _finder("breadth-first", ".finders.baselines:BreadthFirst", "Shortest paths: the ceiling of every walker"),
    _finder("static-transe", ".finders.baselines:StaticTransE", "Relations as translations of vectors; no paths"),
    _finder(
        "transh", ".finders.projections:TransH", "TransE on a hyperplane for each relation; no paths", extra="pykeen"
    ),
    _finder("transr", ".finders.projections:TransR", "TransE in a space for each relation; no paths", extra="pykeen"),
    _finder(
        "transd", ".finders.projections:TransD", "TransE after a projection by both ends; no paths", extra="pykeen"
    ),
)
_BY_DATA = {(entry.name, entry.dated): entry for entry in _ENTRIES}
MODELS = {entry.name: _BY_DATA.get((entry.name, True), entry) for entry in _ENTRIES}


def find_model(name: str, dated: bool | None = None) -> Entry:
    """A name may stand for two models: one for facts with dates, which is the default, and one for facts without."""
    if name not in MODELS:
        raise ChronopathError(f"There is no model {name!r}. The models are: {', '.join(MODELS)}.")
    return _BY_DATA.get((name, dated is not False), MODELS[name])


def models_for(dataset: Dataset) -> list[Entry]:
    return [entry for entry in _ENTRIES if entry.suits(dataset)]
