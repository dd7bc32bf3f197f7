import pytest

from adjudication.agreement.counted import CountedJudgements
from adjudication.judging.decisions import decide_in_bulk
from corpora.models import Corpus
from tests.campaign_support import senses_of, start
from tests.support import upload


def tables(api, campaign, **query):
    found = api.get(f"/api/v1/campaigns/{campaign.pk}/agreement/", query).json()["tables"]
    return {table["key"]: table for table in found}


def observed(campaign, *how):
    overall = CountedJudgements(campaign, *how).agreement.overall
    return overall.instances, overall.estimates["observed"].value


def test_the_croatian_folder_gives_its_reference_values(api, public_data):
    files = {path.name: path.read_bytes() for path in (public_data / "cro36wsd").iterdir()}
    notes = upload(api, files, name="Croatian")["notes"]
    assert "Judgements that count: 21,600. Instances: 10,800. Waiting for an adjudicator: 991." in notes
    campaign = Corpus.objects.get().campaigns.get()
    assert observed(campaign) == (10_800, pytest.approx(1 - 991 / 10_800))
    pair = CountedJudgements(campaign).agreement.pairs[0, 1]
    assert (pair.instances, round(pair.estimates["observed"].value, 4)) == (1080, 0.9213)
    word = CountedJudgements(campaign, word="aktivan.a").agreement.overall
    assert (word.instances, *(round(word.estimates[n].value, 4) for n in ("observed", "alpha"))) == (300, 0.82, 0.7482)


def test_only_first_blind_judgements_count_unless_others_are_asked_for(api, run, people, user):
    campaign, (one, other, _) = start(api, run.corpus, budget=4), people
    changed, _ = [one.answer_next(campaign, "U") for _ in range(2)]
    for sense in "PU":
        other.answer_next(campaign, sense)
    one.say(changed, "P")
    decide_in_bulk(user, run.corpus, [campaign.items.filter(state="open").first().instance_id], ["U"], replace=True)
    api.patch(f"/api/v1/campaigns/{campaign.pk}/", {"suggestions": True})
    for person in (one, other):
        person.finish(campaign)
    assert (observed(campaign), observed(campaign, "current")) == ((2, 0.5), (3, 1))
    report = tables(api, campaign)
    assert "First, blind judgements. Instances: 2 chosen for least consensus." in report["overall"]["note"]
    assert {one.name, other.name, "Consensus (Stacking)"} <= {row[0] for row in report["matrix"]["rows"]}


def test_coarse_agreement_forgives_a_sibling_sense(api, sample, people):
    campaign = start(api, sample, budget=1)
    [item] = people[0].take(campaign)
    siblings = senses_of(item)[:2]
    campaign.items.get().lexelt.senses.filter(name__in=siblings).update(parent="family")
    for person, sense in zip(people, siblings, strict=False):
        person.answer_next(campaign, sense)
    assert (observed(campaign), observed(campaign, "first", "", "coarse")) == ((1, 0), (1, 1))


def test_each_count_links_to_the_instances_behind_it(api, client, user, sample, people):
    campaign = start(api, sample, budget=9, judges=3, checks=2, words=["bank.n"])
    for number, person in enumerate(people, 1):
        person.finish(campaign, lambda item, number=number: [senses_of(item)[item % number % 2]])
    client.force_login(user)
    report = client.get(f"/campaigns/{campaign.pk}/agreement/").context["tables"]
    counts = [
        cell
        for table in report
        for row in table.rows
        for cell, heading in zip(row, table.headings, strict=True)
        if heading.kind == "count" and cell.link
    ]
    assert len(counts) == 3 + 3 + 3 + 1 + 1
    assert [client.get(cell.link).context["page"].paginator.count for cell in counts] == [c.value for c in counts]


def test_the_page_follows_an_answer_that_is_changed_or_undone(api, client, user, sample, people):
    def shown():
        return client.get(f"/campaigns/{campaign.pk}/agreement/?counted=current").context["tables"][0].rows[0][1].value

    campaign = start(api, sample, budget=1)
    item, _ = [person.answer_next(campaign, "U") for person in people[:2]]
    client.force_login(user)
    assert shown() == 1
    changed = people[0].say(item, "P").json()["id"]
    assert shown() == 0
    people[0].post(f"judgements/{changed}/undo")
    assert shown() == 1


def test_reliability_takes_three_people_who_overlap(api, sample, people):
    def reliabilities():
        return [row[4] for row in tables(api, campaign)["annotators"]["rows"]]

    campaign = start(api, sample, budget=4, judges=3)
    people[0].finish(campaign)
    people[1].finish(campaign, lambda item: ["UP"[item % 2]])
    assert reliabilities() == [None, None]
    people[2].finish(campaign)
    first, second, third = reliabilities()
    assert second < min(first, third)


def test_not_this_word_is_spelt_out(api, client, user, sample, people):
    campaign = start(api, sample, budget=1)
    people[0].answer_next(campaign, "NOT_THIS_WORD")
    people[1].answer_next(campaign, "U")
    assert tables(api, campaign)["confusions"]["rows"][0][2:] == ["Not this word", "U (Unassignable)"]
    client.force_login(user)
    assert "has “not this word”" in client.get(f"/campaigns/{campaign.pk}/judgements/?answer=NOT_THIS_WORD").text
