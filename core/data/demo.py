"""A small invented world whose rules are known: it teaches, and it gives tests a ground truth."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..graph.clock import Clock
from ..graph.facts import Fact
from .dataset import Dataset, assemble

CLOCK = Clock("day")
FIRST_DAY = CLOCK.parse("2030-01-01")
SNAPSHOTS, SNAPSHOT_DAYS, WINDOW = 6, 30, 7
LONGEST_DELAY = 3  # a planted head follows its body after 1 to this many days
CHANGE_DAY = FIRST_DAY + 3 * SNAPSHOT_DAYS

_FIRST_TOWNS, _LAST_TOWNS = 70, 160
_STEMS = "Alder Birch Cinder Dun Elm Fern Glen Hazel Ivy Juniper Kestrel Lark Moss Nettle Otter Pine"
_ENDINGS = "brook ford gate haven holm mere moor stead vale wick"
_NOISE = ("visits", "writes to")
_HABIT = "trades with"

Step = tuple[str, bool]  # a relation, and whether it is crossed backwards


@dataclass(frozen=True)
class PlantedRule:
    """After each occasion of the body (most recent step first), the head follows by chance."""

    head: str
    body: tuple[Step, ...]
    probability: float
    later_probability: float | None = None  # from CHANGE_DAY on

    def probability_at(self, time: int) -> float:
        changed = self.later_probability if time >= CHANGE_DAY else None
        return self.probability if changed is None else changed


PLANTED = (
    PlantedRule("signs a treaty with", (("sends an envoy to", False),), 0.9),
    PlantedRule("thanks", (("sends grain to", True),), 0.8),
    PlantedRule("closes its gates to", (("accuses", False),), 0.9, later_probability=0.2),
    PlantedRule("boycotts", (("vows to defend", False), ("raids", True)), 0.85),
    PlantedRule("pays a toll to", (("orders from", False), ("hires", False), ("ships through", False)), 0.8),
)


def demo_world(seed: int = 0) -> Dataset:
    """Towns that keep being founded, planted rules of one to three hops, trading habits, and noise."""
    random = np.random.default_rng(seed)
    towns = [stem + ending for stem, ending in product(_STEMS.split(), _ENDINGS.split())]
    random.shuffle(towns)
    relations = [name for rule in PLANTED for name in (rule.head, *(name for name, _ in rule.body))]
    relations += [*_NOISE, _HABIT]
    days = SNAPSHOTS * SNAPSHOT_DAYS

    def draw_towns(day: int, count: int) -> list[int]:
        founded = _FIRST_TOWNS + (_LAST_TOWNS - _FIRST_TOWNS) * day // days
        return [int(town) for town in random.choice(founded, count, replace=False)]

    facts: set[Fact] = set()
    for day in range(days):
        for rule in PLANTED:
            for _ in range(random.poisson(1 + len(rule.body) / 2)):
                chain, time = draw_towns(day, len(rule.body) + 1), FIRST_DAY + day
                for hop, (name, backwards) in enumerate(rule.body):
                    subject, object_ = chain[hop + backwards], chain[hop + 1 - backwards]
                    facts.add(Fact(subject, relations.index(name), object_, time))
                    time -= int(random.integers(0, 3))
        for _ in range(8 if day == 0 else random.poisson(0.8)):  # two towns trade every few days, for some weeks
            seller, buyer = draw_towns(day, 2)
            for later in np.cumsum(random.integers(1, 4, size=random.integers(8, 20))).tolist():
                facts.add(Fact(seller, relations.index(_HABIT), buyer, FIRST_DAY + day + later - 1))
        for _ in range(random.poisson(1.5)):
            subject, object_ = draw_towns(day, 2)
            facts.add(Fact(subject, relations.index(random.choice(_NOISE)), object_, FIRST_DAY + day))

    for rule in PLANTED:
        body = [(relations.index(name), backwards) for name, backwards in rule.body]
        for x, y, time in sorted(_occasions(facts, body)):
            if random.random() < rule.probability_at(time):
                delay = int(random.integers(1, LONGEST_DELAY + 1))
                facts.add(Fact(x, relations.index(rule.head), y, time + delay))

    kept = sorted(fact for fact in facts if FIRST_DAY <= fact.time < FIRST_DAY + days)
    cuts = range(FIRST_DAY + SNAPSHOT_DAYS, FIRST_DAY + days, SNAPSHOT_DAYS)
    rows = random.permutation(np.array(kept))
    return assemble("demo", rows, towns, relations, CLOCK, protocol="completion", window=WINDOW, cuts=cuts)


def _occasions(facts: set[Fact], body: list[tuple[int, bool]]) -> set[tuple[int, int, int]]:
    """Chains that arose by accident count too, or the planted probabilities would not be the true ones."""
    links: dict[tuple[int, bool], dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for subject, relation, object_, time in facts:
        links[relation, False][subject].append((object_, time))
        links[relation, True][object_].append((subject, time))
    chains = {(x, y, time, time) for x, targets in links[body[0]].items() for y, time in targets}
    for step in body[1:]:
        chains = {
            (x, y, latest, time)
            for x, middle, latest, previous in chains
            for y, time in links[step][middle]
            if 0 <= previous - time <= WINDOW
        }
    return {(x, y, latest) for x, y, latest, _ in chains}
