import csv
import hashlib
import io
import zipfile

import pytest

from adjudication.editing import instances, senses, splits
from adjudication.judging.decisions import decide, decide_in_bulk
from adjudication.models import Item, Judgement
from corpora.browse import find_instances
from corpora.models import Corpus, Release
from tests.campaign_support import Annotator, start
from tests.raw_text import text_files
from tests.support import do_jobs, member, train, upload


def release(api, corpus, name="v1", **terms):
    made = api.post("/api/v1/releases/", {"corpus": corpus.pk, "name": name, "licence": "CC0", **terms})
    assert made.status_code == 202, made.json()
    do_jobs()
    return download(api, made.json()["id"])


def download(api, key):
    response = api.get(f"/api/v1/releases/{key}/archive/")
    assert response.status_code == 200, api.get(f"/api/v1/releases/{key}/").json()
    return b"".join(response.streaming_content)


def files_of(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name.partition("/")[2]: opened.read(name).decode() for name in opened.namelist()}


def source_name(archive):
    return f"sources/{hashlib.sha256(files_of(archive)['README.md'].encode()).hexdigest()[:8]}.md"


@pytest.fixture
def made(api, user):
    """From raw text, with labels reached in every way, a split sense, a test split and an exclusion."""
    corpus = Corpus.objects.get(pk=upload(api, text_files(), name="Raw", language="en", per_word=40)["corpus"])
    splits.set_aside(user, corpus, 20)
    one, two = (Annotator(member(corpus, "annotator")) for _ in range(2))
    plan = {"order": "random", "words": ["bank.n"], "guidelines": "A *canal* has banks too."}
    pilot = start(api, corpus, name="Pilot", budget=12, **plan)
    one.finish(pilot, lambda item: [["money"], ["river"], ["other"]][item % 3])
    two.finish(pilot, lambda item: [["money"], ["river"], ["other"], ["U"]][item % 3 if item % 4 else 3])
    decide(user, pilot.items.filter(state=Item.State.CONFLICT).first().instance, ["river"])
    one.finish(start(api, corpus, name="Test", split="test", judges=1, **plan), lambda item: ["money"])
    draws = [each.pk for each in find_instances(corpus, word="draw.v", split="unlabelled")]
    decide_in_bulk(user, corpus, draws[:5], ["pull"])
    decide(user, pilot.items.filter(state=Item.State.CONFLICT).first().instance, ["NOT_THIS_WORD"])
    instances.set_excluded(user, corpus, draws[:1], True)
    parts = [{"id": "store", "definition": "a stock"}, {"id": "row", "definition": "=a line"}]
    senses.split(user, corpus.lexelts.get(name="bank.n").senses.get(name="other"), parts)
    return Corpus.objects.get(pk=corpus.pk)


def test_the_archive_says_what_it_holds_and_names_nobody(api, made):
    files = files_of(release(api, made, notes="From the sample."))
    assert set(files) == {
        *("train.xml", "train.key", "test.xml", "test.key", "unlabelled.xml", "senses.csv", "sensemap"),
        *("judgements.csv", "README.md", "wsdweb-release.json"),
        *("guidelines/1-pilot.md", "guidelines/2-test.md", "guidelines/3-second-look-bankn-split-other-into-store.md"),
    }
    for source in ("agreed", "adjudicated", "bulk"):
        assert f'label_source="{source}"' in files["train.xml"]
    assert 'label_source="judged"' in files["test.xml"]
    assert "<answer" not in files["test.xml"]
    assert "row 2 other" in files["sensemap"]
    for fact in (
        "Licence: CC0",
        "From the sample.",
        "Instances: 79",
        "up to 40 at random",
        "20% as a test",
        "With two judgements or more: 12, too few for a coefficient",
    ):
        assert fact in files["README.md"]
    assert files["README.md"].count("Documents searched") == 1
    assert "instances judged: 12 random" in files["README.md"]
    assert files["unlabelled.xml"].count("label_source=") == 1  # not this word
    assert "annotator1" in files["judgements.csv"]
    assert "manager" not in files["judgements.csv"]


def test_real_names_stay_out(api, sample):
    person = member(sample, "annotator")
    person.username = "real-name"
    person.save()
    Annotator(person).finish(start(api, sample, name="Pilot", order="random", budget=3))
    files = files_of(release(api, sample))
    assert files["judgements.csv"].count("annotator1") == 3
    assert "real-name" not in "".join(files.values())


def test_it_is_the_same_bytes_each_time_whatever_happens_later(api, made, user):
    first, stored = release(api, made), Release.objects.get()
    assert hashlib.sha256(first).hexdigest() == stored.sha256
    Annotator(member(made, "annotator")).finish(start(api, made, name="More", order="random", budget=3, judges=1))
    senses.merge(user, made.lexelts.get(name="bank.n").senses.get(name="money"), "river")
    instances.set_excluded(user, made, [made.campaigns.get(name="Pilot").items.first().instance_id], True)
    assert "1 instance" in upload(api, {"later.txt": "A new bank opened."}, made)["notes"][0]
    assert download(api, stored.pk) == first
    kept = {name: text for name, text in files_of(first).items() if name.endswith((".xml", ".key", ".csv"))}
    assert api.delete(f"/api/v1/releases/{stored.pk}/").status_code == 204
    assert kept.items() <= files_of(release(api, made, revision=stored.revision)).items()


def test_making_it_twice_gives_the_same_bytes(api, made):
    first = release(api, made)
    api.delete(f"/api/v1/releases/{Release.objects.get().pk}/")
    assert release(api, made) == first


@pytest.mark.parametrize("corpus", ["made", "sample"])
def test_it_imports_back_whole(api, corpus, request):
    def contents(archive):
        files = files_of(archive)
        del files["README.md"], files["wsdweb-release.json"]
        # An import learns a word's forms from its targets.
        listed = [row[:6] + row[7:] for row in csv.reader(files.pop("senses.csv").splitlines())]
        judged = sorted(files.pop("judgements.csv", "").splitlines())
        return (
            listed,
            judged,
            sorted(files.pop(name) for name in list(files) if "guidelines/" in name),
            {name: text.splitlines() for name, text in files.items()},
        )

    archive = release(api, request.getfixturevalue(corpus))
    imported = upload(api, {"release.zip": archive}, name="Again")
    assert imported["job"]["state"] == "finished", imported["job"]
    *again, files = contents(release(api, Corpus.objects.get(name="Again")))
    *first, first_files = contents(archive)
    assert files.pop(source_name(archive)) == files_of(archive)["README.md"].splitlines()
    assert (again, files.keys()) == (first, first_files.keys())
    for name, lines in files.items():
        assert lines == first_files[name], name


def test_an_imported_card_keeps_its_licence_through_later_releases(api, client, user, sample):
    first = release(api, sample, licence="CC BY 4.0", notes="Cite <us>.")
    copy = Corpus.objects.get(pk=upload(api, {"v1.zip": first}, name="Copy")["corpus"])
    assert "no gold sense" not in " ".join(upload(api, {"v1.zip": first}, copy)["notes"])
    client.force_login(user)
    page = client.get(f"/corpora/{copy.pk}/releases/").text
    assert (page.count("Licence: CC BY 4.0"), page.count("Cite &lt;us&gt;.")) == (1, 1)

    second = release(api, copy, "v2")
    assert (
        f"Includes Sample, release v1, whose own licence and card are in `{source_name(first)}`"
        in files_of(second)["README.md"]
    )
    third = files_of(release(api, Corpus.objects.get(pk=upload(api, {"v2.zip": second}, name="Third")["corpus"])))
    assert all(third[source_name(each)] == files_of(each)["README.md"] for each in (first, second))


def test_the_card_says_once_how_a_labelled_corpus_came(api, sample):
    assert files_of(release(api, sample))["README.md"].count("as their files had them: 320.") == 1


def test_what_was_settled_comes_back_settled(api, made, user):
    senses.merge(user, made.lexelts.get(name="bank.n").senses.get(name="money"), "river")
    waiting = Item.objects.filter(state__in=[Item.State.CONFLICT, Item.State.SENT_BACK])
    names = set(waiting.values_list("instance__name", flat=True))
    copy = upload(api, {"release.zip": release(api, made)}, name="Again")["corpus"]
    assert set(waiting.filter(campaign__corpus=copy).values_list("instance__name", flat=True)) == names


def test_a_conflict_over_older_gold_comes_back_open_and_what_was_agreed_is_not_asked_again(api, sample, people, user):
    def available(corpus):
        return api.post("/api/v1/campaigns/preview/", {"corpus": corpus.pk}, format="json").json()["available"]

    campaign = start(api, sample, name="Pilot", budget=3)
    agreed, decided, disputed = people[0].finish(campaign)
    people[1].finish(campaign, lambda item: ["U" if item == agreed else "P"])
    decide(user, Item.objects.get(pk=decided).instance, ["P"])
    copy = Corpus.objects.get(pk=upload(api, {"release.zip": release(api, sample)}, name="Again")["corpus"])
    waiting = copy.campaigns.get().items.filter(state=Item.State.CONFLICT)
    assert [item.instance.name for item in waiting] == [Item.objects.get(pk=disputed).instance.name]
    assert available(copy) == 240 - 2
    queue = api.get(f"/api/v1/runs/{train(copy, user).pk}/queue/?min_dissenters=0").json()
    assert queue["count"] == 240 - 1


def test_a_release_of_an_earlier_revision_knows_nothing_that_came_later(api, sample, people, user):
    campaign = start(api, sample, name="Pilot", budget=20, overlap=0.25, team=[each.name for each in people[:2]])
    items = people[0].finish(campaign)
    people[1].finish(campaign, lambda item: ["P" if item in items[:2] else "U"])
    first, stored = files_of(release(api, sample)), Release.objects.get()
    for fact in ("with two judgements or more: 20.", "| Krippendorff", "2, and everyone for a random 25%"):
        assert fact in first["README.md"]
    api.delete(f"/api/v1/releases/{stored.pk}/")
    instances.set_excluded(user, sample, [Item.objects.get(pk=items[-1]).instance_id], True)
    people[1].say(items[0], "U")
    assert files_of(release(api, sample, revision=stored.revision)) == first


def test_a_release_that_lacks_a_file_is_refused(api, sample):
    files = files_of(release(api, sample))
    del files["test.key"]
    with pytest.raises(AssertionError, match=r"not whole: test\.key is missing"):
        upload(api, files, name="Again")


def test_runs_and_scores_name_the_release(api, run, user):
    release(api, run.corpus, "1.0")
    decide(user, find_instances(run.corpus).first(), ["U"])
    assert (
        api.post("/api/v1/runs/", {"corpus": run.corpus_id, "preset": "paper", "revision": "1.0"}).json()["revision"]
        == 1
    )
    board = f"/api/v1/runs/{run.pk}/reports/leaderboard/?split=train&revision="
    assert api.get(board + "1.0").json() == api.get(board + "imported").json() != api.get(board + "latest").json()


@pytest.mark.parametrize(("name", "status"), [("v1", 409), ("7", 400), ("Latest", 400), ("../up", 400)])
def test_a_name_that_would_mislead_is_refused(api, sample, name, status):
    release(api, sample)
    assert api.post("/api/v1/releases/", {"corpus": sample.pk, "name": name, "licence": "CC0"}).status_code == status


def test_an_archive_leaves_the_disk_s_reserve_alone(api, sample, settings):
    settings.RESERVED_BYTES = 1 << 62
    key = api.post("/api/v1/releases/", {"corpus": sample.pk, "name": "v1", "licence": "CC0"}).json()["id"]
    do_jobs()
    assert "storage is full" in api.get(f"/api/v1/releases/{key}/").json()["job"]["error"]


def test_a_release_adds_nothing_to_its_own_corpus(api, sample):
    person = member(sample, "annotator")
    person.username = "real-name"
    person.save()
    Annotator(person).finish(start(api, sample, name="Pilot", order="random", budget=3, guidelines="Read it all."))
    notes = " ".join(upload(api, {"v1.zip": release(api, sample)}, sample)["notes"])
    assert "already had all of these judgements" in notes
    assert "differed" not in notes
    assert (sample.campaigns.count(), Judgement.objects.count()) == (1, 3)


def test_a_merge_holds_in_an_imported_release(api, made, user):
    senses.merge(user, made.lexelts.get(name="bank.n").senses.get(name="money"), "river")
    copy = Corpus.objects.get(pk=upload(api, {"v1.zip": release(api, made)}, name="Copy")["corpus"])
    late = {"late.csv": "lexelt,id,sense,context\nbank.n,late,money,a [[bank]]\n"}
    for corpus in (made, copy):
        assert "that each became: bank.n money (1)." in " ".join(upload(api, late, corpus)["notes"])
        corpus.refresh_from_db()
        assert "late" in [each.name for each in find_instances(corpus, sense="river")]
