"""A pathsum run on a user's own graph without dates."""

import json
import re

import pandas as pd
import pytest
from typer.testing import CliRunner

import chronopath
from core.cli import cli
from core.jobs.request import configure
from core.report.pictures.look_alikes import look_alikes_picture
from core.report.words import path_words
from pages.shared.wording import in_app_words
from tests.pages.runs import DATED, UNLISTED, install, people
from tests.support import as_model

CITIZEN = "is a citizen of"


@pytest.fixture(scope="module")
def model(trained):
    return as_model(trained("people"))


def output(*arguments):
    done = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_pathsum_is_the_default_and_a_finders_setting_names_the_way_back(model):
    dataset = model.run.dataset
    assert (model.run.config.model, model.run.config.entry.dated, model.run.config.window) == ("pathsum", False, 0)
    for request in ({"settings": {"tasks": "plays"}}, {"preset": "paper"}):
        with pytest.raises(chronopath.ChronopathError, match="add --model tmapath") as refusal:
            configure(dataset, **request)
        assert "add “Model: tmapath”" in in_app_words(str(refusal.value))
        with pytest.raises(chronopath.ChronopathError, match='add model="tmapath"'):
            chronopath.train(dataset, **request)
        assert configure(dataset, "tmapath", **request)[0].model == "tmapath"
    with pytest.raises(chronopath.ChronopathError, match='model="tmapath"'):
        model.paths("Person 1", CITIZEN, "Land 1")


def test_a_query_sees_all_of_a_users_facts_and_predicts_none_of_them(model):
    for name in (f"Person {n}" for n in range(4, 8)):  # some of whose facts were held out
        why = model.explain(name, "plays", top=1000)
        assert sorted(why.in_graph) == sorted(people().query("subject == @name and relation == 'plays'").object)
        assert not set(why.in_graph) & set(why.answers.answer) and why.answers.probability.sum() == pytest.approx(1)


def test_a_known_answer_is_found_again_when_it_is_left_out(model):
    fact = ("Person 7", CITIZEN, "Land 2")
    held = model.explain(*fact[:2], top=1, include=["Land 2"]).answers.iloc[-1]
    assert held.answer == "Land 2" and pd.isna(held["rank"]) and pd.isna(held.probability)
    asked = ("predict", model.run.folder, "--subject", fact[0], "--relation", CITIZEN, "--without", *fact)
    first = json.loads(output(*asked, "--json"))["answers"][0]
    assert (first["entity"], first["recorded"], first["in_graph"]) == ("Land 2", True, False)
    assert list(fact) not in [each for path in first["paths"] for each in path["facts"]]


def test_nothing_that_it_prints_or_exports_has_a_date(model, tmp_path):
    run, query = model.run.folder, ("--subject", "Person 1", "--relation", CITIZEN)
    (tmp_path / "asked.csv").write_text(f"Person 1,{CITIZEN},\n?,plays,Sport 3\nPerson 7,{CITIZEN},Land 2\n")
    output("export", run, "--out", tmp_path / "why", *query, "--with", "Person 1", "plays", "Sport 15")
    output("export", run, "--out", tmp_path / "tables")
    texts = [
        output("predict", run, *query, "--explain", "Town 3"),
        output("predict", run, "--queries", tmp_path / "asked.csv"),
        *(output(command, run) for command in ("rules", "missing", "resume")),
        *(file.read_text("utf-8") for file in tmp_path.glob("why/*.csv")),
        re.sub(r"(?s)<(script|style)>.*?</\1>", "", (tmp_path / "why" / "explanation.html").read_text("utf-8")),
    ]
    assert [DATED.findall(text) for text in texts] == [[]] * len(texts)
    document = json.loads(output("predict", run, *query, "--json"))
    assert "time" not in document and {len(fact) for fact in document["answers"][0]["paths"][0]["facts"]} == {3}
    asked = model.forecast(tmp_path / "asked.csv", top=1)
    assert "time" not in asked and asked.answer[0] == "Land 1" and "already holds" in asked.reason[2]
    with pytest.raises(chronopath.ChronopathError, match="no dates"):
        model.predict("Person 1", CITIZEN, "2024-01-01")
    with pytest.raises(chronopath.ChronopathError, match=r"no outlook.*missing"):
        model.outlook()


def test_a_look_alikes_sentence_and_picture_are_true(model):
    dataset, facts, kinds = model.run.dataset, set(people().itertuples(index=False, name=None)), set()
    sports = people().query("subject == 'Person 9' and relation == 'plays'").object.tolist()
    left_out = ("Person 9", "plays", sports[0])
    facts.remove(left_out)

    def ends(entity, relation):
        name, inverse = dataset.relations[relation // 2], relation % 2
        return {fact[2 - 2 * inverse] for fact in facts if (fact[2 * inverse], fact[1]) == (entity, name)}

    for asked in ({"subject": "Person 9"}, {"object": sports[0]}):
        prediction = model.explain(relation="plays", **asked, without=[left_out]).prediction
        given, relation = dataset.entities[prediction.query.subject], prediction.query.relation
        for path in (path for answer in prediction.answers for path in answer.paths if path.alike):
            answer, sharing = (
                dataset.entities[path.ends[1]],
                ends(dataset.entities[path.edges[0].target], path.edges[0].relation ^ 1),
            )
            if path.kind == "like_subject":
                among = {other for other in sharing - {given} if ends(other, relation)}
                alike = {other for other in among if answer in ends(other, relation)}
            else:
                alike = (among := ends(given, relation)) & sharing
            assert re.search(rf"\. Of the {len(among)} .*, {len(alike)} \(", path_words(dataset, path))
            stops = [
                node["title"]
                for node in look_alikes_picture(dataset, prediction.query, path).nodes.values()
                if node["group"] == "stop"
            ]
            assert stops[0] in (given, answer) and set(stops[1:6]) <= alike
            kinds.add(path.kind)
    assert kinds == {"like_subject", "like_answers"}


def test_what_is_missing_is_what_was_left_out(model):
    table = model.missing(top=len(UNLISTED))
    assert set(zip(table.subject, table.relation, table.object, strict=True)) == {
        (name, CITIZEN, land) for name, land in UNLISTED.items()
    }
    assert table.score.is_monotonic_decreasing and not table.held_out.any()
    own = model.missing("Person 2", top=1).iloc[0]
    assert (own.object, own.score) == ("Land 2", pytest.approx(table.set_index("subject").score["Person 2"]))
    assert set(model.missing(relation="plays", top=3).relation) == {"plays"}
    record = table.attrs["record"]
    assert record["confirmed"] > 0.6 * record["first"] and f"facts, {record['confirmed']} (" in record["words"]


def test_an_update_adds_facts_and_entities_and_can_be_undone(trained, home):
    model = as_model(*install(home, trained("people")))
    more = pd.concat(
        [people(range(155, 170)), pd.DataFrame([("Newcomer", "was born in", "Town 3")], columns=people().columns)]
    )
    with pytest.warns(UserWarning, match="already holds"):
        outcome = model.update(more)
    assert (outcome["facts"], outcome["new_entities"], outcome["late"]) == (51, 11, 0) and "first" not in outcome
    assert model.predict("Newcomer", CITIZEN).answer[0] == "Land 3"
    assert model.explain("Person 165", CITIZEN).in_graph == ["Land 0"]
    assert model.missing("Newcomer", CITIZEN).object[0] == "Land 3"
    with pytest.raises(chronopath.ChronopathError, match="has no dates"):
        model.update(people(range(170, 175)).assign(date="2024-01-01"))
    assert model.undo() == {"facts": len(people()), "removed": 51}
    with pytest.raises(chronopath.ChronopathError, match="no entity"):
        model.predict("Newcomer", CITIZEN)


def test_a_planted_rule_is_listed_once_with_its_true_counts(model):
    rules = model.rules(CITIZEN).query("hops == 2 and confidence > 0.9")
    assert rules[["support", "occasions"]].to_numpy().tolist() == [[160 - len(UNLISTED), 160]]
    assert rules.rule.iloc[0] == f"Where X was born in A and A lies in Y, expect that X {CITIZEN} Y"
