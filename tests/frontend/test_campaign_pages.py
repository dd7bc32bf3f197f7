import csv
import io

import pytest
from bs4 import BeautifulSoup
from django.test import Client

from adjudication.models import Item
from corpora.models import Instance, Lexelt, Passage, Sense
from tests.campaign_support import Annotator, outcome, senses_of, start
from tests.support import member, streamed

HOSTILE = '=1+"<i onfocus=x>'


def screen(client, path, **message):
    reply = client.post(path, message, "application/json")
    assert reply.status_code == 200
    return reply.json()


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def disputed(api, run):
    """A campaign of two conflicts."""
    campaign = start(api, run.corpus, budget=2, name=HOSTILE, guidelines=HOSTILE)
    for place in range(2):
        person = Annotator(member(run.corpus, "annotator"))
        for item in person.finish(campaign, lambda item, place=place: [senses_of(item)[place]]):
            person.post("flags", item=item, comment=HOSTILE)
    return campaign


def test_what_people_wrote_stays_text_on_every_page_and_in_every_table(api, user, disputed):
    corpus, item, client = disputed.corpus, disputed.items.first(), signed_in(user)
    api.post("/api/v1/decisions/", {"instance": item.instance_id, "senses": ["U"], "reason": HOSTILE}, format="json")
    fresh = start(api, corpus, budget=5, name=HOSTILE, guidelines=HOSTILE, suggestions=True)
    own = Annotator(user).answer_next(fresh, "U")
    for model, field in ((Lexelt, "name"), (Instance, "name"), (Sense, "name"), (Sense, "definition")):
        for each in model.objects.exclude(name="U"):
            model.objects.filter(pk=each.pk).update(**{field: f"{HOSTILE}{each.pk}"})
    Passage.objects.update(text=f"{HOSTILE} " * 20)
    Instance.objects.update(start=0, end=len(HOSTILE) * 20)
    for number, judgement in enumerate(disputed.items.last().judgements.all()):
        type(judgement).objects.filter(user=judgement.user).update(annotator=f"{HOSTILE}{number}")
    at, mine, run = f"/campaigns/{disputed.pk}", f"/assignments/{fresh.pk}", f"/runs/{disputed.run_id}"
    pages = [f"{at}/{tab}" for tab in ("", "judgements/", "agreement/", "flags/", "conflicts/")]
    pages += [f"/corpora/{corpus.pk}/{tab}/" for tab in ("campaigns", "campaigns/new", "gold")]
    pages += ["/assignments/", f"{mine}/", f"{mine}/answers/", f"{run}/suspects/", f"{run}/adjudicate/"]
    sent = {path: client.get(path).text for path in pages}
    for path in (f"{mine}/", f"{mine}/items/{own}/", f"{at}/conflicts/", f"{run}/adjudicate/"):
        reply = screen(client, path)
        sent[f"{path} card"], sent[f"{path} senses"] = reply["cards"][0]["html"], "".join(reply["words"].values())
    assert [path for path, html in sent.items() if "<i onfocus" in html or "&lt;i onfocus" not in html] == []

    tables = [f"corpora/{corpus.pk}/{route}/" for route in ("judgements", "history")]
    tables += [f"{at[1:]}/agreement/?format=csv&table={key}" for key in ("annotators", "matrix", "words", "confusions")]
    for path in tables:
        cells = [cell for row in csv.reader(io.StringIO(streamed(api.get(f"/api/v1/{path}")))) for cell in row]
        assert any(cell.startswith(f"'{HOSTILE}") for cell in cells), path
        assert not any(cell.startswith("=") for cell in cells), path


def test_two_adjudicators_on_one_conflict_never_overwrite_each_other_unseen(user, disputed):
    path, others = f"/campaigns/{disputed.pk}/conflicts/", signed_in(member(disputed.corpus, "adjudicator"))
    card = screen(signed_in(user), path)["cards"][0]
    answer = {"action": "answer", "card": card["key"], "seen": card["seen"]}
    assert "error" not in screen(others, path, senses=["U"], **answer)
    refused = screen(signed_in(user), path, senses=["P"], **answer)
    assert "has just made this instance U" in refused["error"]
    assert outcome(Item.objects.get(instance=card["key"]).pk) == ("adjudicated", "adjudicated", ["U"])


def test_the_preview_names_the_words_that_lack_definitions(user, sample):
    Sense.objects.filter(lexelt__name="bank.n").update(definition="")
    plan = {"name": "Pilot", "order": "random", "judges": 2, "overlap": 0, "checks": 0, "rule": "unanimous", "seed": 0}
    preview = signed_in(user).post(f"/corpora/{sample.pk}/campaigns/new/", plan, headers={"HX-Request": "true"})
    assert "No definitions for <bdi>bank.n</bdi>." in preview.text


def test_the_test_split_takes_the_random_order_in_place_of_the_usual_one(user, run):
    client, path = signed_in(user), f"/corpora/{run.corpus_id}/campaigns/new/"
    untouched = {field.name: field.value() for field in client.get(path).context["form"] if field.value() is not None}
    form = untouched | {"split": "test"}
    assert "judged blind" in client.post(path, form | {"order": "suspect"}).text
    assert "is judged in random order" in client.post(path, form, headers={"HX-Request": "true"}).text
    assert client.post(path, form).status_code == 302
    assert list(run.corpus.campaigns.values_list("split", "order")) == [("test", "random")]


@pytest.mark.parametrize("page", ["adjudicate", "suspects"])
def test_make_it_a_campaign_keeps_the_part_of_speech(run, user, page):
    client = signed_in(user)
    link = BeautifulSoup(client.get(f"/runs/{run.pk}/{page}/?pos=v").text, "html.parser").find(
        "a", string="Make it a campaign"
    )
    form = BeautifulSoup(client.get(link["href"]).text, "html.parser")
    assert form.select_one("[name=pos] [selected]")["value"] == "v"
