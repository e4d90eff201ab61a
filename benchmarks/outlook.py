"""The outlook's published figures: `python -m benchmarks.outlook scores | lightgbm | envoy | cost --help`."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import typer

from core.data.catalogue import load_dataset
from core.data.dataset import Dataset
from core.graph.facts import OBJECT, RELATION, SUBJECT, TIME, Floats, Ints, Mask, Singles
from core.graph.names import Names
from core.models.rates.evidence import gather
from core.models.rates.history import CountedPast
from core.models.rates.recalibration import closed_windows, recalibrate
from core.tasks.outlook.fitted import Backtest, Fitted
from core.tasks.outlook.fitting import fit
from core.tasks.outlook.outlook import Outlook
from core.tasks.outlook.scores import ListScores, averaged, score
from core.tasks.outlook.timeline import Timeline
from core.tasks.outlook.windows import TooShort, backtest_origins

from .measuring import measured

app = typer.Typer(add_completion=False)
_LAGS = (1, 2, 3, 7, 14, 21, 28, 56)  # days
_GRID = [{"num_leaves": leaves, "min_data_in_leaf": least} for leaves in (7, 31, 63) for least in (100, 1000)]


def row(*names: object, scores: ListScores, pooled: float | None = None) -> None:
    figures = scores.average_precision, scores.precision_at_100, scores.brier_skill, scores.calibration_error
    shown = ("" if each is None else f"{each:.4f}" for each in (*figures, pooled or scores.pooled_calibration_error))
    print("|", " | ".join([*map(str, names), *shown]), "|", flush=True)


def error_by_chance(fitted: Fitted, backtest: Backtest) -> float:
    """The calibration error of these same statements if each came true with just the chance stated."""
    random = np.random.default_rng(0)
    stated = [fitted.issued[each.window.origin].ranking.probability for each in backtest.windows]
    return averaged([score(p, random.random(len(p)) < p, 1) for p in stated * 50]).calibration_error or 0.0


@app.command()
def scores(names: list[str], horizons: str = "1,7,30", seeds: int = 3) -> None:
    """Means over seeds of AP, precision at 100, Brier skill, and calibration error by window and pooled."""
    for dataset in map(load_dataset, names):
        for horizon in map(int, horizons.split(",")):
            fits = [fit(dataset, horizon, seed) for seed in range(seeds)]
            backtests = [each.backtest for each in fits if isinstance(each.backtest, Backtest)]
            pooled = fmean(each.scores.pooled_calibration_error or 0 for each in backtests)
            about = dataset.name, horizon, f"{len(backtests[0].windows)} windows"
            row(*about, "outlook", scores=averaged([each.scores for each in backtests]), pooled=pooled)
            row(*about, "decayed count", scores=backtests[0].baseline)
            row(*about, "never linked", scores=averaged([each.never_linked for each in backtests]))
            print(f"Calibration error by chance alone: {error_by_chance(fits[0], backtests[0]):.4f}")


class LagTable:
    """A row for each fact seen by an origin: its lagged counts, and every count that the rate model has of it."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.history = timeline, timeline.history(timeline.end)

    def at(self, origin: int, thinned: bool = False) -> tuple[Singles, Mask, Floats]:
        """Features, outcomes and weights. Thinning keeps a tenth of the stale facts that stayed away."""
        timeline, past = self.timeline, self.timeline.until(origin)[::-1]
        latest = past[np.unique(timeline.keys(past), return_index=True)[1]]
        came_true = timeline.among(latest, timeline.within(timeline.window(origin)))
        weight = np.where(thinned & ~came_true & (latest[:, TIME] < origin - 14), 10.0, 1.0)
        kept = np.random.default_rng(origin).random(len(weight)) < 1 / weight
        parts = np.array_split(latest[kept], len(latest) // 10_000 + 1)
        return np.vstack([self._features(self.history, part, origin) for part in parts]), came_true[kept], weight[kept]

    @staticmethod
    def _features(history: CountedPast, facts: Ints, origin: int) -> Singles:
        origins, relation = np.full(len(facts), origin), 2 * facts[:, RELATION]
        evidence = gather(history, facts[:, SUBJECT], facts[:, OBJECT], origins)
        own = evidence.links.features[evidence.links.relation == relation[evidence.links.pair]]
        pair = np.searchsorted(history.pairs, history.pair_key(facts[:, SUBJECT], facts[:, OBJECT]))
        counts = [np.subtract(*history.by_link.spans(pair, relation, origins - lag)) for lag in (0, *_LAGS)]
        return np.hstack([facts[:, [RELATION]], np.diff(counts, axis=0).T, own, evidence.pair], dtype=np.float32)


@app.command()
def lightgbm(names: list[str], horizon: int = 7) -> None:
    """Tuned on the four windows before the test period, then refitted and recalibrated at each origin."""
    for dataset in map(load_dataset, names):
        timeline = Timeline(dataset, horizon)
        origins, table = backtest_origins(dataset, timeline.times, horizon), LagTable(timeline)
        assert not isinstance(origins, TooShort)
        row(dataset.name, horizon, "LightGBM", scores=averaged(boosted(table, origins, horizon)))


def boosted(table: LagTable, origins: Sequence[int], horizon: int) -> list[ListScores]:
    library, timeline = import_module("lightgbm"), table.timeline
    fixed = {"objective": "binary", "learning_rate": 0.05, "feature_fraction": 0.3, "lambda_l2": 10, "verbose": -1}
    fixed |= {"max_bin": 63, "feature_pre_filter": False, "cat_smooth": 100}
    first = int(timeline.times[0])
    sampled = {each: table.at(each, thinned=True) for each in range(origins[-1] - horizon, first + horizon, -horizon)}

    def examples(after: int, closed_by: int, reference: Any = None) -> Any:
        chosen = [rows for origin, rows in sampled.items() if after <= origin <= closed_by - horizon]
        features, outcomes, weights = map(np.concatenate, zip(*chosen, strict=True))
        return library.Dataset(features, outcomes, weight=weights, categorical_feature=[0], reference=reference)

    cut = origins[0] - 4 * horizon
    train = examples(first, cut)
    tuning = {"valid_sets": [examples(cut, origins[0], train)]}
    trials = [
        (library.train(fixed | each, train, 600, callbacks=[library.early_stopping(20, verbose=False)], **tuning), each)
        for each in _GRID
    ]
    best, chosen = min(trials, key=lambda trial: trial[0].best_score["valid_0"]["binary_logloss"])
    print(f"Chosen: {chosen}, {best.best_iteration} trees")

    results = []
    for origin in origins:
        trees = library.train(fixed | chosen, examples(first, origin), best.best_iteration)
        closed = [(*sampled[each], weight) for each, weight in closed_windows(origin, first, horizon).items()]
        parts = [(-np.log1p(-trees.predict(rows)), came, weights * weight) for rows, came, weights, weight in closed]
        features, came_true, _ = table.at(origin)
        rate = -np.log1p(-trees.predict(features))
        order, recalibration = np.argsort(-rate), recalibrate(*map(np.concatenate, zip(*parts, strict=True)))
        happened = len(timeline.happened(timeline.window(origin)))
        results.append(score(recalibration.probability(rate[order]), came_true[order], happened))
    return results


@app.command()
def envoy(seeds: int = 3) -> None:
    """The chance of a treaty within a week, on the day of each envoy that falls on an origin. 0.9 is planted."""
    demo = load_dataset("demo")
    sends, signs = demo.relations.ids["sends an envoy to"], demo.relations.ids["signs a treaty with"]
    envoys = demo.facts[demo.facts[:, RELATION] == sends]
    for seed in range(seeds):
        fitted = fit(demo, 7, seed)
        stated = [
            Outlook(fitted, demo, day).likeliest(subject, signs, object_)[0].probability
            for subject, _, object_, day in envoys.tolist()
            if day in fitted.issued
        ]
        print(f"Seed {seed}: mean {fmean(stated):.3f} of", *(f"{each:.2f}" for each in sorted(stated)))


def multiplied(dataset: Dataset, copies: int) -> Dataset:
    """Worlds side by side, so that entities, pairs and facts all grow."""
    facts = dataset.facts.repeat(copies, axis=0)
    facts[:, [SUBJECT, OBJECT]] = facts[:, [SUBJECT, OBJECT]] * copies + np.arange(len(facts))[:, None] % copies
    names = Names(f"{name} {copy}" for name in dataset.entities for copy in range(copies))
    groups = tuple(f"{group} {copy}" for group in dataset.groups_at(0).group for copy in range(copies))
    ends, split = tuple(end * copies for end in dataset.ends), dataset.split.repeat(copies)
    return replace(dataset, facts=facts, entities=names, group_labels=groups, ends=ends, split=split)


@app.command()
def cost(name: str, copies: int = 1) -> None:
    """Seconds to fit and backtest a week's outlook, and then to answer from the saved file."""
    dataset = load_dataset(name) if copies == 1 else multiplied(load_dataset(name), copies)
    clocks = [(time.perf_counter(), time.process_time())]

    def lap(what: str) -> None:
        clocks.append((time.perf_counter(), time.process_time()))
        print("{}: {:.2f} s, {:.2f} CPU s".format(what, *np.subtract(clocks[-1], clocks[-2])), flush=True)

    with tempfile.TemporaryDirectory() as folder:
        with measured(with_this_process=True) as whole:
            fit(dataset, 7).save(path := Path(folder) / "outlook")
        lap(f"Fit and backtest {len(dataset.facts):,} facts")
        print(f"Peak: {whole.gigabytes:.2f} GB")
        listed = (outlook := Outlook(Fitted.load(path), dataset)).likeliest()
        lap(f"Load {path.stat().st_size / 1e6:.0f} MB and list")
    outlook.explain(listed)
    lap("Explain the list")
    outlook.likeliest(subject=listed[0].subject)
    lap("List for a subject")
    outlook.edited(without=outlook.timeline(listed[0].subject, listed[0].object)[-1:]).explain(listed[:1])
    lap("What-if on one fact")


if __name__ == "__main__":
    app()
