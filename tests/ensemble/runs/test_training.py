"""What a run reads of a corpus, what it takes over from earlier runs, and the models that it may use."""

import pytest
from django.core.exceptions import ValidationError

from adjudication.judging.decisions import decide
from corpora.gold.history import amend
from corpora.gold.revisions import add_revision
from corpora.importing.store import store_corpus
from corpora.models import Instance, Sense
from ensemble.encoders.encoder import Encoder
from ensemble.encoders.models import locate
from ensemble.learning import pipeline
from ensemble.models import PredictionBlock, Run, TrainedWord
from ensemble.runs.deleting import delete_run
from ensemble.runs.launching import launch
from tests.support import SAMPLE, SAMPLE_FLAGS, corpus_of, do_jobs, instance, lexelt, load_word, record, streamed, train

QUICK = {"members": ["naive_bayes"], "combiners": ["vote"]}


def words_trained(monkeypatch):
    """The names of the words that are trained from now on, rather than reused."""
    names, real = [], pipeline.train_words

    def recorded(words, *rest):
        names.extend(word.name for word in words)
        return real(words, *rest)

    monkeypatch.setattr(pipeline, "train_words", recorded)
    return names


def predictions(run):
    blocks = PredictionBlock.objects.filter(system__run=run).order_by("system__name", "lexelt", "first")
    return [tuple(map(bytes, block)) for block in blocks.values_list("answers", "distribution")]


def calls_of(monkeypatch, owner, name):
    real, calls = getattr(owner, name), []
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


def change(corpus, *changes):
    amend(add_revision(corpus.pk, {}, "senses", None), changes)
    corpus.refresh_from_db()


def test_retraining_fits_only_the_changed_word_encodes_nothing_and_equals_a_full_run(
    sample, user, small_encoder, monkeypatch
):
    first = train(sample, user, "standard")
    assert {"svm", "joint_ridge"} <= set(first.config["members"])
    assert small_encoder in first.analysis["summary"]
    case = Instance.objects.filter(split="train").first()
    decide(user, case, ["U"])
    sample.refresh_from_db()

    trained, encoded = words_trained(monkeypatch), calls_of(monkeypatch, Encoder, "encode")
    second = train(sample, user, "standard")
    assert trained == [case.lexelt.name]
    TrainedWord.objects.update(fingerprint="")
    assert predictions(first) != predictions(second) == predictions(train(sample, user, "standard"))
    assert (len(trained), encoded) == (5, [])


def test_a_word_is_trained_again_when_anything_that_it_reads_has_changed(sample, user, monkeypatch):
    first, trained = train(sample, user, **QUICK), words_trained(monkeypatch)
    train(sample, user, **QUICK)
    delete_run(first)
    do_jobs()
    train(sample, user, **QUICK)
    assert not trained
    change(sample, (Sense.objects.get(name="bank.row"), {"definition": "a tier"}))
    change(sample, (Instance.objects.filter(lexelt__name="draw.v").last(), {"excluded": True}))
    train(sample, user, **QUICK)
    assert sorted(trained) == ["bank.n", "draw.v"]
    train(sample, user, seed=1, **QUICK)
    assert len(trained) == 6


def test_a_run_sees_senses_and_instances_as_they_were_at_its_revision(sample, user):
    before, bank = train(sample, user, **QUICK), sample.lexelts.get(name="bank.n")
    was, (excluded, moved) = load_word(before, bank.pk)[0], bank.instances.filter(split="train")[:2]
    change(sample, (excluded, {"excluded": True}), (moved, {"split": "test"}))
    change(sample, (bank.senses.get(name="bank.row"), {"retired": True}))
    after = train(sample, user, **QUICK)
    word, keys = load_word(after, bank.pk)
    assert excluded.pk not in keys
    assert word.gold[keys.tolist().index(moved.pk)] == ()
    assert set(was.senses) - set(word.senses) == {"bank.row"}
    assert word.entry.glosses["bank.river"] == ("the sloping land beside a river or canal", ())
    assert load_word(before, bank.pk)[0] == was


@pytest.mark.parametrize("preset", ["standard", "paper"])
def test_a_corpus_where_only_some_words_have_gold_trains(api, user, preset, request):
    if preset == "standard":
        request.getfixturevalue("small_encoder")
    words = [lexelt(name, *(instance(f"{name}{n}") for n in range(3))) for name in ("judged", "waiting", "gone")]
    corpus = corpus_of(user, unlabelled="".join(words), inventory="lemma,sense\njudged,x\nwaiting,y\nwaiting,z\n")
    decide(user, Instance.objects.get(name="judged0"), ["x"])
    change(corpus, *((each, {"excluded": True}) for each in Instance.objects.filter(lexelt__name="gone")))
    run = train(corpus, user, preset)
    assert (run.job.state, run.job.units.filter(state="failed").count()) == ("finished", 0)
    answers = streamed(api.get(f"/api/v1/runs/{run.pk}/export/", {"split": "unlabelled"}))
    assert answers == "judged judged1 x\njudged judged2 x\n" + "".join(f"waiting waiting{n} y\n" for n in range(3))


def test_an_unknown_language_gets_character_n_grams_and_no_encoder(client, user):
    stems = {"river": "vesi", "money": "raha"}
    words = {
        split: lexelt(
            "pankki.n",
            *(
                instance(f"{sense}{ending}", sense, context=f"{ending}{stem}{ending} <head>pankki</head>")
                for sense, stem in stems.items()
                for ending in endings
            ),
        )
        for split, endings in {"train": ["ssa", "lle", "kse", "nko", "tta"], "test": ["mme", "pun", "dyn"]}.items()
    }
    corpus = store_corpus("unknown", record("qaa", **words), user)
    run = train(corpus, user, "standard", encoders=[])
    assert run.scores["test"] == 1
    assert (run.config["encoders"], "svm" in run.config["members"]) == ([], True)
    assert run.analysis["summary"].startswith("Words; character n-grams. No encoder")
    client.force_login(user)
    assert "paraphrase-multilingual-MiniLM-L12-v2." in client.get(f"/corpora/{corpus.pk}/").text


@pytest.mark.parametrize(
    "options",
    [
        {"encoders": ["stranger/model"]},
        {"encoders": ["friend/../../etc"]},
        {"encoders": ["friend/.."]},
        {"encoders": ["friend/*"]},
        {"encoders": ["/models/ours/../theirs"]},
        {"spacy_model": "os"},
        {"spacy_model": str(SAMPLE)},
    ],
)
def test_only_the_operator_s_models_may_be_named(api, sample, settings, options):
    settings.ALLOWED_MODELS = ["friend/*", "/models/ours"]
    response = api.post("/api/v1/runs/", {"corpus": sample.pk, **options}, format="json")
    assert (response.status_code, "does not allow" in response.text) == (400, True)
    assert not Run.objects.exists()


def test_a_folder_is_used_once_it_is_listed_or_the_operator_has_named_it(sample, user, settings, small_encoder):
    folder = str(locate(small_encoder).folder)
    with pytest.raises(ValidationError, match="does not allow"):
        launch(sample, user, encoders=[folder])
    settings.ALLOWED_MODELS = [folder]
    launch(sample, user, encoders=[folder])
    settings.ALLOWED_MODELS = []
    launch(sample, None, encoders=[folder])
    assert launch(sample, user, encoders=[folder]).config["encoders"] == [folder]


def test_offline_with_no_model_the_launch_offers_paper(installed):
    installed.environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(installed.folder / "empty")}
    installed.run("import_corpus", "mine", *SAMPLE_FLAGS)
    refused = installed.run("train", "mine", check=False)
    assert refused.returncode == 1
    assert "can't be reached. The preset “paper” needs no model." in refused.stderr


def test_the_form_names_encoders_and_offers_paper_when_one_is_missing(client, sample, user, settings, tmp_path):
    settings.ALLOWED_MODELS = [str(tmp_path)]
    client.force_login(user)
    form = client.get(f"/corpora/{sample.pk}/").context["form"]
    posted = {field.name: field.value() for field in form if field.value() not in (None, False)}
    assert posted["encoders"] == "Xenova/all-MiniLM-L6-v2"
    posted["encoders"] = f" {tmp_path},"
    page = client.post(f"/corpora/{sample.pk}/", posted).text
    assert "has no config.json" in page
    assert '<button name="instead" value="paper">' in page
    client.post(f"/corpora/{sample.pk}/", posted | {"instead": "paper"})
    assert Run.objects.get().config["preset"] == "paper"
