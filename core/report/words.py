"""Facts, queries, paths and rules in plain words. An inverse edge always reads as the fact that it is."""

from collections.abc import Sequence

from ..data.dataset import Dataset
from ..graph.facts import Edge, Fact, Query
from ..tasks.ranking.prediction import Answer, Prediction, Reason

_NAMED = 5
_TERMS = {
    "mrr": "MRR",
    "valid_mrr": "validation MRR",
    "fwt": "FWT",
    "bwt": "BWT",
    "hits1": "Hits@1",
    "hits3": "Hits@3",
    "hits10": "Hits@10",
    "fact_map": "fact MAP",
    "fact_map_paths": "MAP by paths",
    "fact_map_tail": "MAP by tail",
    "fact_map_both": "MAP by both",
    "training_success": "success on training pairs",
    "link_mrr": "link MRR",
    "link_hits10": "link Hits@10",
    "brier_skill": "Brier skill",
}


def term(key: str) -> str:
    """A setting's or a figure's key as a heading."""
    words = _TERMS.get(key, key.replace("_", " "))
    return words[:1].upper() + words[1:] if words[:1].isascii() else words


def percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 0.9995 else f"{share:.0%}"


def chance_words(probability: float) -> str:
    """Nothing that has yet to happen is certain, and odds tell small chances apart."""
    if probability < 1e-9:
        return "<1 in a billion"
    if probability < 0.001:
        odds = float(f"{1 / probability:.2g}")
        return f"1 in {odds:,.0f}" if odds < 1e6 else f"1 in {odds / 1e6:,g} million"
    return ">99%" if probability > 0.99 else percent(probability)


def rank_words(rank: float) -> str:
    """Ties share their mean rank, so it may end in a half."""
    return f"{rank:,.1f}".removesuffix(".0")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clause(subject: str, relation: str, object_: str) -> str:
    """A relation that is a title, such as "Make a visit" or "film: genre", is quoted to set it apart from the names."""
    is_verb = relation[:1].islower() and ": " not in relation
    return f"{subject} {relation if is_verb else f'“{relation}”'} {object_}"


def directed(dataset: Dataset, source: str, relation: int, target: str) -> str:
    subject, object_ = (target, source) if relation % 2 else (source, target)
    return clause(subject, dataset.relations[relation // 2], object_)


def when(dataset: Dataset, time: int) -> str:
    """Empty in a static graph."""
    if not dataset.clock:
        return ""
    return f"{'step ' * (dataset.clock.unit == 'step')}{dataset.clock.label(time)}"


def fact_words(dataset: Dataset, fact: Fact) -> str:
    words = clause(dataset.entities[fact.subject], dataset.relations[fact.relation], dataset.entities[fact.object])
    return f"{words} ({when(dataset, fact.time)})" if dataset.clock else words


def question(dataset: Dataset, query: Query) -> str:
    given, blank = dataset.entities[query.subject], "Who" if query.relation % 2 else "whom"
    if not dataset.clock:
        return f"{directed(dataset, given, query.relation, '…')}?"
    return f"{directed(dataset, given, query.relation, blank)}? ({when(dataset, query.time)})"


def chain_words(dataset: Dataset, edges: Sequence[Edge]) -> str:
    return "; ".join(fact_words(dataset, edge.fact) for edge in edges)


def path_words(dataset: Dataset, path: Reason) -> str:
    if path.kind == "chain":
        return chain_words(dataset, path.edges)
    if path.kind == "group":
        return _group_words(dataset, path)
    if path.alike:
        return _look_alike_words(dataset, path)
    latest, more = fact_words(dataset, path.edges[0].fact), len(path.edges) - 1
    if more and dataset.protocol == "completion":  # the data may hold others, which are held out
        return f"{latest}, and {counted(more, 'earlier time')} that the query sees"
    return latest + f", and {counted(more, 'time')} before" * bool(more)


def _look_alike_words(dataset: Dataset, path: Reason) -> str:
    names, (subject, answer), count = dataset.entities, path.ends, len(path.alike)
    trait, asked = fact_words(dataset, path.edges[0].fact), f"for “{dataset.relations[path.edges[2].relation // 2]}”"
    some = f"{count:,} ({'such as ' * (count > 1)}{names[path.alike[0]]})"
    if path.kind == "like_subject":
        others = f"{counted(path.among, 'other')} like {names[subject]} in this, with an answer {asked}"
        return f"{trait}. Of the {others}, {some} {'have' if count > 1 else 'has'} the answer {names[answer]}"
    known = f"{counted(path.among, 'answer')} that {names[subject]} has {asked}"
    return f"{trait}. Of the {known}, {some} {'are' if count > 1 else 'is'} like {names[answer]} in this"


def _group_words(dataset: Dataset, path: Reason) -> str:
    names, (subject, answer) = dataset.entities, path.ends
    if not path.edges:
        return f"{names[subject]} and {names[answer]} are in the same group"
    edge = path.edges[0]
    if edge.source == subject:
        tie = f"{names[edge.target]} is in the same group as {names[answer]}"
    elif edge.source in path.kin:
        tie = f"{names[edge.source]} is in the same group as {names[subject]}"
    else:
        tie = f"{names[subject]} deals with the group of {names[edge.source]}"
    more = f", the latest of this path's {len(path.edges):,} facts, of any relation or group member"
    return f"{tie}, and {fact_words(dataset, edge.fact)}" + more * (len(path.edges) > 1)


def interval_words(interval: Sequence[float], digits: int = 2) -> str:
    return f"{interval[0]:.{digits}f} to {interval[1]:.{digits}f}"


def answer_words(dataset: Dataset, answer: Answer) -> str:
    name, share = dataset.entities[answer.entity], percent(answer.probability)
    standing = f"{name} is ranked {rank_words(answer.rank)} with {share}"
    if answer.in_graph:
        return f"{name} is a known answer. {answer.why_not}"
    if not answer.known:
        return f"{name} cannot be an answer. {answer.why_not}"
    if not answer.paths:
        return f"{standing}, all of it background. {answer.why_not}"
    paths = counted(len(answer.paths), "path")
    if answer.background < 0.02 * answer.probability:
        return f"{standing}, {'nearly ' * (answer.background > 1e-6)}all of it from {paths}."
    from_paths = percent(answer.probability - answer.background)
    return f"{standing}: {from_paths} from {paths}, and {percent(answer.background)} background."


def notes_of(dataset: Dataset, prediction: Prediction) -> list[str]:
    """Its notes, after its known answers, for wherever those have no list of their own."""
    names, more = [dataset.entities[each] for each in prediction.in_graph[:_NAMED]], len(prediction.in_graph) - _NAMED
    listed = ", ".join(names) + f" and {more:,} more" * (more > 0)
    return [f"Already in the graph, and so not predicted: {listed}."] * bool(names) + list(prediction.notes)


def time_words(seconds: float) -> str:
    if seconds < 90:
        return counted(max(round(seconds), 1), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:.1f} hours"
