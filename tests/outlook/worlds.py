"""Small logs whose chances are known."""

from functools import cache

import numpy as np

from core.data.dataset import assemble
from core.graph.clock import Clock
from core.tasks.outlook.fitting import fit
from tests.support import random_dataset


def log_of(facts, clock=None):
    """Entity i is named "e{i}", whatever id it gets."""
    facts = np.unique(np.array(facts), axis=0)
    names = [f"e{i}" for i in range(facts[:, [0, 2]].max() + 1)], [f"r{i}" for i in range(facts[:, 1].max() + 1)]
    return assemble("log", facts, *names, clock or Clock("step"), protocol="completion", window=4)


def poisson_log(rates, traffic, seed=0):
    """At step t, each fact occurs at its rate [entities, relations, entities] times traffic[t]."""
    return log_of(np.argwhere(np.random.default_rng(seed).poisson(rates[..., None] * traffic)))


@cache
def small_world():
    """Twenty entities in groups, three relations and thirty steps, with its outlook at three steps."""
    dataset = random_dataset(facts=500)
    return dataset, fit(dataset, 3)
