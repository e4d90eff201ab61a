"""The Python API: a DataFrame in; DataFrames, networkx graphs and plotly figures out."""

import gc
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

from .data.dataset import Dataset
from .data.importing.importer import import_data
from .data.importing.log import Source
from .data.importing.options import Options
from .data.library import open_dataset
from .data.splits import Protocol
from .jobs.orders import Order, prepare_update, update_outcome
from .jobs.worker import finish, undo
from .report.findings import found_table
from .report.forecasts import forecast_table
from .report.overview import describe
from .report.pictures.explanation import prediction_graph, timeline_chart
from .report.pictures.page import explanation_page
from .report.pictures.training import run_curve, run_matrix, run_transfer
from .report.rulebook import rules_table
from .report.tables import answers_table, facts_table, paths_table, with_terms
from .report.words import path_words
from .rules.listing import RuleOrder
from .runs.config import configure
from .runs.events import Event
from .runs.library import create_run, find_run
from .runs.run import Run
from .tasks.pairs.explorer import Explorer
from .tasks.ranking.prediction import NamedFact, Prediction
from .tasks.ranking.predictor import Predictor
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
    device: str = "auto",
    out: str | PathLike[str] | None = None,
    **options: Any,
) -> "Model":
    """Train and test in this process. The run is stored like any other, so the app and the CLI can open it."""
    if options and isinstance(data, Dataset):
        raise TypeError(f"{min(options)} is an option for reading a table, and this data set has been read already")
    dataset = data if isinstance(data, Dataset) else read(data, **options)
    request = configure(dataset, model, protocol=protocol, preset=preset, settings=settings, seed=seed, device=device)
    finish(run := create_run(*request, Path(out) if out else None), _warn_of_device)
    return Model(run)


def open_run(run: str | PathLike[str]) -> "Model":
    """A stored run, by name or by folder."""
    return Model(find_run(run))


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

    def graph(self) -> "nx.MultiDiGraph[str]":
        return prediction_graph(self.run.dataset, self.prediction)

    def timeline(self) -> go.Figure:
        return timeline_chart(self.run.dataset, self.prediction)

    def html(self) -> str:
        """A page that works offline."""
        return explanation_page(self.run, self.prediction)


class Model:
    """A trained run. Give `subject` to ask for the object, or `object` to ask for the subject."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._loaded: Predictor | None = None

    def __repr__(self) -> str:
        return f"<Model {self.run.name}: {self.run.config.model} on {self.run.config.data}>"

    def scores(self) -> dict[str, Any]:
        """The test figures, as `train --json` prints them."""
        return describe(self.run)

    def facts(self) -> pd.DataFrame:
        """Every fact that the run holds."""
        return facts_table(self.run.dataset, self.run.dataset.facts.tolist())

    def predict(
        self,
        subject: str | None = None,
        relation: str = "",
        time: object = None,
        *,
        object: str | None = None,
        top: int = 10,
    ) -> pd.DataFrame:
        """The likeliest answers. The default `time` is the step after the last fact."""
        return self.explain(subject, relation, time, object=object, top=top).answers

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
    ) -> Explanation:
        """The `top` answers and those to `include`. Facts in `without` and `added` make it a what-if."""
        query = self._predictor.query(relation, time, subject, object)
        return Explanation(self.run, self._predictor.ask(query, top, include, without, added))

    def forecast(self, queries: Table, top: int = 3, **options: Any) -> pd.DataFrame:
        """Answers to a table of queries, each with its top reason."""
        return forecast_table(self._predictor, queries, top, Options(**options))

    def paths(self, source: str, relation: str, target: str, top: int = 10) -> pd.DataFrame:
        """On a static graph: the paths by which the two are found to be linked, none using `relation` itself."""
        findings = self._explorer.explore(self._explorer.fact(source, relation, target), top=top)
        return found_table(self.run.dataset, findings.paths)

    def rules(self, head: str | None = None, order: RuleOrder = "rise") -> pd.DataFrame:
        """In order of "rise", "confidence" or "support"; with `head`, only those for that relation."""
        return rules_table(self.run.dataset, listed_rules(self.run, head=head, order=order))

    def update(self, data: Table, *, fill: bool = False, device: str | None = None, **options: Any) -> dict[str, Any]:
        """Score the model on new facts, then let it learn them. Returns what was new, and the score `before`."""
        if self.run.pending():
            self.resume(device=device)
        addition = prepare_update(self.run, data, Options(**options))
        _warn(addition.report["notes"])
        if len(addition.facts) or fill or self.run.status() != "finished":
            self._loaded = None  # its indexes are of the old facts, and as large as those that training builds
            gc.collect()
            finish(self.run, _warn_of_device, Order(addition, fill, device))
        return update_outcome(self.run, addition)

    def resume(self, *, fill: bool = False, device: str | None = None) -> None:
        """Finish what was interrupted. With `fill`, score the older cells that updates leave empty."""
        self._loaded = None
        finish(self.run, _warn_of_device, Order(fill=fill, device=device))

    def undo(self) -> dict[str, int]:
        """Take back the latest update, or discard a pending one. Returns the `facts` left, and those `removed`."""
        removed = undo(self.run)
        return {"facts": len(self.run.dataset.facts), "removed": len(removed.facts)}

    def curve_chart(self, figure: str = "valid_mrr") -> go.Figure:
        return run_curve(self.run, figure)

    def transfer_chart(self) -> go.Figure:
        """Test MRR, FWT and BWT by snapshot. `scores()["by_snapshot"]` holds the figures."""
        return run_transfer(self.run)

    def matrix_chart(self) -> go.Figure:
        return run_matrix(self.run)

    @cached_property
    def _explorer(self) -> Explorer:
        return Explorer(self.run)

    @property
    def _predictor(self) -> Predictor:
        if not self._loaded or self._loaded.dataset is not self.run.dataset:  # an update brings new facts
            self._loaded = Predictor(self.run)
        return self._loaded


def _warn_of_device(event: Event) -> None:
    if event["kind"] == "device" and event["note"]:
        _warn([event["note"]])


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)
