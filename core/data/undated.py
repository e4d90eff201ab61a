"""The static benchmarks, read from their files and given readable names, and the demo world without its dates."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..graph.facts import TIME, Ints
from .dataset import Dataset, assemble
from .demo import demo_world
from .published import distinct, read_names, spaced, split_of, tabbed_rows
from .sources import sources
from .splits import Split

_FREEBASE_TASKS = """
    /sports/sports_team/sport /people/person/place_of_birth /people/person/nationality /film/director/film
    /film/film/written_by /film/film/language /tv/tv_program/languages /music/artist/origin
    /organization/organization_founder/organizations_founded
    /location/capital_of_administrative_division/capital_of./location/administrative_division_capital_relationship/administrative_division
    /film/film/music /people/ethnicity/languages_spoken /people/profession/specialization_of /time/event/locations
    /tv/tv_program/country_of_origin /tv/tv_program/genre
    /base/schemastaging/organization_extra/phone_number./base/schemastaging/phone_sandbox/service_location
    /film/film/country /organization/organization/headquarters./location/mailing_address/citytown
    /organization/organization_member/member_of./organization/organization_membership/organization
"""

# NELL runs the words of a relation's name together.
_NELL_WORDS = """
    academic acquired acronym actor acts affiliated against age agent agricultural airport also and animal art artery
    arthropod artist as at athlete attract attraction auto automobile award bacteria baked bank beat belongs beverage
    body book bordered born bought building by called came can capital car causative cause ceo championship charged
    chemical citizenship city clothing coach coaches collaborates color coming company competes concept concerns
    contain contains contributed controls cooked country created creative crime currency cut date dealers decreases
    develop died directed director disease dissolved drug eat economic effect emotion empties endorsed equipment event
    associated fans father feature features feed field fish fly food for form found from fruit furniture game genre
    genres geometric geopolitical go good graduated group growing grown has headquartered hired his hobbies holds home
    hotel husband in include including injured insect instrument into invertebrate involved is item job journalist
    known lake landscape language latitude leads league led lies located location longitude made maker mammal material
    member model mother mountain moved movie multiple museum music musician mutual name national newspaper object of
    office on or organization other out parent park part participated person physiological condition plant plays
    political politician position possibly prerequisite preys produces product profession program protein province
    proxy publication radio represent represents residence risk river room scene school sector served shape sibling
    side specialization sport sports spouse stadium stadiums starred state station subject subpart such synonym taller
    team television terminated than that the thing to tool top tourist tournament transportation treats trophy type
    university us uses vegetable vertebrate visual weapon weapons wife winner wins with within won work worked works
    writer writes
"""
_GLOSS_WORDS = 6


def static_dataset(
    name: str, triples: Ints, entities: Sequence[str], relations: Sequence[str], split: Split | None = None
) -> Dataset:
    """From distinct triples [n, 3] (subject, relation, object)."""
    facts = np.pad(triples, ((0, 0), (0, 1)))
    return assemble(name, facts, entities, relations, None, protocol="completion", window=1, split=split)


def demo_static(name: str) -> Dataset:
    world = demo_world()
    triples = np.unique(world.facts[:, :TIME], axis=0)
    split = np.random.default_rng(0).choice(3, len(triples), p=(0.8, 0.1, 0.1)).astype(np.int8)
    return static_dataset(name, triples, world.entities, world.relations, split)


def fb15k237(name: str) -> Dataset:
    folder = sources()[name].fetch()
    labels = dict(tabbed_rows(folder / "entity2text.txt"))
    entities = read_names(folder / "entity2id.txt", labels.__getitem__)
    relations = read_names(folder / "relation2id.txt", _freebase_relation)
    dataset = _from_ids(name, folder, entities, relations)
    return replace(dataset, tasks=tuple(dataset.relations.ids[_freebase_relation(t)] for t in _FREEBASE_TASKS.split()))


def nell995(name: str) -> Dataset:
    """Its tasks come with DeepPath's false pairs."""
    folder = sources()[name].fetch()
    entities = read_names(folder / "entity2id.txt", _nell_entity)
    dataset = _from_ids(name, folder, entities, read_names(folder / "relation2id.txt", _nell_relation))
    ids = dict(zip(read_names(folder / "entity2id.txt", str), map(dataset.entities.ids.get, entities), strict=True))
    tasks, negatives = [], []
    for file in sorted(file.name for file in sources()[name].files if file.name.startswith("sort_test_")):
        tasks.append(dataset.relations.ids[_nell_relation(Path(file).stem.removeprefix("sort_test_"))])
        pairs = re.findall(r"thing\$(.+),thing\$(.+): -", (folder / file).read_text(encoding="utf-8"))
        negatives += [(ids[head], tasks[-1], ids[tail]) for head, tail in pairs]
    return replace(dataset, tasks=tuple(tasks), negatives=np.array(negatives, dtype=np.int64))


def wn18rr(name: str) -> Dataset:
    """A word with several senses is followed by the start of its gloss."""
    folder = sources()[name].fetch()
    senses = {offset: text.partition(", ") for offset, text in tabbed_rows(folder / "entity2text.txt")}
    uses = Counter(word for word, _, _ in senses.values())

    def label(offset: str) -> str:
        word, _, gloss = senses[offset]
        return word if uses[word] == 1 else f"{word}: {' '.join(gloss.split(';')[0].split()[:_GLOSS_WORDS])}"

    return _from_text(name, [folder / f"{part}.tsv" for part in ("train", "dev", "test")], label)


def named_triples(name: str) -> Dataset:
    """UMLS and Kinship."""
    folder = sources()[name].fetch()
    return _from_text(name, [folder / f"{part}.txt" for part in ("train", "dev", "test")], spaced)


def _from_ids(name: str, folder: Path, entities: Sequence[str], relations: Sequence[str]) -> Dataset:
    files = (folder / f"{part}2id.txt" for part in ("train", "valid", "test"))
    parts = [np.loadtxt(file, dtype=np.int64, skiprows=1, usecols=(0, 2, 1)) for file in files]
    return static_dataset(name, np.concatenate(parts), entities, relations, split_of(parts))


def _from_text(name: str, files: Sequence[Path], label: Callable[[str], str]) -> Dataset:
    parts = [tabbed_rows(file) for file in files]
    entities: dict[str, int] = {}
    relations: dict[str, int] = {}
    columns = (entities, relations, entities)
    triples = [
        [ids.setdefault(raw, len(ids)) for raw, ids in zip(row, columns, strict=True)] for part in parts for row in part
    ]
    names = distinct(list(map(label, entities))), distinct(list(map(spaced, relations)))
    return static_dataset(name, np.array(triples), *names, split_of(parts))


def _freebase_relation(raw: str) -> str:
    """/film/actor/film./film/performance/film becomes "actor: film / film"."""
    hops = [hop.split("/") for hop in raw.split("./")]
    return spaced(f"{hops[0][-2]}: {' / '.join(hop[-1] for hop in hops)}")


def _nell_entity(raw: str) -> str:
    """concept_city_new_york becomes "New York (city)"."""
    if not (match := re.fullmatch("concept_([^_]+)_(.+)", raw)):
        return raw
    return f"{spaced(match[2]).title()} ({match[1]})"


def _nell_relation(raw: str) -> str:
    """The split into the fewest known words."""
    raw, known = raw.removeprefix("concept:"), set(_NELL_WORDS.split())
    splits: dict[int, list[str]] = {0: []}
    for end in range(1, len(raw) + 1):
        if options := [[*words, raw[start:end]] for start, words in splits.items() if raw[start:end] in known]:
            splits[end] = min(options, key=len)
    return " ".join(splits.get(len(raw), [raw]))
