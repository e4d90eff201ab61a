"""An agent that walks back in time: REINFORCE to learn (Eq. 4, 5), beam search to answer."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.facts import OBJECT, TIME, Ints, Mask, Query, as_queries
from ...graph.view import View
from ..adam import Adam
from ..answers import Path, Scores, SearchState
from ..links import NO_RETURN, edges_between, visible
from ..reasoner import Epoch, Lesson, Reasoner
from ..tensors import compact, lookup
from ..threads import shared_out
from . import WalkSettings
from .actions import FIRST_RELATION, NO_FACT, START, Moves
from .encoder import Context, Embeddings, block_of
from .policy import Candidates, PolicyNetwork
from .search import BeamTrace, Decision, WalkStates, beam_states, beams, walk_paths, walk_scores

SettingsType = TypeVar("SettingsType", bound=WalkSettings)
_SEARCH_STATES = 6400  # at once; a CPU is fastest while they fit its cache
_GPU_FACTOR = 8
_MIN_BATCH, _MOST_TRIES = 32, 4
_LEAST_SPREAD = 0.02
_UNREACHED = 1e-4  # a chance of reaching the answer that is too slight to learn from


class TemporalAgent(Reasoner[SettingsType]):
    """Subclasses say how entities, edges and times are embedded, and what a walk earns."""

    score_batch = 2048
    lookback = 1  # the first step is offered this many times the reach and the edges of the others
    hindsight = 0.0  # the weight of `hindsight_objective`

    def __init__(self, settings: SettingsType, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.relations = nn.Parameter(torch.zeros(0, settings.dimension))  # u_r
        self.policy = PolicyNetwork(settings.dimension)

    @abstractmethod
    def embed(self, view: View, context: Context, hidden: Tensor | None = None) -> Embeddings:
        """Embeddings for one block's queries. `hidden` [B] are the facts that a training batch asks about."""

    @abstractmethod
    def embed_times(self, arrival: Tensor, time: Tensor, asked: Tensor) -> tuple[Tensor, Tensor]:
        """τ as (table, rows [S, K]), for moves to `arrival` [S, K] from `time` [S, 1] in queries at `asked`."""

    @abstractmethod
    def reward(self, lesson: Lesson, examples: Tensor, walks: WalkStates, relations: Tensor) -> Tensor:
        """R(s_M) [B] for examples [B, 4], their finished walks, and the relation rows [B, M] that those took."""

    @property
    def reach(self) -> int:
        """How far back one step may go."""
        return self.settings.window

    def limits(self, step: int) -> tuple[int, int]:
        """How far back a step may go, and how many edges it is offered.

        The paper's self-loops at every timestamp let a walk wait its way back by T a step before it moves. A
        `lookback` offers what that would reach as one choice.
        """
        factor = 1 if step else self.lookback
        return factor * self.reach, factor * self.settings.actions

    def grow(self, view: View) -> None:
        self.extend("relations", FIRST_RELATION + 2 * view.relations, scale=0.3)

    def known(self, view: View) -> Mask:
        """Which entities have learned embeddings of their own."""
        return np.ones(view.entities, dtype=np.bool_)

    def context(self, view: View, block: int) -> Context:
        return Context.of(view, block, self.settings.window, self.known(view), self.device)

    def begin(self, view: View, embeddings: Embeddings, queries: Tensor) -> WalkStates:
        """s_0 and h_0 for queries [B, 3]."""
        subject, relation, time = queries.unbind(1)
        table, rows = self.embed_times(time[:, None], time[:, None], time[:, None])
        row, now = lookup(embeddings.row, subject), lookup(table, rows[:, 0])
        entity = embeddings.asking(row, relation) if embeddings.asking else lookup(embeddings.entity, row)
        query = self.policy.read(torch.cat([entity, lookup(self.relations, relation + FIRST_RELATION), now], dim=1))
        memory = self.policy.remember(torch.cat([entity, self.relations[START].expand_as(entity), now], dim=1))
        return WalkStates(
            subject, time, time, time - int(not view.same_time), torch.full_like(time, NO_FACT), query, memory
        )

    def options(self, moves: Moves, embeddings: Embeddings, walks: WalkStates, *hidden: Tensor) -> Decision:
        """Eq. 1 and 3 for every walk. None may turn back along the fact it came by, which would explain nothing."""
        actions = moves.offered(
            walks.entity, walks.time, walks.horizon, *self.limits(walks.steps), walks.crossed, *hidden
        )
        met, edge = compact(actions.move, len(moves.source))
        source, target = (lookup(embeddings.row, lookup(end, met)) for end in (moves.source, moves.target))
        edges = embeddings.edge(source, lookup(moves.relation, met), target)
        times, time = self.embed_times(actions.time, walks.time[:, None], walks.asked[:, None])
        candidates = Candidates(embeddings.entity, lookup(target, edge), edges, edge, times, time, actions.allowed)
        rest = self.settings.patience * (walks.crossed != NO_FACT)
        return Decision(walks, actions, candidates, *self.policy(walks.query, walks.memory, candidates, rest))

    def advance(self, moves: Moves, hop: Decision, place: Tensor, last: bool) -> WalkStates:
        """Take the actions at places [n] of the flattened [S, K]."""
        parent, walks = place // hop.log_probability.shape[1], hop.walks
        move, time = hop.actions.move.take(place), hop.actions.time.take(place)
        entity = lookup(moves.target, move)
        asked, horizon = lookup(walks.asked, parent), lookup(walks.horizon, parent)
        if last:
            return walks._replace(entity=entity, time=time, asked=asked, horizon=horizon)
        memory = self.policy.remember(hop.candidates.chosen(place), walks.memory, parent)
        fact = lookup(moves.fact, move)
        crossed = torch.where(fact < 0, lookup(walks.crossed, parent), fact)
        return WalkStates(entity, time, asked, horizon, crossed, lookup(walks.query, parent), memory, walks.steps + 1)

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        settings, view = self.settings, lesson.view
        blocks = block_of(view, view.edges[lesson.targets, TIME], settings.window)
        groups = {int(block): lesson.targets[blocks == block] for block in np.unique(blocks)}
        contexts = {block: self.context(view, block) for block in groups}
        enough = settings.epochs * len(lesson.targets) // max(settings.min_updates, 1)
        size = min(settings.batch, max(enough, _MIN_BATCH))
        tries = min(settings.batch // size, _MOST_TRIES)  # a batch of few queries takes several walks for each
        rate = settings.learning_rate * (settings.later_rate if len(lesson.earlier_targets) else 1)
        optimiser = Adam(self.parameters(), rate)
        generator = torch.Generator(self.device).manual_seed(int(lesson.random.integers(2**62)))
        for epoch in range(settings.epochs):
            batches = [
                (block, part)
                for block, targets in groups.items()
                for part in np.array_split(lesson.random.permutation(targets), -(-len(targets) // size))
            ]
            totals = torch.zeros(3, device=self.device)
            for done, number in enumerate(lesson.random.permutation(len(batches))):
                block, targets = batches[number]
                remaining = 1 - (epoch + done / len(batches)) / settings.epochs
                loss, reward, hit = self.reinforce(lesson, contexts[block], targets.repeat(tries), generator)
                (loss * len(targets) / size).backward()
                nn.utils.clip_grad_norm_(self.parameters(), settings.clip)
                optimiser.step(min(1, 2 * remaining))
                totals += torch.stack([loss.detach(), reward.sum() / tries, hit.sum() / tries])
                lesson.on_progress((epoch + (done + 1) / len(batches)) / settings.epochs)
            loss_sum, mean_reward, hit_rate = (totals / len(lesson.targets)).tolist()
            self.check_finite(loss_sum)
            yield Epoch((epoch + 1) / settings.epochs, {"reward": mean_reward, "hit_rate": hit_rate})

    def reinforce(
        self, lesson: Lesson, context: Context, targets: Ints, generator: torch.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Eq. 4 and 5 on one sampled walk for each target. Returns the loss, and rewards and hits [B]."""
        view, settings = lesson.view, self.settings
        moves, hidden = view.derived(Moves, self.device), self.tensor(targets >> 1)
        embeddings = self.embed(view, context, hidden)
        walks = self.begin(view, embeddings, self.tensor(as_queries(view.edges[targets])))
        rows = torch.arange(len(targets), device=self.device)
        examples, learned = self.tensor(view.edges[targets]), torch.zeros((), device=self.device)
        taken, entropy, relations = [], [], []
        for step in range(settings.hops):
            hop = self.options(moves, embeddings, walks, hidden)
            probability = hop.log_probability.exp()
            place = rows * probability.shape[1] + draw_actions(probability.detach(), generator)
            taken.append(lookup(hop.log_probability.view(-1), place))
            entropy.append(-(probability * hop.log_probability).sum(dim=1) * settings.entropy_fade**step)
            if self.hindsight:
                arrives = lookup(moves.target, hop.actions.move) == examples[:, OBJECT, None]
                learned = learned + hindsight_objective(probability, arrives) * settings.entropy_fade**step
            relations.append(lookup(moves.relation, hop.actions.move.take(place)))
            walks = self.advance(moves, hop, place, last=step == settings.hops - 1)
        reward = self.reward(lesson, examples, walks, torch.stack(relations, dim=1))
        gain = reinforce_objective(torch.stack(taken, dim=1), reward, settings.discount)
        loss = -gain - self.hindsight * learned - settings.entropy * torch.stack(entropy).mean()
        return loss, reward, (walks.entity == examples[:, OBJECT]).float()

    def search(self, view: View, embeddings: Embeddings, queries: Ints) -> Iterator[tuple[Decision, Tensor, Tensor]]:
        """Beam search. Yields each hop, with the places and log probabilities [B, width] of what it kept."""
        moves, walks = view.derived(Moves, self.device), self.begin(view, embeddings, self.tensor(queries))
        so_far = torch.zeros(len(queries), 1, device=self.device)
        rows = torch.arange(len(queries), device=self.device)[:, None]
        for step in range(self.settings.hops):
            hop = self.options(moves, embeddings, walks)
            total = (hop.log_probability + so_far.view(-1, 1)).view(len(queries), -1)
            so_far, place = total.topk(min(self.settings.beam, total.shape[1]), sorted=False)
            place = place + rows * total.shape[1]
            yield hop, place, so_far
            if step < self.settings.hops - 1:
                walks = self.advance(moves, hop, place.view(-1), last=False)

    def score(self, view: View, queries: Ints) -> Scores:
        blocks = block_of(view, queries[:, -1], self.settings.window)
        size = max(_SEARCH_STATES * (1 if self.device.type == "cpu" else _GPU_FACTOR) // self.settings.beam, 1)
        moves, owners, ends = view.derived(Moves, self.device), [], []

        def beam_ends(embeddings: Embeddings, part: Ints) -> tuple[Tensor, Tensor]:
            *_, (hop, place, log_probability) = self.search(view, embeddings, queries[part])
            return lookup(moves.target, hop.actions.move.take(place)), log_probability.double().exp()

        for block in np.unique(blocks):
            embeddings, members = self.embed(view, self.context(view, block)), np.flatnonzero(blocks == block)
            parts = np.array_split(members, -(-len(members) // size))
            ends += (found := shared_out(partial(beam_ends, embeddings), parts, self.device))
            owners += [np.repeat(part, entity.shape[1]) for part, (entity, _) in zip(parts, found, strict=True)]
        entity, mass = (
            torch.cat([each.view(-1) for each in column]).cpu().numpy() for column in zip(*ends, strict=True)
        )
        return walk_scores(view, queries, np.concatenate(owners), entity, mass)

    def explain(self, view: View, query: Query, answers: list[int]) -> list[Path]:
        *_, beam = beams(view, view.derived(Moves, self.device), self._search_one(view, query))
        return walk_paths(view, query, answers, beam)

    def why_no_path(self, view: View, query: Query, entity: int) -> str:
        if entity == query.subject:
            return NO_RETURN
        settings, between = self.settings, edges_between(view, query, entity)
        kept = f"none of the walks that the search kept, {settings.beam} at most, ends there"
        if not len(between):
            return f"it is no neighbour, and {kept}"
        reach, most = self.limits(0)
        if between[0, TIME] < query.time - reach:
            times = f"{self.lookback} times " * (self.lookback > 1)
            return f"their facts are older than {times}the walker's window of {{window}}, and {kept}"
        offered = visible(view, query, view.by_source, query.subject, 0)[:most]
        if entity not in view.edges[offered, OBJECT]:
            return f"their facts are not among the {most} latest that the first step is offered, and {kept}"
        return f"a step to it was on offer, but {kept}"

    def search_steps(self, view: View, query: Query) -> list[list[SearchState]]:
        return beam_states(view, view.derived(Moves, self.device), self._search_one(view, query))

    def _search_one(self, view: View, query: Query) -> BeamTrace:
        block = int(block_of(view, np.array([query.time]), self.settings.window)[0])
        return list(self.search(view, self.embed(view, self.context(view, block)), np.array([query])))


def draw_actions(probability: Tensor, generator: torch.Generator) -> Tensor:
    """One column [S] for each row of probability [S, K], by the inverse of its distribution function."""
    cumulative = probability.cumsum(dim=1)
    draw = torch.rand(len(probability), 1, generator=generator, device=probability.device) * cumulative[:, -1:]
    return (cumulative < draw).sum(dim=1)


def reinforce_objective(log_probability: Tensor, reward: Tensor, discount: float) -> Tensor:
    """Eq. 5 for the steps taken [B, M] and rewards [B], with the batch's mean reward as the baseline.

    Dividing by the spread keeps rare rewards from being drowned by the entropy bonus.
    """
    steps_left = torch.arange(log_probability.shape[1] - 1, -1, -1, device=reward.device)
    standardised = (reward - reward.mean()) / (reward.std(correction=0) + _LEAST_SPREAD)
    advantage = standardised[:, None] * discount**steps_left
    return (advantage * log_probability).sum(dim=1).mean()


def hindsight_objective(probability: Tensor, arrives: Tensor) -> Tensor:
    """The log of the chance that a step ends at the answer, from its moves' probabilities and outcomes [B, K].

    Eq. 5 learns from the one move that was drawn, though the outcome of every move on offer is known.
    """
    return ((probability * arrives).sum(dim=1) + _UNREACHED).log().mean()
