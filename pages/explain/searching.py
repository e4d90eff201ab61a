"""A walker's search, hop by hop."""

import streamlit as st

from core.models.answers import SearchState
from core.report.pictures.explanation import moves_picture
from core.report.tables import actions_table, beam_table
from core.report.words import counted, percent
from core.tasks.ranking.prediction import Reason

from ..shared import url
from ..shared.components import downloads, graph, table
from ..shared.text import hint, say
from .scene import Scene


def search_view(scene: Scene) -> None:
    """It follows the selected path until the reader takes another turning."""
    source, dataset, path = scene.source, scene.dataset, scene.focus.path
    beams = source.predictor.search_steps(scene.prediction)
    if not beams:
        say(f"{source.run.config.model} does not search, so it has no hops to step through. A walker run does.")
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        hop = url.choice(
            st.segmented_control,
            "Hop",
            "hop",
            range(1, len(beams) + 1),
            resets=["state"],
            format_func="Hop {}".format,
            required=True,
            label_visibility="collapsed",
        )
        beam = beams[hop - 1]
        place = url.number("state") - 1 if 0 < url.number("state") <= len(beam) else _on_path(beam, path)
        state = beam[place]
        kept, name = sum(action.kept for action in state.actions), dataset.entities[state.entity]
        moves = counted(len(state.actions), "move")
        say(f"Standing at {name} with {percent(state.probability)}, it had {moves}; the beam kept {kept}.", "reading")

    def follow(pick: dict[str, int]) -> None:
        walked = (*state.walked, state.actions[pick["move"] - 1].edge)
        for number, later in enumerate(beams[hop] if hop < len(beams) else (), 1):
            if later.walked == walked:
                url.change(hop=hop + 1, state=number)

    graph(moves_picture(dataset, state), "search", f"The likeliest moves from {name}", follow)
    hint(
        "Click a kept move to follow it. Displacement is how far back in time a move goes. "
        "λ is how much it was judged by where it leads rather than by its edge. "
        "These probabilities are of the walker's own moves; they do not say how often an answer is right."
    )
    actions = actions_table(dataset, state)
    lit = [row for row, action in enumerate(state.actions) if path and action.edge in path.edges]
    table(actions, "actions", [{"move": row + 1} for row in range(len(actions))], follow, lit, height=300)
    downloads("moves", lambda: actions)
    say(f"The beam before hop {hop}: {counted(len(beam), 'walk')}", "title")
    numbers = range(1, len(beam) + 1)
    table(beam_table(dataset, beam), "beam", numbers, lambda number: url.change(state=number), [place], height=300)


def _on_path(beam: list[SearchState], path: Reason | None) -> int:
    """The likeliest state that has come along the path, or else the first."""
    for place, state in enumerate(beam):
        crossed = tuple(edge for edge in state.walked if edge)
        if path and crossed == tuple(path.edges[: len(state.walked)]):
            return place
    return 0
