import json
import unicodedata

import pytest

from corpora.models import Instance
from ensemble.models import PredictionBlock
from ensemble.runs.combining import launch_combination
from ensemble.runs.launching import launch
from tests.support import SAMPLE_FLAGS, api_as, corpus_of, do_jobs, instance, lexelt, member, streamed, train, upload

RIVER = "We fished from the muddy bank of the river."
STORY = f"{RIVER} She drew a picture of it.\n\nThe bank charged a fee for the loan."


@pytest.fixture
def run(sample, user):
    return train(sample, user, members=["naive_bayes", "cosine"], combiners=["em"])


def ask(api, run, text, **more):
    return api.post(f"/api/v1/runs/{run.pk}/predict/", {"text": text, **more}, format="json")


def tags(api, run, text, **more):
    response = ask(api, run, text, **more)
    assert response.status_code == 200, response.text
    return response.json()["tags"]


def exported(api, run, split, system="consensus"):
    lines = streamed(api.get(f"/api/v1/runs/{run.pk}/export/", {"format": "jsonl", "split": split, "system": system}))
    return {record["instance"]: record for record in map(json.loads, lines.splitlines())}


@pytest.mark.parametrize("preset", ["standard", "paper"])
def test_a_stored_test_instance_s_text_gets_its_stored_prediction(api, sample, user, preset, request):
    if preset == "standard":
        request.getfixturevalue("small_encoder")
    run = train(sample, user, preset)
    stored, cosine = exported(api, run, "test"), exported(api, run, "test", "cosine")
    assert len(stored) == 80
    for case in Instance.objects.filter(split="test"):
        (tag,) = tags(api, run, case.text, span=case.spans[0], word=case.lexelt.name)
        assert (tag["sense"], tag["votes"]["cosine"]) == (stored[case.pk]["sense"], cosine[case.pk]["sense"])
        assert tag["confidence"] == pytest.approx(stored[case.pk]["confidence"], abs=2e-6)


def test_known_words_are_found_in_any_inflection(api, run):
    found = tags(api_as(member(run.corpus, "viewer")), run, "She drew a picture of the muddy banks of the river.")
    assert [(tag["form"], tag["lexelt"], tag["sense"]) for tag in found] == [
        ("drew", "draw.v", "draw.sketch"),
        ("banks", "bank.n", "bank.river"),
    ]
    assert found[1]["definition"] == "the sloping land beside a river or canal"
    assert list(found[1]["votes"]) == ["naive_bayes", "cosine"]
    assert found[1]["confidence"] == max(found[1]["distribution"].values())
    assert [tag["form"] for tag in tags(api, run, STORY, word="draw.v")] == ["drew"]


@pytest.mark.parametrize(
    "before", ["👩‍👩‍👧 🙂 ", unicodedata.normalize("NFD", "Zoé’s café. "), " \r\n", "word " * 9000]
)
def test_what_precedes_a_target_moves_its_span_and_no_more(api, run, before):
    span = [len(before) + RIVER.index("bank"), len(before) + RIVER.index(" of")]
    for tagged in (
        tags(api, run, before + RIVER),
        tags(api, run, before + RIVER.replace("bank", "[[bank]]")),
        tags(api, run, before + RIVER, span=span),
    ):
        assert [(tag["span"], tag["sense"]) for tag in tagged] == [(span, "bank.river")]


def test_text_with_no_known_word_gets_a_plain_answer(api, run):
    assert ask(api, run, "Nothing here.").json()["note"] == "None of this run's words is in the text."
    (tag,) = tags(api, run, "The [[shore]] by the bank.")
    assert (tag["lexelt"], tag["sense"], tag["definition"], tag["confidence"]) == (None,) * 4
    assert "“shore” is not a form" in tag["note"]
    assert tags(api, run, "The muddy [[shore]] of the river.", word="bank.n")[0]["sense"] == "bank.river"


def test_satellites_are_read(api, user):
    phrasal = '<head sats="s{0}">call</head> it <sat id="s{0}">off</sat>'
    training = [instance(f"a{n}", "cancel", context=phrasal.format(n)) for n in range(8)]
    training += [instance(f"b{n}", "name", context="<head>call</head> it off") for n in range(9)]
    run = train(corpus_of(user, train=lexelt("call.v", *training)), user, members=["svm"])
    assert tags(api, run, "call it off", span=[0, 4], satellites=[[8, 11]])[0]["sense"] == "cancel"
    assert tags(api, run, "call it off", span=[0, 4])[0]["sense"] == "name"


def test_a_request_that_cannot_be_met_says_why(api, run, user):
    for text, more, reason in [
        ("🙂🙂 the bank here", {"span": [9, 13]}, "not a whole word"),  # counted in UTF-16
        (RIVER, {"span": [25, 900]}, "not a whole word"),
        (RIVER, {"span": [25, 29], "satellites": [[25, 32]]}, "overlap"),
        (RIVER, {"satellites": [[0, 2]]}, "need its span"),
        (RIVER, {"word": "shore.n"}, "has no word"),
        ("a [[ ]] bank", {}, "must hold a word"),
        ("a\0bank", {}, "Null"),
        ("bank " * 2001, {}, "more than 2,000 targets"),
        ("x" * 100_001, {}, "more than 100,000 characters"),
    ]:
        response = ask(api, run, text, **more)
        assert (response.status_code, reason in response.text) == (400, True), response.text
    combination = launch_combination(run.corpus, user, [run.systems.first().pk], "vote")
    do_jobs()
    assert "only combines" in ask(api, combination, RIVER).text
    assert ask(api, launch(run.corpus, user, "paper"), RIVER).status_code == 409
    assert ask(api_as(member(run.corpus, "annotator")), run, RIVER).status_code == 404


def test_a_file_s_instances_are_answered_once_and_reach_the_queue(api, run):
    scores = api.get(f"/api/v1/runs/{run.pk}/scores/").json()
    assert upload(api, {"story.txt": STORY}, run.corpus, run=run.pk)["job"]["state"] == "finished"
    added = exported(api, run, "unlabelled")
    assert [record["sense"] for record in added.values()] == [tag["sense"] for tag in by_word(tags(api, run, STORY))]
    queue = api.get(f"/api/v1/runs/{run.pk}/queue/", {"split": "unlabelled", "min_dissenters": 0}).json()["results"]
    assert {case["instance"] for case in queue} == added.keys()
    reasons = api.get(f"/api/v1/runs/{run.pk}/instances/{queue[0]['instance']}/reasons/").json()["members"]
    assert {reason["system"]: reason["sense"] for reason in reasons} == queue[0]["answers"]
    assert api.get(f"/api/v1/runs/{run.pk}/scores/").json() == scores

    blocks = PredictionBlock.objects.count()
    upload(api, {"story.txt": STORY}, run.corpus, run=run.pk)
    assert PredictionBlock.objects.count() == blocks


def by_word(found):
    return sorted(found, key=lambda tag: tag["lexelt"])


def test_an_upload_names_only_a_run_of_its_own_corpus(api, run, user):
    other = corpus_of(user, train=lexelt("bank.n", instance("a", "x")))
    with pytest.raises(AssertionError, match="is not a run of a corpus"):
        upload(api, {"story.txt": STORY}, other, run=run.pk)


def test_the_page_tags_text_and_keeps_it_text(client, run, user):
    client.force_login(user)
    page = client.post(f"/runs/{run.pk}/predict/", {"text": f"<script>x</script> {RIVER}"}).text
    assert "the sloping land beside a river" in page
    assert "<script>x" not in page
    assert "It knows bank.n, bright.a" in client.post(f"/runs/{run.pk}/predict/", {"text": "Nothing."}).text


def test_the_command_tags_a_pipe_and_adds_a_text(installed):
    installed.run("import_corpus", "mine", *SAMPLE_FLAGS)
    installed.run("train", "mine", "--preset", "paper", "--members", "cosine", "--combiners", "vote")
    found = [json.loads(line) for line in installed.run("predict", "mine", input=STORY).stdout.splitlines()]
    assert [(tag["line"], STORY[slice(*tag["span"])]) for tag in found[:3]] == [(1, "bank"), (1, "drew"), (3, "bank")]
    apart = [json.loads(line) for line in installed.run("predict", "mine", "--lines", input=STORY).stdout.splitlines()]
    assert (apart[2]["line"], apart[2]["span"], apart[2]["sense"]) == (3, [4, 8], "bank.finance")
    installed.run("predict", "mine", "--add", input=STORY)
    assert len(installed.run("export_predictions", "mine", "--split", "unlabelled").stdout.splitlines()) == len(found)


def test_bold_type_marks_no_target(api, run):
    tagged = api.post(f"/api/v1/runs/{run.pk}/predict/", {"text": "The **big** <b>old</b> bank drew cash."}).json()
    assert [each["lexelt"] for each in tagged["tags"]] == ["bank.n", "draw.v"]


def test_a_run_refuses_an_encoder_that_has_changed(api, run, small_encoder):
    run.config["encoders"], run.versions[small_encoder] = [small_encoder], "other weights"
    run.save()
    assert "has changed since" in api.post(f"/api/v1/runs/{run.pk}/predict/", {"text": "A bank."}).text
