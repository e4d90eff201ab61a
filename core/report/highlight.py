"""The part of a prediction that an explanation dwells on. Every view of it asks here what to highlight."""

from dataclasses import dataclass

from ..data.dataset import Dataset
from ..graph.facts import Fact
from ..tasks.ranking.prediction import Answer, Prediction, Reason
from .rule_sentences import confidence_words, record_words, rule_words
from .words import answer_words, fact_words, path_words, percent

_SLIGHT = 0.001
DATED_FACTS = 40  # of one path, on a timeline; a link or a group can sum hundreds


@dataclass(frozen=True)
class Highlight:
    """An answer, and perhaps one of its paths; within the path, one fact or its rule."""

    answer: Answer
    path: Reason | None = None
    fact: Fact | None = None
    on_rule: bool = False

    @classmethod
    def on(cls, prediction: Prediction, answer: int = -1, path: int = 0, edge: int = 0, rule: int = 0) -> "Highlight":
        """`answer` is an entity; `path` and `edge` count from 1. Whatever is not there is let go."""
        found = next((each for each in prediction.answers if each.entity == answer), prediction.answers[0])
        if found.entity != answer or not 0 < path <= len(found.paths):
            return cls(found)
        reason = found.paths[path - 1]
        fact = reason.edges[edge - 1].fact if 0 < edge <= len(reason.edges) else None
        return cls(found, reason, fact, bool(rule and reason.rule and not fact))

    def lights(self, answer: Answer, path: Reason) -> bool:
        """A fact or a rule lights every path that has it."""
        if self.fact:
            return any(edge.fact == self.fact for edge in path.edges)
        if self.on_rule and self.path:
            return path.rule == self.path.rule
        return answer is self.answer and (self.path is None or path is self.path)

    def lights_fact(self, answer: Answer, path: Reason, fact: Fact) -> bool:
        return fact == self.fact if self.fact else self.path is not None and self.lights(answer, path)

    def reading(self, dataset: Dataset, prediction: Prediction, window: int) -> str:
        name = dataset.entities[self.answer.entity]
        if self.fact:
            share = sum(path.probability for path in self.answer.paths if self.lights(self.answer, path))
            fact, age = fact_words(dataset, self.fact), prediction.query.time - self.fact.time
            if not dataset.clock:
                return f"{fact}: paths through this fact give {name} {percent(share)}."
            ago = f"{dataset.clock.duration(age)} before" if age else "at the same time as"
            return f"{fact} happened {ago} the query, and paths through it give {name} {percent(share)}."
        if self.path is None:
            return answer_words(dataset, self.answer)
        if self.path.alike:
            return f"{path_words(dataset, self.path)}. This gives {name} {percent(self.path.probability)}."
        rule = self.path.rule
        if rule and self.on_rule:
            return f"{rule_words(dataset, rule.head, rule.body)}. {record_words(dataset, rule, window)}"
        backing = f"by a rule with {confidence_words(rule)}" if rule else "though it satisfies no rule"
        return f"{path_words(dataset, self.path)}: this path gives {name} {percent(self.path.probability)}, {backing}."


def featured(prediction: Prediction, focus: Highlight, limit: int = 6) -> list[tuple[Answer, list[int]]]:
    """The few answers and paths (numbered from 1) that a picture has room for, the selected ones among them."""
    answers = list(prediction.answers[:3])
    if focus.answer not in answers:
        answers[-1] = focus.answer
    # Each answer gets a lane, and the selected one three. The likeliest remaining paths get the rest.
    rest = [(answer, number, path) for answer in answers for number, path in enumerate(answer.paths, 1) if number > 1]
    rest.sort(key=lambda item: (not (item[0] is focus.answer and item[1] <= 3), -item[2].probability))
    kept = [item for item in rest[: limit - len(answers)] if item[0] is focus.answer or item[2].probability > _SLIGHT]
    kept += [item for item in rest if item[2] is focus.path and item not in kept]
    return [
        (answer, [1] * bool(answer.paths) + sorted(number for owner, number, _ in kept if owner is answer))
        for answer in answers
    ]
