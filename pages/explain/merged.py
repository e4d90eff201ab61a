"""The paths as one network to explore."""

from core.report.history import visible_facts
from core.report.pictures.merged import prediction_network
from core.report.pictures.neighbours import Neighbours
from core.report.words import question

from ..shared.network import network
from .evidence import reading
from .scene import Scene


def network_view(scene: Scene) -> None:
    dataset, query = scene.dataset, scene.query
    reading(scene)
    seen = visible_facts(scene.source.predictor.seen_by(scene.prediction), query.time)
    network(
        prediction_network(dataset, scene.prediction, scene.focus),
        "merged paths",
        f"A network of the paths for: {question(dataset, query)}",
        scene.select,
        Neighbours.by_time(dataset, seen).expand,
        subject=f"{scene.source.run.folder} {query}",
        sight=f"{len(seen)} {scene.without} {scene.added}",
    )
