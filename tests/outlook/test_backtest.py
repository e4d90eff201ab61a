from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
import torch

from core.graph.clock import Clock
from core.tasks.outlook.fitted import Fitted
from core.tasks.outlook.fitting import fit
from core.tasks.outlook.outlook import Outlook
from core.tasks.outlook.windows import default_horizon
from tests.outlook.worlds import log_of, poisson_log, small_world


def everything(outlook):
    return outlook.likeliest(top=10**6)


def test_facts_after_an_origin_change_nothing_in_its_window():
    dataset, fitted = small_world()
    origin = fitted.backtest.windows[1].window.origin
    facts = dataset.facts.copy()
    later = facts[:, 3] > origin
    facts[later, :3] = np.random.default_rng(1).integers([22, 4, 22], size=(later.sum(), 3))
    names = {"entities": type(dataset.entities)([*dataset.entities, "new (group 0)", "newer"])}
    changed = replace(dataset, facts=facts, relations=type(dataset.relations)([*dataset.relations, "novel"]), **names)
    refitted = fit(changed, 3)

    before, after = (
        {each.triple: each.probability for each in everything(Outlook(*both, origin))}
        for both in ((fitted, dataset), (refitted, changed))
    )
    assert after == before
    assert refitted.backtest.windows[0].baseline == fitted.backtest.windows[0].baseline
    assert refitted.backtest.windows[1].scores != fitted.backtest.windows[1].scores


def test_neither_the_split_nor_late_arrival_matters_and_a_seed_gives_one_result():
    dataset, fitted = small_world()
    late = np.argsort(dataset.facts[:, 3] == 4, kind="stable")
    assert fit(replace(dataset, facts=dataset.facts[late]).under("forecast"), 3).backtest == fitted.backtest


def test_scores_equal_brute_force_over_all_triples():
    dataset, fitted = small_world()
    triples = list(product(range(20), range(3), range(20)))
    for result in fitted.backtest.windows:
        origin, until = result.window.origin, result.window.until
        outlook = Outlook(fitted, dataset, origin)
        chance = {each.triple: each.probability for s in range(20) for each in outlook.likeliest(subject=s, top=60)}
        happened = {(s, r, o) for s, r, o, t in dataset.facts.tolist() if origin < t <= until}
        linked = {frozenset((s, o)) for s, _, o, t in dataset.facts.tolist() if t <= origin}
        strangers = [each for each in triples if frozenset(each[::2]) not in linked]
        for scores, scored in ((result.scores, triples), (result.never_linked, strangers)):
            ranked = sorted(scored, key=lambda each: -chance[each])
            p, y = np.array([chance[each] for each in ranked]), np.array([each in happened for each in ranked])
            bins = [(p >= low) & (p < high) for low, high in pairwise([0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 2])]
            gaps, stated = sum(abs((p - y)[each].sum()) for each in bins), (p >= 0.05).sum()
            assert scores.average_precision == pytest.approx(
                np.mean([y[: i + 1].mean() for i in np.flatnonzero(y)]), abs=1e-4
            )
            assert scores.precision_at_100 == y[:100].mean()
            assert scores.brier_skill == pytest.approx(1 - np.square(p - y).sum() / y.sum(), abs=1e-5)
            assert scores.calibration_error == (pytest.approx(gaps / stated, abs=1e-5) if stated else None)

        counts = dict.fromkeys(triples, 0.0)
        for s, r, o, t in dataset.facts[dataset.facts[:, 3] <= origin].tolist():
            counts[s, r, o] += np.exp((t - origin) / result.lifetime)
        above = [[other for other in triples if counts[other] >= counts[each]] for each in happened if counts[each]]
        precision = sum(len(happened.intersection(each)) / len(each) for each in above) / len(happened)
        assert result.baseline.average_precision == pytest.approx(precision)


def test_on_memoryless_facts_there_is_no_skill_over_the_base_rate():
    backtest = fit(poisson_log(np.full((25, 2, 25), 0.02), np.ones(80)), 4).backtest
    base_rate = 1 - np.exp(-0.02 * 4)
    of_base_rate = np.mean([2 * base_rate - 25 * 2 * 25 * base_rate**2 / each.happened for each in backtest.windows])
    assert backtest.scores.brier_skill - of_base_rate == pytest.approx(0, abs=0.01)


def steady_rates():
    return np.random.default_rng(0).choice([0, 0.03, 0.1, 0.3], size=(20, 2, 20), p=[0.7, 0.1, 0.1, 0.1])


def test_known_poisson_rates_are_recovered_from_a_log_in_seconds():
    rates, days = steady_rates(), poisson_log(steady_rates(), np.ones(120))
    facts = days.facts * [1, 1, 1, 86_400]
    facts[:, 3] += np.random.default_rng(0).integers(86_400, size=len(facts))
    dataset = replace(days, facts=facts, clock=Clock("second"), scale=3600)
    fitted, stated = fit(dataset, default_horizon(dataset)), np.zeros_like(rates)
    for origin in fitted.issued:
        for each in everything(Outlook(fitted, dataset, origin)):
            names = dataset.entities[each.subject], dataset.relations[each.relation], dataset.entities[each.object]
            stated[tuple(int(name[1:]) for name in names)] += each.probability / len(fitted.issued)
    truth = 1 - np.exp(-7 * rates)
    for rate in np.unique(rates):
        assert stated[rates == rate].mean() == pytest.approx(truth[rates == rate].mean(), abs=0.06)
    assert np.abs(stated - truth)[rates > 0].mean() < 0.08


def test_a_fourfold_jump_in_traffic_is_absorbed_within_three_windows():
    dataset = poisson_log(steady_rates() / 4, np.where(np.arange(101) > 80, 4, 1))
    fitted = fit(dataset, 4)
    share = {
        each.window.origin: fitted.issued[each.window.origin].ranking.probability.sum() / each.happened
        for each in fitted.backtest.windows
    }
    assert share[80] < 0.45
    assert [share[92], share[96]] == pytest.approx([1, 1], abs=0.15)


def test_on_the_day_of_an_envoy_the_planted_chance_of_a_treaty_is_stated(demo):
    fitted = fit(demo, 7)
    sends, signs = demo.relations.ids["sends an envoy to"], demo.relations.ids["signs a treaty with"]
    envoys = [fact for fact in demo.facts.tolist() if fact[1] == sends and fact[3] in fitted.issued]
    stated = [Outlook(fitted, demo, day).likeliest(s, signs, o)[0].probability for s, _, o, day in envoys]
    assert np.mean(stated) == pytest.approx(0.9, abs=0.1)
    assert min(stated) > 0.55  # whatever else has passed between the two
    assert fitted.backtest.scores.average_precision > fitted.backtest.baseline.average_precision
    assert fitted.backtest.scores.brier_skill > fitted.backtest.baseline.brier_skill


def test_strangers_are_reached_through_their_groups_and_their_common_neighbours():
    """People meet within circles of 20, and only the first ten circles are known as groups."""
    random = np.random.default_rng(0)
    subject, other, time = random.integers([400, 20, 40], size=(2000, 3)).T
    facts = np.column_stack([subject, 0 * subject, subject // 20 * 20 + other, time])
    dataset = log_of(facts[facts[:, 0] != facts[:, 2]])
    circle = [int(name[1:]) // 20 for name in dataset.entities]
    dataset = replace(dataset, group_labels=tuple(str(each) if each < 10 else "" for each in circle))
    outlook = Outlook(fit(dataset, 4), dataset)
    for known, kind in ((True, "group"), (False, "neighbour")):
        one = next(entity for entity, each in enumerate(circle) if (each < 10) == known)
        strangers = [each for each in outlook.likeliest(subject=one, top=400) if not outlook.timeline(one, each.object)]
        (first,) = outlook.explain(strangers[:1])
        assert circle[first.forecast.object] == circle[one]
        assert first.forecast.probability > 3 * np.median([each.probability for each in strangers])
        assert sum(each.share for each in first.evidence if each.kind == kind) > 0.1


def test_the_last_weights_have_learned_from_the_last_window():
    *_, before, last = small_world()[1].issued.values()
    assert not np.array_equal(before.weights["topics"], last.weights["topics"])


def test_a_saved_outlook_is_the_same_outlook(tmp_path):
    dataset, fitted = small_world()
    fitted.save(tmp_path / "outlook")
    loaded = Fitted.load(tmp_path / "outlook")
    assert loaded.backtest == fitted.backtest
    for origin in fitted.issued:
        one, other = (Outlook(each, dataset, origin) for each in (fitted, loaded))
        assert one.explain(one.likeliest()) == other.explain(other.likeliest())


def test_no_tensor_is_made_on_the_default_device_and_progress_runs_to_the_end():
    """A tensor made without the model's device would land on `meta` here, and on the CPU beside a GPU."""
    (dataset, expected), told = small_world(), []
    with torch.device("meta"):
        outlook = Outlook(fitted := fit(dataset, 3, progress=told.append), dataset)
        assert outlook.explain(outlook.likeliest(subject=0))
    assert fitted.backtest == expected.backtest
    assert [each.done for each in told] == sorted(each.done for each in told)
    assert (told[0].stage, told[-1].done) == ("learning", 1)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_a_gpu_fits_and_agrees_with_the_cpu():
    dataset, gpu = small_world()[0], torch.device("cuda")
    fitted = fit(dataset, 3, device=gpu)
    on_gpu, on_cpu = (Outlook(fitted, dataset, device=each).likeliest(subject=0) for each in (gpu, torch.device("cpu")))
    assert [each.probability for each in on_gpu] == pytest.approx([each.probability for each in on_cpu], abs=1e-4)
