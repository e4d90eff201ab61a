from statistics import fmean, stdev

from core.report.comparison import comparisons, differing_settings, means_table
from core.report.paper import papers_figures
from tests.support import results


def test_seeds_are_grouped_and_protocols_kept_apart(trained):
    seeds = [trained("awkward"), trained("awkward-again")]
    completion, forecast = comparisons([trained("walker"), seeds[0], trained("baseline"), seeds[1], seeds[1]])
    assert (completion.protocol, forecast.protocol) == ("completion", "forecast")
    assert [group.label for group in completion.groups] == ["walker", "baseline"]
    scores = [results(run)["mrr"] for run in seeds]
    assert means_table(forecast)[["run", "mrr"]].to_numpy().tolist() == [
        ["awkward (2 seeds)", f"{fmean(scores):.3f}\n± {stdev(scores):.3f}"],
        ["recurrency, the baseline", f"{results(seeds[0])['recurrency']['mrr']:.3f}"],
    ]
    assert differing_settings(completion)["setting"].tolist() == ["Model", "Validation queries"]


def test_the_papers_figures_need_its_benchmark_and_its_protocol():
    assert papers_figures("icews14-lifelong", "completion")["mrr"][0] == 0.377
    assert papers_figures("icews14-lifelong", "forecast").empty
    assert papers_figures("icews14", "completion").empty
