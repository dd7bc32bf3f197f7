"""A word's map, as a page and over the API, and labelling from it."""

import pytest
from bs4 import BeautifulSoup
from django.test import Client

from adjudication.answers import named_only_by_systems, offered
from adjudication.editing.instances import set_excluded
from adjudication.editing.splits import set_aside
from adjudication.judging.decisions import decide
from corpora.deletion import delete_corpus
from corpora.gold.revisions import gold_of
from corpora.models import Instance
from ensemble.encoders import EncoderError
from ensemble.models import StoredMap, Vector
from jobs.models import Job
from tests.campaign_support import Annotator, start
from tests.support import api_as, corpus_of, do_jobs, instance, lexelt, member, train, upload
from tests.two_senses import RIVER, SENSES, banks, sense_of, uses
from tests.world import HOSTILE

pytestmark = pytest.mark.usefixtures("small_encoder")


@pytest.fixture
def client(user):
    signed_in = Client()
    signed_in.force_login(user)
    return signed_in


def drawn(api, corpus, word="bank.n"):
    assert api.post(f"/api/v1/corpora/{corpus.pk}/clusters/", {"word": word}).status_code == 202
    do_jobs()
    return described(api, corpus, word)


def described(api, corpus, word="bank.n"):
    return api.get(f"/api/v1/corpora/{corpus.pk}/clusters/", {"word": word}).json()


def label(api, corpus, cluster, **given):
    body = {"word": "bank.n", "instances": cluster["instances"]} | given
    return api.post(f"/api/v1/corpora/{corpus.pk}/clusters/label/", body, format="json")


def gold(corpus):
    corpus.refresh_from_db()
    instances = Instance.objects.filter(lexelt__corpus=corpus)
    return {instances.get(pk=key).name: senses[0].name for key, senses in gold_of(instances, corpus.revision).items()}


def page(client, corpus, **query):
    return BeautifulSoup(client.get(f"/corpora/{corpus.pk}/map/", query).text, "html.parser")


def fields(soup):
    form = soup.select_one("#chosen")
    ticked = {each["name"]: each.get("value", "on") for each in form.select("[type=hidden], [name][checked]")}
    return ticked | {"instances": [box["value"] for box in form.select("[name=instances]")]}


def test_a_map_needs_no_run_and_its_clusters_are_never_gold_by_themselves(api, user):
    corpus = banks(user)
    assert (described(api, corpus)["status"], Job.objects.count()) == ("missing", 0)
    for _ in range(2):
        assert api.post(f"/api/v1/corpora/{corpus.pk}/clusters/", {"word": "bank.n"}).json()["status"] == "drawing"
    found = drawn(api, corpus)
    money, river = found["clusters"]
    assert [(each["size"], {sense_of(use["id"]) for use in each["typical"]}) for each in (money, river)] == [
        (16, {"money"}),
        (8, {"river"}),
    ]
    assert "river" in river["neighbours"]
    assert {use["instance"] for use in found["uses"] if use["cluster"] == 2} == set(river["instances"])
    assert (gold(corpus), drawn(api, corpus), Job.objects.count()) == ({}, found, 1)
    delete_corpus(corpus)
    do_jobs()
    assert not StoredMap.objects.exists()


def test_training_finds_the_vectors_that_a_map_made(api, user):
    corpus = corpus_of(user, train=uses(labelled=5))
    drawn(api, corpus)
    made = Vector.objects.count()
    train(corpus, user, "standard", members=["gloss"])
    assert Vector.objects.count() == made == 24


def test_a_cluster_that_the_list_lacks_is_pointed_out_until_it_is_defined(api, user, client):
    corpus = banks(user, inventory=SENSES)
    assert [each["possible_missing_sense"] for each in drawn(api, corpus)["clusters"]] == [False, True]
    assert "Possible missing sense" in page(client, corpus).select(".clusters li")[1].text
    upload(api, {"senses.csv": SENSES + RIVER}, corpus)
    client.post(page(client, corpus).select_one("[hx-post]")["hx-post"], headers={"HX-Request": "true"})
    do_jobs()
    assert [each["possible_missing_sense"] for each in described(api, corpus)["clusters"]] == [False, False]
    assert not page(client, corpus).select("[hx-post]")


def test_naming_a_sense_and_giving_it_is_one_step_that_one_undo_takes_back(api, user):
    corpus = banks(user)
    river, word = drawn(api, corpus)["clusters"][1], corpus.lexelts.get()
    made = label(api, corpus, river, new_sense="shore", definition="the land by water").json()
    assert gold(corpus) == {f"river{number}": "shore" for number in range(8)}
    assert described(api, corpus)["clusters"][1]["gold"] == {"shore": 8}
    assert label(api, corpus, river, new_sense="edge").status_code == 409
    assert [sense.name for sense in offered(word)] == ["shore"]
    api.post(f"/api/v1/decisions/{made['id']}/undo/")
    assert (gold(corpus), list(offered(word)), list(named_only_by_systems(word))) == ({}, [], [])
    assert label(api, corpus, river, new_sense="shore").json()["labelled"] == 8
    assert [(sense.name, sense.definition) for sense in offered(word)] == [("shore", "")]


@pytest.mark.parametrize("use", ["decided", "judged"])
def test_an_undo_keeps_a_new_sense_that_has_been_used_since(api, user, use):
    corpus = banks(user)
    money, river = drawn(api, corpus)["clusters"]
    made = label(api, corpus, river, new_sense="shore").json()
    if use == "decided":
        decide(user, Instance.objects.get(pk=money["instances"][0]), ["shore"])
    else:
        Annotator(member(corpus, "annotator")).answer_next(start(api, corpus, budget=1), "shore")
    assert api.post(f"/api/v1/decisions/{made['id']}/undo/").status_code == 200
    assert [sense.name for sense in offered(corpus.lexelts.get())] == ["shore"]


def test_only_a_manager_names_a_sense(api, user):
    corpus = banks(user, inventory=SENSES)
    money, adjudicator = drawn(api, corpus)["clusters"][0], api_as(member(corpus, "adjudicator"))
    assert label(adjudicator, corpus, money, new_sense="firm").status_code == 403
    assert label(api, corpus, money, new_sense="firm", senses=["money"]).status_code == 400
    assert label(adjudicator, corpus, money, senses=["money"]).status_code == 201


def test_the_test_split_is_on_no_map_and_takes_no_label_from_one(api, user, client):
    corpus = banks(user)
    money, river = drawn(api, corpus)["clusters"]
    label(api, corpus, river, new_sense="shore")
    form = fields(page(client, corpus, cluster=1))
    set_aside(user, corpus, 30, divide_documents=True)
    tested = set(Instance.objects.filter(split="test").values_list("id", flat=True))
    assert len(tested) == 7
    assert tested.isdisjoint(river["instances"])  # a model grouped those
    assert described(api, corpus)["uses"] == []
    assert label(api, corpus, money, new_sense="firm").status_code == 400
    assert {use["instance"] for use in drawn(api, corpus)["uses"]} == {
        *money["instances"],
        *river["instances"],
    } - tested
    assert client.post(f"/corpora/{corpus.pk}/map/?cluster=1", form | {"new_sense": "firm"}).status_code == 409
    assert set(gold(corpus).values()) == {sense.name for sense in offered(corpus.lexelts.get())} == {"shore"}


def test_an_area_s_lines_take_a_sense_on_every_page_but_for_those_unticked(api, user, client, monkeypatch):
    monkeypatch.setattr("frontend.views.shared.page_of.__defaults__", (5,))
    corpus = banks(user, inventory=SENSES)
    found = drawn(api, corpus)
    left = {use["instance"] for use in found["uses"] if use["x"] < 0.5}
    area = "0,0,500,0,500,800,0,800"
    form = fields(page(client, corpus, area=area))
    spared = int(form["instances"].pop())
    client.post(f"/corpora/{corpus.pk}/map/?area={area}", form | {"senses": "money"})
    assert set(gold(corpus)) == {Instance.objects.get(pk=key).name for key in left - {spared}}
    assert len(page(client, corpus).select(".dots .sense-0 circle")) == len(left) - 1 > 5
    assert client.get(f"/corpora/{corpus.pk}/map/?area=1,2,3").status_code == 400


def test_points_are_coloured_by_prediction_or_field_and_text_stays_text(api, user, client):
    rows = [
        f'bank.n,"{HOSTILE.replace(chr(34), 2 * chr(34))} [[bank]] {n}",s{n % 2},<x-evil>{n % 3}' for n in range(12)
    ]
    table = {"uses.csv": "\n".join(["lexelt,context,sense,genre", *rows])}
    corpus = user.memberships.get(corpus=upload(api, table, name="Odd", language="en")["corpus"]).corpus
    train(corpus, user, members=["naive_bayes"])
    drawn(api, corpus)
    pages = {by: page(client, corpus, colour=by, cluster=1) for by in ("gold", "prediction", "field:genre")}
    assert [each.text for each in pages["field:genre"].select(".legend b")] == [f"<x-evil>{n}" for n in range(3)]
    assert len(pages["prediction"].select(".dots [class^=sense-] circle")) == 12
    tip = client.get(f"/instances/{Instance.objects.first().pk}/sentence/").text
    assert "<mark>bank</mark>" in tip
    assert not any("<x-evil" in str(each) for each in (tip, page(client, corpus), *pages.values()))


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ({"unlabelled": lexelt("bank.n", instance(1))}, "has one use"),
        ({"unlabelled": lexelt("bank.n", *map(instance, range(9)))}, "have the same context"),
        ({"unlabelled": uses()}, "has no senses yet"),
        ({"unlabelled": uses(), "inventory": "lemma,pos,sense\nbank,n,money\n"}, "With no definition"),
        ({"test": uses()}, "has no use to map"),
    ],
)
def test_an_unusual_word_gets_a_plain_answer(api, user, client, given, answer):
    corpus = corpus_of(user, **given)
    assert answer in drawn(api, corpus)["notes"][0]
    assert answer in page(client, corpus).text
    assert answer in page(client, corpus, cluster=1).text


def test_a_failure_is_shown_and_can_be_tried_again(api, user, client, monkeypatch):
    def refuse(name):
        raise EncoderError("Hugging Face can't be reached.")

    corpus = banks(user)
    with monkeypatch.context() as patched:
        patched.setattr("ensemble.encoders.vectors.locate", refuse)
        assert drawn(api, corpus)["status"] == "failed"
    assert "can't be reached" in page(client, corpus).select_one("main > .error:not([hidden])").text
    assert drawn(api, corpus)["status"] == "ready"


def test_a_large_word_shows_a_sample_and_no_excluded_use(api, user, monkeypatch):
    monkeypatch.setattr("ensemble.maps.drawing.MOST_USES", 10)
    corpus = banks(user)
    first = drawn(api, corpus)["uses"][0]["instance"]
    set_excluded(user, corpus, [first], True)
    found = drawn(api, corpus)
    assert "shows 10 of the 23 uses" in found["notes"][0]
    assert first not in {use["instance"] for use in found["uses"]}
