"""Each count, date, label and "no path" in the words, against brute force on the facts."""

import re

import numpy as np
import pytest

from core.data.dataset import assemble
from core.data.splits import TRAIN
from core.graph.clock import Clock
from core.graph.facts import Query
from core.models.registry import MODELS
from core.report.highlight import Highlight
from core.report.pictures.explanation import path_hops
from core.report.words import answer_words, path_words
from core.tasks.ranking.predictor import Predictor
from tests.support import train

WINDOW, QUERIES = 5, 100
QUICK = {"epochs": 1, "dimension": 8, "min_updates": 0, "min_queries": 0, "beam": 2, "actions": 4, "candidates": 8}
WITH_PATHS = [name for name, entry in MODELS.items() if entry.dated and entry.model.has_paths]
NAME = r"role\d \(group\d+\)"
FACT = rf"({NAME}) (r\d) ({NAME}) \(step (\d+)\)"


def world(protocol):
    """A few hubs, one pair with more facts than any model reads, a rare relation, and late arrivals."""
    random = np.random.default_rng(0)
    ends = (30 * random.random((700, 2)) ** 2).astype(int)
    facts = np.column_stack([ends[:, 0], random.integers(3, size=700), ends[:, 1], random.integers(120, size=700)])
    busy = [[0, relation, 1, time] for relation in range(2) for time in range(120)]
    facts = np.unique(np.concatenate([facts, busy, [[5, 3, 9, 2], [30, 0, 2, 100], [3, 1, 31, 110]]]), axis=0)
    names = [f"role{i % 3} (group{i // 3})" for i in range(32)], [f"r{i}" for i in range(4)]
    return assemble("claims", facts, *names, Clock("step"), protocol=protocol, window=WINDOW, cuts=[70])


def group(name):
    return name.partition(" ")[2]


class Sight:
    """What one query sees, as (subject, relation, object, time) by name, worked out from the protocol alone."""

    def __init__(self, dataset, query):
        everything = dataset.protocol == "forecast" or query.time > dataset.facts[:, 3].max()
        names, relations = dataset.entities, dataset.relations
        self.facts = [
            (names[subject], relations[relation], names[object_], time)
            for (subject, relation, object_, time), split in zip(dataset.facts.tolist(), dataset.split, strict=True)
            if time < query.time + (dataset.protocol == "completion") and (everything or split == TRAIN)
        ]
        self.subject, self.time = names[query.subject], query.time
        self.relation, self.backwards = relations[query.relation // 2], query.relation % 2

    def asked(self, answer):
        return (self.subject, self.relation, answer)[:: -1 if self.backwards else 1]

    def between(self, one, other):
        return [fact for fact in self.facts if {fact[0], fact[2]} == {one, other}]

    def named_in(self, words):
        named = [(*found[:3], int(found[3])) for found in re.findall(FACT, words)]
        assert set(named) <= set(self.facts)
        return named

    def deals_with_group_of(self, other):
        neighbours = {fact[2 - end] for fact in self.facts for end in (0, 2) if fact[end] == self.subject}
        return group(other) != group(self.subject) and group(other) in map(group, neighbours)

    def by_groups(self, answer, circle):
        """Each way in which a fact joins the two through a group, the subject's own or the `circle`."""

        def joins(one, other):
            if one == self.subject:
                return other != answer and group(other) == group(answer)
            return other == answer and group(one) in (group(self.subject), circle)

        return [fact for fact in self.facts for ends in (fact[:3:2], fact[2::-2]) if joins(*ends)]


def number(pattern, words, default=0):
    return int(found[1]) if (found := re.search(pattern, words)) else default


def check_path(sight, dataset, answer, place):
    path, name = answer.paths[place - 1], dataset.entities[answer.entity]
    words = path_words(dataset, path)
    named, hops = sight.named_in(words), path_hops(dataset, path.ends[0], answer, place, Highlight(answer))
    for one, other in re.findall(rf"({NAME}) (?:is in the same group as|and) ({NAME})(?:,| are in)", words):
        assert group(one) == group(other)
    for other in re.findall(rf"deals with the group of ({NAME})", words):
        assert sight.deals_with_group_of(other)
    here = sight.subject
    for hop in hops:
        if hop.label == "same group":
            assert group(here) == group(hop.to.name)
        elif hop.stroke == "loose":
            assert here == sight.subject and sight.deals_with_group_of(hop.to.name)
        else:
            fact = (here, hop.label, hop.to.name)[:: -1 if hop.backwards else 1]
            assert (*fact, number(r"step (\d+)", hop.caption)) in named
        here = hop.to.name
    assert here == name
    captions = " ".join(hop.caption for hop in hops)
    if path.kind == "link":
        times = [fact[3] for fact in sight.facts if fact[:3] == named[0][:3]]
        assert named[0][3] == max(times)
        assert number(r"and (\d+) (?:earlier )?time", words) == number(r"and (\d+) more", captions) == len(times) - 1
    if path.kind == "group":
        circles = {group(dataset.entities[edge.source]) for edge in path.edges} - {group(sight.subject)}
        assert len(circles) <= 1
        facts = sight.by_groups(name, min(circles, default=None))
        assert number(r"path's (\d+) facts", words, len(named)) == len(set(facts))
        assert number(r"1 of (\d+) group facts", captions, len(named)) == len(set(facts))
        assert not facts or named[0][3] == max(fact[3] for fact in facts)
    return path.kind


def check_no_path(sight, predictor, prediction, answer):
    dataset, model = predictor.dataset, predictor.model(1)
    name, words = dataset.entities[answer.entity], answer_words(dataset, answer)
    if "not known yet" in words:
        times = dataset.facts[(dataset.facts[:, [0, 2]] == answer.entity).any(axis=1), 3]
        assert sight.time < number(r"dated (\d+)", words) == times.min() and answer.probability == 0
        return "not known yet"
    between = sight.between(sight.subject, name)
    alike, latest = [fact for fact in between if fact[:3] == sight.asked(name)], max([-99, *(f[3] for f in between)])
    assert number(r"sees (\d+) fact", words) == len(between) == len(answer.between)
    assert number(r"(\d+) of the kind", words) == len(alike)
    newer = [fact for fact in sight.facts if sight.subject in fact[:3:2] and fact[3] >= latest]

    def on_offer():
        first_step = predictor.search_steps(prediction)[0][0].actions
        return any(action.edge and action.edge.target == answer.entity for action in first_step)

    def is_candidate():
        gather = model._gatherer(predictor.view(sight.time)).gather
        return answer.entity in gather(np.array([prediction.query]), np.array([-1])).candidate

    def attention():
        entity, mass = model.ends(predictor.view(sight.time), np.array([prediction.query]))
        return mass[entity == answer.entity].sum()

    back = getattr(model, "lookback", 1)  # how many times as far a first step sees
    reach = f"{back} times " * (back > 1) + f"the walker's window of {WINDOW} steps"
    claims = {
        "ends where it began": lambda: name == sight.subject,
        "no neighbour": lambda: not between,
        f"older than {reach}": lambda: between and latest < sight.time - back * WINDOW,
        f"not among the {4 * back} latest": lambda: between and len(newer) > 2 * back and not on_offer(),
        "next to none gets there": lambda: attention() < 1e-4,
        "was on offer": on_offer,
        "not among the candidates": lambda: not is_candidate(),
        "took up all the links": lambda: between and is_candidate(),
        "none of the links": lambda: not between and is_candidate(),
        "has not been one": lambda: not alike,
        "no rule for this relation": lambda: prediction.query.relation not in model.rules[:, 0],
        "none of the rules": lambda: prediction.query.relation in model.rules[:, 0],
    }
    (claim,) = (claim for claim in claims if claim in words)
    assert claims[claim](), words
    return claim


@pytest.mark.parametrize("protocol", ["completion", "forecast"])
@pytest.mark.parametrize("model", WITH_PATHS)
def test_the_words_agree_with_the_facts(model, protocol, tmp_path):
    settings = {key: value for key, value in QUICK.items() if key in MODELS[model].settings.model_fields}
    predictor = Predictor(train(dataset := world(protocol), model, tmp_path / "run", settings=settings))
    random, met = np.random.default_rng(1), set()
    for subject, relation, time in (random.random((QUERIES, 3)) ** [2, 1, 1] * [30, 8, 130]).astype(int).tolist():
        query = Query(subject, relation, time)
        sight = Sight(dataset, query)
        prediction = predictor.predict(query, 2, explain=[subject, 31, *random.integers(30, size=3).tolist()])
        for answer in prediction.answers:
            assert bool(answer.why_not) != bool(answer.paths)
            if answer.paths:
                assert number(r"from (\d+) path", answer_words(dataset, answer)) == len(answer.paths)
                met |= {check_path(sight, dataset, answer, place + 1) for place in range(len(answer.paths))}
            else:
                met.add(check_no_path(sight, predictor, prediction, answer))
    assert len(met) >= {"walker": 7, "l-titer": 6, "pathsum": 6, "l-tlogic": 4, "recurrency": 3}.get(model, 2), met
