"""How are these two connected?"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from core.data.dataset import Dataset
from core.errors import ChronopathError
from core.graph.facts import Fact
from core.report import findings as static
from core.report.pictures.findings import found_picture, options_chart
from core.report.pictures.merged import found_network
from core.report.pictures.neighbours import Neighbours
from core.report.rule_sentences import record_words, rule_words
from core.report.tables import facts_table
from core.report.words import counted
from core.tasks.pairs.findings import Findings, FoundPath
from core.tasks.registry import task_of
from pages.rules.detail import open_rule_button, rule_code
from pages.shared import url
from pages.shared.components import chart, downloads, graph, search, table
from pages.shared.network import network
from pages.shared.opened import Opened
from pages.shared.runs import header, run_to_ask
from pages.shared.text import hint, say

OF_ONE_PAIR = ("path", "step")
AS_SCORE = {"support": "score"}  # files keep the key; on Rules, support is a count
MEASURES = (
    "Confidence is counted on all facts, held-out ones too. The score is what the rule alone gives a pair: "
    "how well it told true pairs from false ones in training."
)


def ask(**changes: str) -> None:
    url.change(**dict.fromkeys(OF_ONE_PAIR), **changes)


def ask_about(dataset: Dataset, fact: Fact) -> None:
    names = dataset.entities
    ask(source=names[fact.subject], relation=dataset.relations[fact.relation], target=names[fact.object])


def examples(source: Opened, relation: int) -> None:
    menu = st.popover("Examples", icon=":material/lightbulb:", key="pairs", on_change="rerun")
    if menu.open:
        facts = source.explorer.examples(relation)

        def choose(row: int) -> None:
            ask_about(source.dataset, facts[row])
            st.session_state["pairs"] = False

        with menu, st.container(width=560):
            hint("Facts of this relation that the run supports best.")
            table(facts_table(source.dataset, facts), "example pairs", range(len(facts)), choose)


def pair_bar(dataset: Dataset, tasks: Sequence[str]) -> None:
    first, verb, last = st.columns(3)
    with first:
        search("From", dataset.entities, url.text("source"), "source", lambda name: ask(source=name))
    with verb:
        url.choice(st.selectbox, "Relation", "relation", tasks, resets=OF_ONE_PAIR)
    with last:
        search("To", dataset.entities, url.text("target"), "target", lambda name: ask(target=name))


def select(pick: dict[str, int]) -> None:
    url.change(path=pick["path"], step=None)


def reading(source: Opened, findings: Findings, paths: Sequence[FoundPath]) -> None:
    """The selected path's rule, or else how the walks went."""
    dataset, number = source.dataset, url.number("path")
    if 0 < number <= len(paths):
        rule = paths[number - 1].rule
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            say(f"{rule_words(dataset, rule.head, rule.body)}. {record_words(dataset, rule, source.window)}", "note")
            open_rule_button(source, rule)
    else:
        walks = f"Of {counted(findings.walks, 'walk')}, {findings.arrivals} arrived"
        say(f"{walks}; none may use the relation in question.{' Click a path for its rule.' * bool(paths)}", "note")


def paths_view(source: Opened, findings: Findings) -> None:
    dataset, paths, number = source.dataset, static.paths_to_show(findings), url.number("path")
    reading(source, findings, paths)
    if paths:
        graph(found_picture(dataset, findings.fact, paths, number), "found", "The paths between the two", select)
        frame = static.found_table(dataset, paths)
        picks = [{"path": row + 1} for row in range(len(paths))]
        table(frame.rename(columns=AS_SCORE), "found rows", picks, select, [number - 1], height=380)
        hint(MEASURES)
        downloads("paths", lambda: frame)


def network_view(source: Opened, findings: Findings) -> None:
    dataset, fact, paths = source.dataset, findings.fact, static.paths_to_show(findings)
    reading(source, findings, paths)
    picture = found_network(dataset, fact, paths, url.number("path"))
    expand = Neighbours.by_time(dataset, source.explorer.walkable_facts(fact.relation)).expand
    network(picture, "merged", "A network of the paths between the two", select, expand, f"{source.run.folder} {fact}")


def rules_view(source: Opened, findings: Findings) -> None:
    if not (paths := static.supporting_rules(findings)):
        say("No learned rule supports this fact.")
        return
    frame = static.found_table(source.dataset, paths).drop(columns="walks")
    frame.insert(0, "rule", [rule_words(source.dataset, path.rule.head, path.rule.body) for path in paths])
    codes = [rule_code(path.rule.head, path.rule.body) for path in paths]
    if code := table(frame.rename(columns=AS_SCORE), "supporting", codes):
        url.go("rules", run=source.run.name, rule=code)
    hint(f"{MEASURES} Click a rule to open it.")
    downloads("supporting-rules", lambda: frame)


def choices_view(source: Opened, findings: Findings) -> None:
    dataset = source.dataset
    walks = {number: path.steps for number, path in enumerate(static.paths_to_show(findings), 1) if path.steps}
    names = {
        number: f"Path {number}: {counted(len(static.path_steps(steps)), 'hop')} in {counted(len(steps), 'step')}"
        for number, steps in walks.items()
    }
    if findings.failed_walk:
        walks[0], names[0] = findings.failed_walk, "A walk that did not arrive"
    if not walks:
        say("This model makes no choices to step through.")
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        look: dict[str, Any] = {"format_func": names.get, "label_visibility": "collapsed", "width": 250}
        steps = walks[url.choice(st.selectbox, "Walk", "path", list(walks), resets=["step"], **look)]
        number, stretches = min(max(url.number("step"), 1), len(steps)), static.stretches(steps)
        for label, to in (("Previous step", number - 1), ("Next step", number + 1)):
            st.button(label, disabled=not 1 <= to <= len(steps), on_click=url.change, kwargs={"step": to})
        step, stretch = steps[number - 1], next(each for each in stretches if number - 1 in each)
        part = f"hop {stretches[stretch]}" if stretches[stretch] else "a detour"
        say(f"Step {number} of {len(steps)}, {part}. {static.step_words(dataset, step)}", "note")
    left, right = st.columns(2, gap="medium")
    with left:
        firsts, lit = [each.start + 1 for each in stretches], [list(stretches).index(stretch)]
        table(static.walk_table(dataset, steps), "steps", firsts, lambda to: url.change(step=to), lit, height=380)
        hint("A path is its walk without the detours: steps that bring it back to where it was.")
    with right:
        if findings.value_name:
            chart(options_chart(dataset, step, findings.value_name), "values", str(step))
            hint("The agent draws its move, favouring high values, so it does not always take the best.")
        frame = static.options_table(dataset, step, findings.value_name)
        table(frame, "options", lit=frame.index[frame["chosen"]].tolist())
        downloads("choices", lambda: frame)


row = header("How are these two connected?")
purpose = "On a graph without dates, agents look for paths between two entities, as evidence for a fact about them."
source = run_to_ask(row, purpose, "paths")
if not task_of(source.run).is_ready():
    raise ChronopathError(f"Run {source.run.name} has not finished a task yet. Wait for it, or resume it.")
with st.spinner("Loading the model"):
    tasks = {source.dataset.relations[task]: task for task in source.explorer.tasks()}
    relation = url.text("relation") or next(iter(tasks))
    if relation in tasks and not (url.text("source") or url.text("target")):
        ask_about(source.dataset, source.explorer.examples(tasks[relation], 1)[0])
with row:
    examples(source, tasks.get(relation, next(iter(tasks.values()))))
pair_bar(source.dataset, list(dict.fromkeys([*tasks, relation])))
findings = source.explore(source.explorer.fact(url.text("source"), relation, url.text("target")))
say(static.verdict(source.dataset, findings), "reading")
with st.container():
    if parts := static.parts_words(source.dataset, findings):
        for column, (part, reason) in zip(st.columns(2, gap="medium"), parts.items(), strict=True):
            with column.container(gap=None):
                say(part, "title")
                hint(reason)
    for note in findings.notes:
        say(note, "note")
if findings.walks:
    views = {"Paths found": paths_view, "Network": network_view}
    views |= {"Supporting rules": rules_view, "The agent's choices": choices_view}
    url.tabs({name: partial(view, source, findings) for name, view in views.items()})
