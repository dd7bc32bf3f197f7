import json
import re
from collections import defaultdict

import pytest

from adjudication.judging.decisions import decide
from corpora.browse import find_instances, split_sizes, summarise_words
from corpora.gold.revisions import gold_of, sources_of
from corpora.models import Corpus, Instance, Sense
from tests.raw_text import text_files
from tests.support import corpus_of, instance, lexelt, streamed, train, upload

SPLITS = Instance.Split.values


@pytest.fixture
def raw(api):
    return Corpus.objects.get(pk=upload(api, text_files(), name="Raw", language="en")["corpus"])


def post(api, corpus, action, **body):
    response = api.post(f"/api/v1/corpora/{corpus.pk}/{action}/", body, format="json")
    corpus.refresh_from_db()
    return response


def keys(corpus, **filters):
    return list(find_instances(corpus, **filters).values_list("id", flat=True))


def exported(api, corpus, **query):
    lines = streamed(api.get(f"/api/v1/corpora/{corpus.pk}/export/", {"format": "jsonl", **query})).splitlines()
    return {record["id"]: record for record in map(json.loads, lines)}


def test_labels_in_bulk_are_one_step_that_one_undo_takes_back(api, sample, user):
    chosen, before = keys(sample, word="bank.n", split="train", pattern="the [bank]"), exported(api, sample)
    single = api.post("/api/v1/decisions/", {"instance": chosen[0], "senses": ["bank.row"]}, format="json")
    assert single.status_code == 201
    decided = exported(api, sample)
    made = post(api, sample, "bulk", instances=chosen, senses=["bank.river"], replace=True).json()
    assert len(chosen) > 5
    assert keys(sample, source="bulk", sense="bank.river") == chosen
    assert api.post(f"/api/v1/decisions/{made['id']}/undo/").status_code == 200
    assert exported(api, sample) == decided != before
    assert sources_of(chosen[:2], sample.revision + 1) == {chosen[0]: "adjudicated", chosen[1]: "import"}


def test_labels_in_bulk_never_overwrite_unseen_or_span_words(api, sample):
    chosen, seen = keys(sample, word="bank.n")[:3], sample.revision
    post(api, sample, "bulk", instances=chosen[:1], senses=["bank.row"], replace=True)
    assert (
        post(api, sample, "bulk", instances=chosen, senses=["bank.river"], seen=seen, replace=True).status_code == 409
    )
    assert "one word" in post(api, sample, "bulk", instances=keys(sample), senses=["U"]).text


@pytest.mark.parametrize("sense", ["river", "NOT_THIS_WORD"])
@pytest.mark.parametrize("looked", [True, False])
def test_labels_in_bulk_replace_none_unless_asked(api, raw, sense, looked):
    chosen = keys(raw, word="bank.n")[:3]
    post(api, raw, "bulk", instances=chosen[:1], senses=[sense])
    before, seen = raw.revision, {"seen": raw.revision} if looked else {}
    refused = post(api, raw, "bulk", instances=chosen, senses=["money"], **seen)
    assert (refused.status_code, "replace=true" in refused.text, raw.revision) == (409, True, before)
    made = post(api, raw, "bulk", instances=chosen, senses=["money"], replace=True, **seen).json()
    assert (made["labelled"], made["replaced"], keys(raw, sense="money")) == (3, 1, chosen)


def test_excluded_instances_block_no_action_in_bulk(api, raw):
    chosen = keys(raw, word="bank.n")[:3]
    post(api, raw, "exclude", instances=chosen[:1])
    made = post(api, raw, "bulk", instances=chosen, senses=["money"]).json()
    assert (made["labelled"], made["excluded"], keys(raw, sense="money")) == (2, 1, chosen[1:])
    [campaign] = post(api, raw, "send-back", instances=chosen).json()
    assert campaign["progress"]["instances"] == 2


def test_an_excluded_instance_counts_in_no_split(api, raw):
    def counts():
        word, sizes = summarise_words(raw, [raw.lexelts.get(name="bank.n")])[0], split_sizes([raw])[raw.pk]
        assert [sizes[split] for split in SPLITS] == [len(keys(raw, split=split)) for split in SPLITS]
        assert [getattr(word, split) for split in SPLITS] == [len(keys(raw, word="bank.n", split=s)) for s in SPLITS]
        return word.train, word.unlabelled

    banks = keys(raw, word="bank.n")
    post(api, raw, "bulk", instances=banks[:5], senses=["money"])
    post(api, raw, "exclude", instances=[*banks[:2], banks[-1]])
    assert counts() == (3, len(banks) - 6)
    assert keys(raw, source="excluded", split="train") == banks[:2]
    assert [api.get(f"/api/v1/instances/{banks[n]}/").json()["split"] for n in (0, -1)] == ["train", "unlabelled"]
    post(api, raw, "exclude", instances=banks, excluded=False)
    assert counts() == (5, len(banks) - 5)


def test_an_instance_joins_training_when_it_gets_gold(api, raw):
    total, chosen = len(keys(raw)), keys(raw, word="bank.n")[:7]
    post(api, raw, "bulk", instances=chosen, senses=["money"])
    assert keys(raw, split="train") == chosen
    assert len(keys(raw, split="unlabelled")) == total - 7
    sizes = split_sizes([raw])[raw.pk]
    assert (sizes["train"], sizes["unlabelled"]) == (7, total - 7)
    assert len(exported(api, raw, split="train")) == 7
    assert api.get(f"/api/v1/instances/{chosen[0]}/").json()["split"] == "train"


def test_an_excluded_instance_leaves_exports_and_scores_and_returns_with_its_gold(api, run, user):
    def scored(run, revision=""):
        query = {"split": "test", "min_dissenters": 0, "labelled": True, "revision": revision}
        return api.get(f"/api/v1/runs/{run.pk}/disagreements/", query).json()["count"]

    corpus, before, size = run.corpus, exported(api, run.corpus), scored(run)
    chosen = [keys(corpus, split=split)[0] for split in ("train", "test")]
    assert post(api, corpus, "exclude", instances=chosen, reason="Garbled").json()["changed"] == 2
    assert len(exported(api, corpus)) == len(before) - 2
    assert exported(api, corpus, revision="imported") == before
    assert (scored(run), scored(run, "latest"), scored(train(corpus, user))) == (size, size - 1, size - 1)
    assert post(api, corpus, "bulk", instances=chosen[:1], senses=["U"]).status_code == 409
    post(api, corpus, "exclude", instances=chosen, excluded=False)
    assert exported(api, corpus) == before


def test_a_corrected_target_keeps_its_gold_and_its_past(api, sample):
    case, before = Instance.objects.first(), exported(api, sample)
    first_word = case.text.index(" ", 1)
    route = f"/api/v1/instances/{case.pk}/target/"
    assert api.post(route, {"start": 0, "end": first_word + 1}).json() == {"spans": [[0, first_word]], "warning": ""}
    assert exported(api, sample)[case.name] == before[case.name] | {"spans": [[0, first_word]], "target": "Inside"}
    assert exported(api, sample, revision="imported") == before
    assert case.pk in keys(Corpus.objects.get(), pattern=f"[{case.text[:first_word]}]")
    for start, end in ((5, 5), (9, 3), (0, len(case.text) + 1), (first_word, first_word + 1)):
        assert api.post(route, {"start": start, "end": end}).status_code == 400


def test_corrections_are_undone_one_by_one_with_every_part_of_the_target(api, user):
    context = 'They <head sats="s">carried</head> it <sat id="s">out</sat> and <head>carried</head> on'
    corpus = corpus_of(user, train=lexelt("carry.v", instance(1, "a", context=context)))
    route, states = f"/api/v1/instances/{Instance.objects.get().pk}/target/", []
    assert (len(Instance.objects.get().spans), Instance.objects.get().satellites) == (2, [[16, 19]])
    for start, end in ((16, 19), (0, 4), (5, 12)):
        states.append((Instance.objects.values().get(), exported(api, corpus)))
        api.post(route, {"start": start, "end": end})
    for state in reversed(states):
        assert api.delete(route).json()["spans"] == state[0]["spans"]
        assert (Instance.objects.values().get(), exported(api, corpus)) == state
    assert api.delete(route).status_code == 409
    assert exported(api, corpus, revision=2)["1"]["target"] == "out"


def test_the_page_undoes_only_the_correction_that_it_showed(client, sample, user):
    case = Instance.objects.first()
    page = f"/instances/{case.pk}/"
    client.force_login(user)
    for end in (3, 6):
        shown = client.post(f"{page}target/", {"start": 0, "end": end}, follow=True).text
    assert re.findall(r'value="(\d+)">Undo the correction', shown) == ["3"]
    client.post(f"{page}undo-target/", {"revision": 2})
    assert Instance.objects.first().spans == [[0, 6]]
    for revision in (3, 2):
        shown = client.post(f"{page}undo-target/", {"revision": revision}, follow=True).text
    assert (Instance.objects.first().spans, "Undo the correction" in shown) == (case.spans, False)


def test_not_this_word_is_an_answer_and_not_the_lack_of_one(api, client, user, raw):
    everything = keys(raw)
    ruled, undone, excluded = everything[:3]
    for key in (ruled, excluded, undone):
        made = api.post("/api/v1/decisions/", {"instance": key, "senses": ["NOT_THIS_WORD"]}, format="json").json()
    api.post(f"/api/v1/decisions/{made['id']}/undo/")
    post(api, raw, "exclude", instances=[excluded])
    assert keys(raw, source="not_this_word") == [ruled]
    assert keys(raw, source="none") == [undone, *everything[3:]]
    client.force_login(user)
    assert [">not this word<" in client.get(f"/instances/{key}/").text for key in (ruled, undone)] == [True, False]
    post(api, raw, "exclude", instances=[excluded], excluded=False)
    assert keys(raw, source="not_this_word") == [ruled, excluded]


@pytest.mark.parametrize(
    ("text", "start", "end", "warned"),
    [("riverbank", 5, 9, True), ("banks", 0, 4, True), ("river-bank", 6, 10, False), ("去银行了", 1, 3, False)],
)
def test_part_of_a_word_becomes_the_target_with_a_warning(api, user, text, start, end, warned):
    corpus_of(user, train=lexelt("w", instance(1, context=f"{text} <head>w</head>")))
    made = api.post(f"/api/v1/instances/{Instance.objects.get().pk}/target/", {"start": start, "end": end}).json()
    assert (made["spans"], "only part of a word" in made["warning"]) == ([[start, end]], warned)


def test_the_test_split_is_seeded_and_keeps_documents_whole(api, raw):
    def drawn(corpus, seed):
        assert post(api, corpus, "test-split", percent=30, seed=seed).status_code == 200
        return {each.name for each in find_instances(corpus, split="test")}

    twins = [Corpus.objects.get(pk=upload(api, text_files(), name=name, language="en")["corpus"]) for name in "AB"]
    assert drawn(raw, 1) == drawn(twins[0], 1) != drawn(twins[1], 2)
    splits = defaultdict(set)
    for each in find_instances(raw):
        splits[each.lexelt.name, each.document].add(each.split)
    assert {len(own) for own in splits.values()} == {1}
    assert 0.24 < len(keys(raw, split="test")) / len(keys(raw)) < 0.36
    assert post(api, raw, "test-split").status_code in (400, 409)


def test_the_test_split_s_labels_change_no_prediction(api, raw, user):
    def predictions():
        return streamed(api.get(f"/api/v1/runs/{train(raw, user).pk}/export/?format=csv&split=unlabelled"))

    post(api, raw, "test-split", percent=40)
    free = keys(raw, word="bank.n", split="unlabelled")
    post(api, raw, "bulk", instances=free[:8], senses=["money"])
    post(api, raw, "bulk", instances=free[8:16], senses=["river"])
    before, held = predictions(), keys(raw, word="bank.n", split="test")
    assert "never in bulk" in post(api, raw, "bulk", instances=held, senses=["other"]).text
    for each in Instance.objects.filter(pk__in=held):
        decide(user, each, ["other"])
    raw.refresh_from_db()
    assert len(gold_of(Instance.objects.filter(pk__in=held), raw.revision)) > 16
    assert predictions() == before


def test_a_later_test_split_changes_nothing_of_an_earlier_run(api, raw, user):
    def seen(run):
        exports = (f"/api/v1/runs/{run.pk}/export/?format=csv&split={split}" for split in ("train", "unlabelled"))
        return api.get(f"/api/v1/runs/{run.pk}/scores/").json(), *map(streamed, map(api.get, exports))

    banks = keys(raw, word="bank.n")
    post(api, raw, "bulk", instances=banks[:20], senses=["money"])
    post(api, raw, "bulk", instances=banks[20:40], senses=["river"])
    before = seen(earlier := train(raw, user))
    post(api, raw, "test-split", percent=30)
    assert seen(earlier) == before == seen(train(raw, user, revision=earlier.revision))
    paged = api.get(f"/api/v1/runs/{earlier.pk}/predictions/?split=train").json()["results"]
    assert [each["split"] for each in paged] == ["train"] * 40
    assert {row["split"] for row in seen(train(raw, user))[0]} == {"train", "test"}
    systems = list(earlier.systems.filter(votes=True).values_list("id", flat=True))
    assert "Train again" in api.post("/api/v1/runs/combine/", {"corpus": raw.pk, "systems": systems}).text


def test_an_undo_that_would_bring_back_a_retired_sense_is_refused_whole(api, sample):
    chosen = keys(sample, word="bank.n", split="train")
    made = post(api, sample, "bulk", instances=chosen, senses=["bank.finance"], replace=True).json()
    api.patch(f"/api/v1/senses/{Sense.objects.get(name='bank.row').pk}/", {"retired": True})
    assert "has been retired" in api.post(f"/api/v1/decisions/{made['id']}/undo/").json()["detail"]
    assert keys(Corpus.objects.get(), source="bulk") == chosen
