"""Learning the rates from a history, and reading them off."""

from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...graph.facts import RELATION, TIME, Floats, Ints, Mask, Singles
from ...storage import Arrays
from ..adam import Adam
from ..threads import ahead, shared_out, single_threaded
from .evidence import PairEvidence, gather
from .examples import Examples, draw, outcomes
from .history import CountedPast, among
from .network import RateNetwork
from .recalibration import Recalibration, closed_windows, recalibrate

_BATCH, _RATE, _WEIGHT_DECAY = 512, 0.02, 0.1
_SMALL_LOG = 25_000  # facts
_CATCH_UP_RATE, _CATCH_UP_STEPS = 0.1, 16  # a share of the rate, and the fewest steps
_MOST_ORIGINS = 160
_CALIBRATION_PAIRS = 12_000
_CELLS = 1 << 19  # pairs times relations in one array

Kind = Literal["link", "neighbour", "group"]


class Piece(NamedTuple):
    kind: Kind
    by: int  # a link's directed relation, or the common neighbour
    rate: float


class RateModel:
    def __init__(self, relations: int, seed: int, device: torch.device) -> None:
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            torch.default_generator.manual_seed(seed)
            self.network = RateNetwork(relations).to(device)
        self.seed, self.device = seed, device
        self._optimisers: list[Adam] = []
        self._facts_learned = 0

    def state(self) -> Arrays:
        return {name: value.cpu().numpy().copy() for name, value in self.network.state_dict().items()}

    def load_state(self, state: Arrays) -> None:
        self.network.load_state_dict({name: torch.from_numpy(value.copy()) for name, value in state.items()})

    def learn(self, history: CountedPast, tell: Callable[[float], None] = lambda _: None) -> None:
        """Maximise the likelihood of the windows that have closed. A later call catches up with the facts since."""
        facts, is_first = len(history.facts), not self._facts_learned
        steps, share, recency = _first_steps(facts), 1.0, 1.25
        batch = min(max(facts // 10, 16), _BATCH)  # or a small log would be learned by heart
        if not is_first:
            news = min(3 * (1 - self._facts_learned / facts), 0.5)
            steps, share, recency = max(int(steps * news), _CATCH_UP_STEPS), _CATCH_UP_RATE, 2.0
        self._facts_learned = facts

        random = np.random.default_rng([self.seed, facts])
        origins = _training_origins(history, min(steps, _MOST_ORIGINS), recency, random)
        drawn = draw(history, origins, steps * batch, random)
        examples = _emphasised(history, drawn)
        batches = [examples.take(slice(start, None, steps)) for start in range(min(steps, len(examples.weight)))]

        def prepare(some: Examples) -> tuple[PairEvidence, Ints, Floats]:
            return gather(history, *some.pairs), outcomes(history, some), some.weight

        with single_threaded():
            if is_first:
                self._begin(history, drawn.take(slice(8 * _BATCH)))
            weights = list(self.network.parameters())
            for step, (evidence, happened, weight) in enumerate(ahead(prepare, batches, 1)):
                rate = self.network(evidence).total()
                loss = _surprisal(rate, torch.as_tensor(happened, device=self.device))
                (loss @ torch.as_tensor(weight, dtype=loss.dtype, device=self.device)).backward()
                torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
                for optimiser in self._optimisers:
                    optimiser.step(share * min(20 * (step + 1) / steps, 1 - step / steps))
                tell((step + 1) / steps)

    def _begin(self, history: CountedPast, sample: Examples) -> None:
        happened = sample.weight[outcomes(history, sample) // history.relations].sum()
        self.network.adapt(gather(history, *sample.pairs), base_rate=max(happened / sample.weight.sum(), 1e-12))
        # In a small log, counts would tell each pair from all others, so the layers that read them are held back.
        smallness, network = min(_SMALL_LOG / len(history.facts), 20), self.network
        decays: list[tuple[list[Tensor], float]] = [
            ([network.of_entities.weight, network.of_pair.weight], smallness),
            ([network.of_link.weight, network.of_neighbour.weight], max(smallness - 3, _WEIGHT_DECAY)),
            ([network.for_link.weight], min(max(4 * (smallness - 1), _WEIGHT_DECAY), 30)),
        ]
        held = {id(weight) for weights, _ in decays for weight in weights}
        decays.append(([each for each in network.parameters() if id(each) not in held], _WEIGHT_DECAY))
        self._optimisers = [Adam(weights, _RATE, second_decay=0.99, weight_decay=each) for weights, each in decays]

    def recalibration(self, history: CountedPast) -> Recalibration:
        """For the window that opens now."""
        windows = closed_windows(history.now, int(history.facts[0, TIME]), history.timing.horizon)
        examples = draw(history, windows, _CALIBRATION_PAIRS, np.random.default_rng([self.seed, len(history.facts)]))

        def highest(rows: Ints) -> tuple[Floats, Mask, Floats]:
            """A few cells a pair: the rest would count for next to nothing."""
            batch = examples.take(rows)
            rate = self.rates(history, *batch.pairs).ravel()
            cut = max(len(rate) - 8 * len(batch.weight), 0)
            cells = np.flatnonzero((rate >= np.partition(rate, cut)[cut]) & (rate > 0))
            return (
                rate[cells].astype(np.float64),
                among(cells, outcomes(history, batch)),
                batch.weight[cells // history.relations],
            )

        parts = shared_out(highest, chunks(history, np.arange(len(examples.weight))), self.device)
        return recalibrate(*map(np.concatenate, zip(*parts, strict=True)))

    @torch.no_grad()
    def rates(self, history: CountedPast, subject: Ints, object_: Ints, origin: Ints) -> Singles:
        """[pairs, relations], before recalibration."""
        rates: Singles = self.network(gather(history, subject, object_, origin)).total().cpu().numpy()
        return rates

    def rates_of(self, history: CountedPast, triples: Ints) -> Singles:
        """Of triples [n, 3] in the window that opens now."""
        found = np.zeros(len(triples), dtype=np.float32)
        for rows in chunks(history, np.flatnonzero(triples[:, RELATION] < history.relations)):
            subject, relation, object_ = triples[rows].T
            rates = self.rates(history, subject, object_, np.full(len(subject), history.now))
            found[rows] = rates[np.arange(len(rates)), relation]
        return found

    @torch.no_grad()
    def pieces(self, history: CountedPast, triples: Ints) -> list[tuple[float, list[Piece]]]:
        """Those rates taken apart: for each triple, that of its background and those of its evidence."""
        backgrounds = np.zeros(len(triples))
        found: list[list[Piece]] = [[] for _ in triples]
        for rows in chunks(history, np.flatnonzero(triples[:, RELATION] < history.relations)):
            subject, relation, object_ = triples[rows].T
            evidence = gather(history, subject, object_, np.full(len(subject), history.now))
            asked = torch.as_tensor(relation, device=self.device)
            background, *rates = (each.tolist() for each in self.network(evidence).apart(asked))
            backgrounds[rows] = background
            kinds: list[tuple[Kind, Ints, Ints]] = [
                ("group", evidence.grouped, np.zeros_like(evidence.grouped)),
                ("neighbour", evidence.neighbours.pair, evidence.neighbours.through),
                ("link", evidence.links.pair, evidence.links.relation),
            ]
            for (kind, pairs, by), of_kind in zip(kinds, rates, strict=True):
                for row, each, rate in zip(rows[pairs].tolist(), by.tolist(), of_kind, strict=True):
                    found[row].append(Piece(kind, each, rate))
        return list(zip(backgrounds.tolist(), found, strict=True))


def chunks(history: CountedPast, pairs: Ints) -> list[Ints]:
    """As many at a time as keep an array of pairs by relations small."""
    size = min(max(_CELLS // history.relations, 16), 4096)
    return [pairs[start : start + size] for start in range(0, len(pairs), size)]


def _first_steps(facts: int) -> int:
    """In a small log a rule rests on few examples, and takes longer to stand out from the noise."""
    return int(max(9 * facts ** (1 / 3), min(facts / 10, 450 if facts < _SMALL_LOG else 350)))


def _surprisal(rate: Tensor, happened: Tensor) -> Tensor:
    """−log P(outcome) [pairs]: the rate of a fact that stayed away, and −log(1 − exp(−rate)) of one that happened."""
    hit = rate.view(-1)[happened] + 1e-12
    return rate.sum(dim=1).index_add(0, happened // rate.shape[1], -torch.log(-torch.expm1(-hit)) - hit)


def _emphasised(history: CountedPast, examples: Examples) -> Examples:
    """Pairs in close touch, which lead the lists, count for more. That goes by the past alone, so it biases no rate."""
    weight = examples.weight * np.sqrt(np.minimum(history.heat(*examples.pairs) + 0.02, 2))
    return examples._replace(weight=weight / np.median(weight) / _BATCH)


def _training_origins(history: CountedPast, count: int, recency: float, random: np.random.Generator) -> Counter[int]:
    """Whole steps before the last origin whose window has closed, and denser towards it."""
    last, step = history.now - history.timing.horizon, history.timing.step
    first = min(int(history.facts[len(history.facts) // 100, TIME]), last)  # a stray early date is no part of the span
    back = ((np.arange(count) + random.random(count)) / count) ** recency
    return Counter((last - (back * ((last - first) // step + 1)).astype(np.int64) * step).tolist())
