"""The benchmarks that can be asked for by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..errors import ChronopathError
from .dataset import Dataset
from .demo import demo_world
from .published import ICEWS05_15, ICEWS14, ICEWS18, YAGO, college_msg
from .sources import Publication, sources
from .undated import demo_static, fb15k237, named_triples, nell995, wn18rr


@dataclass(frozen=True)
class Benchmark:
    name: str
    summary: str
    source_name: str | None  # None where nothing is downloaded
    build: Callable[[str], Dataset]  # is given the name
    static: bool = False

    @property
    def source(self) -> Publication | None:
        return sources()[self.source_name] if self.source_name else None

    @property
    def available(self) -> bool:
        """Whether loading needs no download."""
        return not (self.source and self.source.missing())


_BENCHMARKS = (
    Benchmark("demo", "A synthetic world of towns with planted rules", None, lambda _: demo_world()),
    Benchmark(
        "icews14-lifelong",
        "Political events of 2014 in six snapshots, as in the lifelong paper",
        "icews14",
        partial(ICEWS14.lifelong, window=40, days=(83, 39, 45, 62, 67, 69)),
    ),
    Benchmark(
        "icews05-15-lifelong",
        "Political events of 2005 to 2015 in six snapshots (a reconstruction)",
        "icews05-15",
        partial(ICEWS05_15.lifelong, window=300, days=(457, 172, 229, 394, 917, 1848), thinned=True),
    ),
    Benchmark(
        "icews18-lifelong",
        "Political events of 2018 in six snapshots (a reconstruction)",
        "icews18",
        partial(ICEWS18.lifelong, window=29, days=(29, 8, 13, 18, 39, 197), thinned=True),
    ),
    Benchmark("icews14", "Forecast political events of 2014", "icews14", partial(ICEWS14.standard, window=40)),
    Benchmark("icews18", "Forecast political events of 2018", "icews18", partial(ICEWS18.standard, window=29)),
    Benchmark(
        "icews05-15",
        "Forecast political events of 2005 to 2015",
        "icews05-15",
        partial(ICEWS05_15.standard, window=300),
    ),
    Benchmark("yago", "Forecast yearly facts about people and places", "yago", partial(YAGO.standard, window=2)),
    Benchmark("college-msg", "Forecast who writes to whom among 1,899 students", "college-msg", college_msg),
    Benchmark("demo-static", "The demo world without its dates", None, demo_static, static=True),
    Benchmark("fb15k-237", "Freebase facts on films, people and places; 20 tasks", "fb15k-237", fb15k237, static=True),
    Benchmark("nell-995", "Facts that NELL read on the web; 12 tasks", "nell-995", nell995, static=True),
    Benchmark("wn18rr", "How WordNet's word senses relate; 11 tasks", "wn18rr", wn18rr, static=True),
    Benchmark("umls", "A small network of medical concepts; 46 tasks", "umls", named_triples, static=True),
    Benchmark("kinship", "Kinship terms among 104 Alyawarra people; 25 tasks", "kinship", named_triples, static=True),
)
CATALOGUE = {benchmark.name: benchmark for benchmark in _BENCHMARKS}


def load_dataset(name: str) -> Dataset:
    """A benchmark, downloaded if need be."""
    if name not in CATALOGUE:
        raise ChronopathError(f"There is no data set {name!r}. The benchmarks are: {', '.join(CATALOGUE)}.")
    return CATALOGUE[name].build(name)
