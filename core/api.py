"""The Python API: a DataFrame in; DataFrames, networkx graphs and plotly figures out."""

import gc
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd
import plotly.graph_objects as go

from .data.dataset import Dataset, NamedFact
from .data.importing.importer import import_data
from .data.importing.log import Source
from .data.importing.options import Options
from .data.library import open_dataset
from .data.reading import UpdateReport
from .data.splits import Protocol
from .errors import ChronopathError
from .jobs.orders import Order, prepare_update, update_outcome
from .jobs.outlook import fitted_outlook
from .jobs.request import configure
from .jobs.worker import finish, undo
from .report.findings import found_table
from .report.forecasts import forecast_table
from .report.missing import missing_table, trial_json
from .report.outlook import (
    backtest_json,
    follow_up_json,
    forecasts_table,
    grounds_json,
    require_backtest,
    require_forecast,
    terms_json,
)
from .report.outlook_words import asked_words
from .report.pictures.explanation import prediction_graph, timeline_chart
from .report.pictures.outlook import calibration_chart
from .report.pictures.outlook_page import outlook_page
from .report.pictures.page import explanation_page
from .report.pictures.training import curve_chart, matrix_chart, run_transfer
from .report.rulebook import rules_table
from .report.tables import answers_table, facts_table, paths_table, with_terms
from .report.words import path_words
from .rules.listing import RuleOrder
from .runs.events import Event
from .runs.library import create_run, find_run
from .runs.run import Run
from .storage import JsonObject
from .tasks.outlook.asking import ask, closed_outlook, open_outlook
from .tasks.outlook.fitted import Fitted
from .tasks.outlook.forecasts import Grounds
from .tasks.outlook.outlook import Outlook
from .tasks.outlook.stored import last_outlook
from .tasks.pairs.explorer import Explorer
from .tasks.ranking.missing import Missing
from .tasks.ranking.prediction import Prediction
from .tasks.ranking.predictor import Predictor
from .tasks.ranking.results import RankingResults
from .tasks.ranking.tables import curves_table
from .tasks.registry import describe
from .tasks.rules import listed_rules

Table = Source


def read(data: Table, *, name: str | None = None, **options: Any) -> Dataset:
    """A DataFrame, a networkx graph, a file, a folder or a data set's name. The options are the fields of `Options`."""
    if isinstance(data, str | PathLike):
        dataset = open_dataset(data if isinstance(data, str) else Path(data), Options(**options))
    else:
        dataset = import_data(data, Options(**options), name)
    _warn([*dataset.origin.get("notes", ()), *dataset.origin.get("warnings", ())])
    return dataset


def train(
    data: Table | Dataset,
    model: str | None = None,
    *,
    protocol: Protocol | None = None,
    preset: str = "default",
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    split_seed: int = 0,
    device: str = "auto",
    out: str | PathLike[str] | None = None,
    **options: Any,
) -> "Model":
    """Train and test in this process. The run is stored like any other, so the app and the CLI can open it."""
    if options and isinstance(data, Dataset):
        raise TypeError(f"{min(options)} is an option for reading a table, and this data set has been read already")
    dataset = data if isinstance(data, Dataset) else read(data, **options)
    try:
        request = configure(
            dataset,
            model,
            protocol=protocol,
            preset=preset,
            settings=settings,
            seed=seed,
            split_seed=split_seed,
            device=device,
        )
    except ChronopathError as error:
        raise ChronopathError(re.sub(r"--model ([\w-]+)", r'model="\1"', str(error))) from None
    finish(run := create_run(*request, Path(out) if out else None), _warn_of_device)
    return open_run(run.folder)


def open_run(run: str | PathLike[str]) -> "Model":
    """A stored run, by name or by folder."""
    found = find_run(run)
    return {"ranking": RankingModel, "pairs": PathModel}[found.config.entry.task](found)


@dataclass(frozen=True)
class Explanation:
    """The answers to one query, and the evidence for each."""

    run: Run
    prediction: Prediction

    @property
    def answers(self) -> pd.DataFrame:
        """rank, answer, probability, background, paths, recorded, and the top `reason` in words."""
        dataset = self.run.dataset
        reasons = [path_words(dataset, each.paths[0]) if each.paths else None for each in self.prediction.answers]
        table = answers_table(dataset, self.prediction).assign(reason=pd.Series(reasons, dtype=object))
        return with_terms(table, self.prediction)

    @property
    def paths(self) -> pd.DataFrame:
        """answer, path, probability, rule, confidence."""
        return with_terms(paths_table(self.run.dataset, self.prediction.answers), self.prediction)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.prediction.notes

    @property
    def in_graph(self) -> list[str]:
        """Without dates: the answers that the graph already has, which are not predicted."""
        return [self.run.dataset.entities[entity] for entity in self.prediction.in_graph]

    def graph(self) -> "nx.MultiDiGraph[str]":
        return prediction_graph(self.run.dataset, self.prediction)

    def timeline(self) -> go.Figure:
        return timeline_chart(self.run.dataset, self.prediction)

    def html(self) -> str:
        """A page that works offline."""
        return explanation_page(self.run, self.prediction)


class Model:
    """A trained run. It has the further methods of its kind: a `RankingModel` or a `PathModel`."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def __repr__(self) -> str:
        return f"<Model {self.run.name}: {self.run.config.model} on {self.run.config.data}>"

    def __getattr__(self, name: str) -> Any:
        offered = ", ".join(each for each in dir(type(self)) if not each.startswith("_"))
        wants_a_finder = name == "paths" and not self.run.config.entry.dated
        advice = ' For paths, train a path finder: model="tmapath".' * wants_a_finder
        raise _UnsuitedError(f"A run of this kind has no {name!r}. It has: {offered}.{advice}")

    def scores(self) -> JsonObject:
        """The test figures, as `train --json` prints them."""
        return describe(self.run).to_json()

    def facts(self) -> pd.DataFrame:
        """Every fact that the run holds."""
        return facts_table(self.run.dataset, self.run.dataset.facts.tolist())

    def rules(self, head: str | None = None, order: RuleOrder = "rise", *, snapshot: int | None = None) -> pd.DataFrame:
        """In order of "rise", "confidence" or "support"; with `head`, only those for that relation."""
        return rules_table(self.run.dataset, listed_rules(self.run, _from_one(snapshot), head, order))

    def resume(self, *, fill: bool = False, device: str | None = None) -> None:
        """Finish what was interrupted. With `fill`, score the older cells that updates leave empty."""
        vars(self).pop("_loaded", None)
        finish(self.run, _warn_of_device, Order(fill=fill, device=device))


class PathModel(Model):
    """A path finder's run, on a graph without dates."""

    def paths(
        self, source: str, relation: str, target: str, top: int = 10, *, walks: int = 50, seed: int = 0
    ) -> pd.DataFrame:
        """The paths by which the two are found to be linked, none using `relation` itself."""
        findings = self._explorer.explore(self._explorer.fact(source, relation, target), walks, top, seed)
        return found_table(self.run.dataset, findings.paths)

    @cached_property
    def _explorer(self) -> Explorer:
        return Explorer(self.run)


class RankingModel(Model):
    """Give `subject` to ask for the object, or `object` to ask for the subject. `snapshot` counts from 1."""

    _loaded: Predictor | None = None
    _missing: Missing | None = None

    def predict(
        self,
        subject: str | None = None,
        relation: str = "",
        time: object = None,
        *,
        object: str | None = None,
        top: int = 10,
        snapshot: int | None = None,
    ) -> pd.DataFrame:
        """The likeliest answers. The default `time` is the step after the last fact; without dates, give none."""
        return self.explain(subject, relation, time, object=object, top=top, snapshot=snapshot).answers

    def explain(
        self,
        subject: str | None = None,
        relation: str = "",
        time: object = None,
        *,
        object: str | None = None,
        top: int = 3,
        include: Sequence[str] = (),
        without: Sequence[NamedFact] = (),
        added: Sequence[NamedFact] = (),
        snapshot: int | None = None,
    ) -> Explanation:
        """The `top` answers and those to `include`. Facts in `without` and `added` make it a what-if."""
        query = self._predictor.query(relation, time, subject, object)
        return Explanation(self.run, self._predictor.ask(query, top, include, without, added, _from_one(snapshot)))

    def forecast(self, queries: Table, top: int = 3, *, snapshot: int | None = None, **options: Any) -> pd.DataFrame:
        """Answers to a table of queries, each with its top reason."""
        return forecast_table(self._predictor, queries, top, Options(**options), _from_one(snapshot))

    def missing(self, entity: str | None = None, relation: str | None = None, top: int = 20) -> pd.DataFrame:
        """The likeliest facts that a graph without dates lacks, with reasons. `attrs["record"]` says how such fared."""
        if not self._missing or self._missing.predictor is not self._predictor:
            self._missing = Missing(self._predictor)
        table = missing_table(self.run.dataset, self._missing.suggest(top, entity, relation))
        table.attrs["record"] = trial_json(self._missing.trial)
        return table

    def update(self, data: Table, *, fill: bool = False, device: str | None = None, **options: Any) -> UpdateReport:
        """Score the model on new facts, then let it learn them. Returns what was new, and the score `before`."""
        if self.run.pending():
            self.resume(device=device)
        addition = prepare_update(self.run, data, Options(**options))
        _warn(addition.report["notes"])
        if len(addition.facts) or fill or self.run.status() != "finished":
            self._loaded = self._missing = None  # their indexes are of the old facts, and as large as training's
            gc.collect()
            finish(self.run, _warn_of_device, Order(addition, fill, device))
        return update_outcome(self.run, addition)

    def undo(self) -> dict[str, int]:
        """Take back the latest update, or discard a pending one. Returns the `facts` left, and those `removed`."""
        removed = undo(self.run)
        return {"facts": len(self.run.dataset.facts), "removed": len(removed.facts)}

    def outlook(
        self,
        horizon: str | int | None = None,
        *,
        subject: str | None = None,
        relation: str | None = None,
        object: str | None = None,
        top: int = 20,
        new: bool = False,
        origin: object = None,
        without: Sequence[NamedFact] = (),
        added: Sequence[NamedFact] = (),
    ) -> pd.DataFrame:
        """The facts likeliest to occur within `horizon`, such as "7d". `attrs` holds the window and the record."""
        fitted, dataset = self._fitted(horizon), self.run.dataset
        opened = open_outlook(require_forecast(fitted, dataset), dataset, origin, without, added)
        return self._listing(fitted, opened, ask(opened, dataset, subject, relation, object, top, new))

    def outlook_page(
        self,
        horizon: str | int | None = None,
        *,
        subject: str | None = None,
        relation: str | None = None,
        object: str | None = None,
        top: int = 20,
        new: bool = False,
        origin: object = None,
        without: Sequence[NamedFact] = (),
        added: Sequence[NamedFact] = (),
    ) -> str:
        """That list, its reasons and its track record, as HTML that works offline."""
        fitted, dataset = self._fitted(horizon), self.run.dataset
        opened = open_outlook(require_forecast(fitted, dataset), dataset, origin, without, added)
        listed = ask(opened, dataset, subject, relation, object, top, new)
        return outlook_page(
            dataset, fitted, opened, listed, asked_words(subject, relation, object, new, without, added)
        )

    def backtest(self, horizon: str | int | None = None) -> JsonObject:
        """The outlook's scores on past windows, as `backtest --json` prints them."""
        return backtest_json(self.run.dataset, require_backtest(self._fitted(horizon), self.run.dataset))

    def surprises(self, horizon: str | int | None = None, *, top: int = 20, origin: object = None) -> pd.DataFrame:
        """Of the latest closed window: `top` unlikely facts that happened, then `top` likely ones that did not."""
        fitted, dataset = self._fitted(horizon), self.run.dataset
        opened = closed_outlook(fitted, require_backtest(fitted, dataset), dataset, origin)
        surprising, fared = opened.surprises(top), last_outlook(self.run, fitted.horizon)
        table = self._listing(fitted, opened, opened.explain(surprising.facts + surprising.absences))
        table.attrs |= {
            "unforeseeable": surprising.unforeseeable,
            "last_outlook": fared and follow_up_json(dataset, fared),
        }
        return table

    def calibration_chart(self, horizon: str | int | None = None) -> go.Figure:
        """The chances that the outlook gave in past windows, against the share of those facts that happened."""
        return calibration_chart(require_backtest(self._fitted(horizon), self.run.dataset).scores.calibration)

    def curve_chart(self, figure: str = "valid_mrr") -> go.Figure:
        """Validation MRR, or one of the model's own figures, such as `reward` or `loss`."""
        run = self.run
        return curve_chart(curves_table(run.events()), figure, run.dataset.snapshots, run.config.protocol)

    def transfer_chart(self) -> go.Figure:
        """Test MRR, FWT and BWT by snapshot. `scores()["by_snapshot"]` holds the figures."""
        return run_transfer(RankingResults(self.run))

    def matrix_chart(self) -> go.Figure:
        return matrix_chart(RankingResults(self.run).matrix_so_far(), self.run.config.protocol)

    def _fitted(self, horizon: str | int | None) -> Fitted:
        return fitted_outlook(self.run, horizon, lambda run, order: finish(run, _warn_of_device, order))

    def _listing(self, fitted: Fitted, opened: Outlook, listed: Sequence[Grounds]) -> pd.DataFrame:
        dataset = self.run.dataset
        reasons = pd.DataFrame([grounds_json(dataset, each) for each in listed], columns=["background", "evidence"])
        table = forecasts_table(dataset, listed, opened).join(reasons)
        table.attrs |= terms_json(fitted, dataset, opened.window)
        _warn([] if fitted.checked else [table.attrs["record"]])
        return table

    @property
    def _predictor(self) -> Predictor:
        if not self._loaded or self._loaded.dataset is not self.run.dataset:  # an update brings new facts
            self._loaded = Predictor(self.run)
        return self._loaded


class _UnsuitedError(ChronopathError, AttributeError):
    """A method of another kind of run."""


def _from_one(snapshot: int | None) -> int | None:
    return None if snapshot is None else snapshot - 1


def _warn_of_device(event: Event) -> None:
    if event["kind"] == "device" and event["note"]:
        _warn([event["note"]])


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)
