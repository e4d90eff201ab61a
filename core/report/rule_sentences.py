"""Rules and their records in plain words."""

from ..data.dataset import Dataset
from ..rules.rule import Body, Rule
from .words import counted, directed, interval_words, percent


def rule_letters(body: Body) -> list[str]:
    """What to call each entity along a body. A single fact always runs from X to Y."""
    first, last = "YX" if len(body) == 1 and body[0] % 2 else "XY"
    return [first, *(chr(ord("A") + stop % 23) + "′" * (stop // 23) for stop in range(len(body) - 1)), last]


def conclusion_words(dataset: Dataset, head: int, body: Body) -> str:
    first, *_, last = rule_letters(body)
    return directed(dataset, first, head, last)


def rule_words(dataset: Dataset, head: int, body: Body) -> str:
    """The steps of the pattern come in the order in which they happen."""
    letters = rule_letters(body)
    steps = [directed(dataset, letters[hop], step, letters[hop + 1]) for hop, step in enumerate(body)]
    pattern = f"After {', then '.join(reversed(steps))}" if dataset.clock else f"Where {' and '.join(steps)}"
    return f"{pattern}, expect that {conclusion_words(dataset, head, body)}"


def confidence_words(rule: Rule) -> str:
    return f"confidence {rule.confidence:.2f}" if rule.body_support else "no confidence yet"


def record_words(dataset: Dataset, rule: Rule, window: int) -> str:
    """A rule's counts. `window` is the run's T."""
    about, within = "about " * rule.estimated, dataset.clock and dataset.clock.duration(window)
    if not rule.body_support and not rule.recent:
        return "This pattern never occurs in these facts."
    if not rule.body_support:
        return (
            f"It is too early for a confidence: this pattern has occurred {about}{counted(rule.recent, 'time')}, "
            f"but the conclusion has {within} to follow, and the data ends sooner."
        )
    followed = f"followed within {within}" if within else "held too"
    return (
        f"Of {about}{counted(rule.body_support, 'time')} this pattern occurred, that {followed} in "
        f"{about}{rule.support:,}: {confidence_words(rule)} ({interval_words(rule.votes.interval)})."
    )


def rise_words(dataset: Dataset, rule: Rule, window: int) -> str:
    """What `record_words` leaves out. Empty in a static graph."""
    if not (dataset.clock and rule.body_support):
        return ""
    about, within, sentences = "about " * rule.estimated, dataset.clock.duration(window), []
    _, pairs, before, after = rule.votes
    if before is not None and after is not None:
        followed = "with or after" if dataset.protocol == "completion" else "after"
        sentences.append(
            f"With one vote for each of {about}{counted(pairs, 'pair')} of X and Y, and looking {within} each way, the "
            f"conclusion came before the pattern {percent(before)} of the time, and {followed} it {percent(after)}."
        )
    if rule.recent:
        sentences.append(f"Not yet counted: {about}{counted(rule.recent, 'occasion')} too recent to judge.")
    return " ".join(sentences)
