import json
import re
import zipfile
from importlib import import_module
from io import BytesIO, StringIO

import numpy as np
import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.management import call_command

from corpora.browse import find_instances
from corpora.exports import export_corpus
from corpora.fields import filter_menu, groups, narrowed_to, values_by_field
from corpora.formats.parts.errors import InputError
from corpora.models import Corpus, FieldValue
from ensemble.predictions.fields import matching
from tests.campaign_support import start
from tests.support import api_as, corpus_of, do_jobs, member, record, streamed, train, upload

TABLE = """lexelt,id,context,sense,split,Genre,Year
plane.n,1,A flat [[plane]] of glass,surface,train,science,1851
plane.n,2,The inclined [[plane]] rose,surface,dev,science,1858
plane.n,3,The [[plane]] of the orbit,surface,train,=news,1990
plane.n,4,The [[plane]] landed late,aircraft,train,=news,1991
plane.n,5,We boarded the [[plane]] at noon,aircraft,train,,1995
plane.n,6,Her [[plane]] took off,aircraft,test,=news,1999
"""


def fields(corpus):
    stored = FieldValue.objects.filter(instance__lexelt__corpus=corpus)
    return set(stored.values_list("instance__name", "name", "value"))


def two_sets():
    """The set `old` has two nouns, and `new` a noun and a verb."""
    targets = {"old": ["NOUN", "NOUN"], "new": ["NOUN", "VERB"]}
    xml, key = "", ""
    for name, tags in targets.items():
        xml += f'<text id="{name}.d000">'
        for number, tag in enumerate(tags):
            target = f"{name}.d000.s00{number}.t000"
            xml += f'<sentence><wf>{name}{number}</wf><instance id="{target}" lemma="bank" pos="{tag}">bank</instance>'
            xml += "</sentence>"
            key += f"{target} bank%1\n"
        xml += "</text>"
    return {"test": f'<corpus lang="en">{xml}</corpus>', "key": key}


@pytest.fixture
def planes(user):
    return corpus_of(user, train=TABLE)


def test_other_columns_and_a_development_set_are_kept(planes):
    assert values_by_field(planes) == {
        "genre": ["=news", "science"],
        "set": ["dev"],
        "year": ["1851", "1858", "1990", "1991", "1995", "1999"],
    }


def test_answers_bookkeeping_and_long_columns_are_no_fields():
    row = {"lexelt": "a.n", "text": "an [[a]]", "tokens": ["an", "a"], "_annotator_id": "ann", "essay": "x" * 300}
    read = record(train=json.dumps(row | {"spoken": True, "Sub genre": " talk\nshow "}))
    assert read.lexelts[0].instances[0].fields == {"spoken": "true", "sub_genre": "talk show"}
    assert any("not read: “tokens, _annotator_id, essay”" in note for note in read.notes)


@pytest.mark.parametrize("written", ["[1]", '{"a":1}', '{"":"b"}', "{"])
def test_damaged_fields_in_xml_are_refused(written):
    xml = f"<lexelt item='a.n'><instance id='1' fields='{written}'><context><head>a</head></context></instance>"
    with pytest.raises(InputError, match="line 1: the fields must be"):
        record(train=xml + "</lexelt>")


@pytest.mark.parametrize("format", ["xml", "csv", "jsonl"])
def test_an_export_reads_back_with_its_fields(user, planes, format):
    text = "".join(export_corpus(planes, format, None, planes.revision))
    assert fields(corpus_of(user, "again", train=text)) == fields(planes)


def test_a_release_reads_back_with_its_fields(api, planes):
    made = api.post("/api/v1/releases/", {"corpus": planes.pk, "name": "v1", "licence": "CC0"}, format="json").json()
    do_jobs()
    archive = b"".join(api.get(f"/api/v1/releases/{made['id']}/archive/").streaming_content)
    upload(api, {"release.zip": archive}, name="again")
    assert fields(Corpus.objects.get(name="again")) == fields(planes)
    with zipfile.ZipFile(BytesIO(archive)) as files:
        telling = {name.partition("/")[2] for name in files.namelist() if b"1999" in files.read(name)}
    assert telling == {"test.fields"}


@pytest.mark.parametrize("format", ["xml", "csv", "jsonl"])
def test_a_test_instance_with_no_answer_leaves_its_fields_to_a_file_of_their_own(api, user, format):
    keyless = corpus_of(user, train=TABLE.replace("aircraft,test", ",test"))
    FieldValue.objects.create(instance=find_instances(keyless, split="test").get(), name="set", value="final")
    path = f"/api/v1/corpora/{keyless.pk}/export/"
    text, apart = (streamed(api.get(path, {"format": each})) for each in (format, "fields"))
    again = corpus_of(user, "again", train=text)
    assert "1999" not in text
    assert fields(keyless) - fields(again) == {("6", "genre", "=news"), ("6", "year", "1999")}
    upload(api, {"planes.fields": apart}, again)
    assert fields(again) == fields(keyless)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"lexelt": "plane.n", "id": "7", "split": "test", "instance_fields": {"a": "b"}}', "no line matches"),
        ('{"lexelt": "plane.n", "id": 6, "split": "test", "instance_fields": {"a": "b"}}', "expected JSON"),
        ('{"lexelt": "plane.n", "id": "6", "split": "test", "instance_fields": {"a": []}}', "expected JSON"),
    ],
)
def test_a_faulty_file_of_fields_is_refused(user, line, cause):
    with pytest.raises(InputError, match=cause):
        corpus_of(user, train=TABLE, fields=line)


def test_no_field_reaches_an_annotator(api, client, user):
    corpus = corpus_of(user, train=TABLE.replace("science", "telltale"))
    person = member(corpus, "annotator")
    start(api, corpus, field="genre=telltale", judges=1)
    key, theirs = corpus.campaigns.get().pk, api_as(person)
    client.force_login(person)
    seen = [client.get(path) for path in ("/assignments/", f"/assignments/{key}/", f"/assignments/{key}/answers/")]
    seen += [theirs.get("/api/v1/assignments/"), theirs.post(f"/api/v1/assignments/{key}/next/")]
    assert {response.status_code for response in seen} == {200}
    assert "of glass" in seen[-1].text or "inclined" in seen[-1].text
    assert not any("telltale" in response.text for response in seen)
    instance = find_instances(corpus).first().pk
    for path in (f"/instances/{instance}/", f"/corpora/{corpus.pk}/instances/", f"/campaigns/{key}/"):
        assert client.get(path).status_code in (403, 404)
    for path in (f"instances/{instance}/", f"corpora/{corpus.pk}/export/", f"campaigns/{key}/"):
        assert theirs.get(f"/api/v1/{path}").status_code in (403, 404)


def test_adding_a_table_again_gives_the_missing_fields_and_changes_none(api, planes):
    before = fields(planes)
    FieldValue.objects.filter(name="year").delete()
    upload(api, {"planes.csv": TABLE.replace("science", "physics")}, planes)
    assert fields(planes) == before


@pytest.mark.parametrize(("field", "ids"), [("Genre==news", "346"), ("genre=", "5"), ("year=1850..1859", "12")])
def test_lists_exports_and_campaigns_keep_the_same_instances(api, user, planes, field, ids):
    assert "".join(each.name for each in find_instances(planes, field=field)) == ids
    exported = streamed(api.get(f"/api/v1/corpora/{planes.pk}/export/", {"format": "jsonl", "field": field}))
    assert "".join(json.loads(line)["id"] for line in exported.splitlines()) == ids
    run, training = train(planes, user), ids.replace("6", "")
    listed = api.get(f"/api/v1/runs/{run.pk}/predictions/", {"field": field}).json()["results"]
    assert "".join(each["id"] for each in listed) == ids
    key = streamed(api.get(f"/api/v1/runs/{run.pk}/export/", {"split": "train", "field": field}))
    assert "".join(line.split()[1] for line in key.splitlines()) == training
    assert api.post("/api/v1/campaigns/", {"corpus": planes.pk, "field": field}, format="json").status_code == 201
    assert "".join(sorted(planes.campaigns.get().items.values_list("instance__name", flat=True))) == training


@pytest.mark.parametrize(
    ("field", "cause"), [("genre", "not a filter"), ("topic=a", "It has: genre, set, year"), ("year=1..2", "No inst")]
)
def test_a_filter_that_could_match_nothing_is_refused(planes, field, cause):
    with pytest.raises(ValidationError, match=cause):
        find_instances(planes, field=field)


def test_numbers_are_grouped_in_steps(planes):
    assert list(groups(planes, "year/10").values()) == ["1850–1859", "1990–1999", "No year"]
    assert filter_menu(planes)["year=1850..1859"] == "year: 1850–1859"
    with pytest.raises(ValidationError, match="Only whole numbers"):
        groups(planes, "genre/10")


def test_a_words_senses_are_charted_by_decade(api, client, user, planes):
    run = train(planes, user)
    gold = api.get(f"/api/v1/runs/{run.pk}/reports/senses/", {"by": "year/10"}).json()["tables"][0]
    assert sorted(gold["rows"]) == [["aircraft", 0, 75], ["surface", 100, 25]]
    client.force_login(user)
    aircraft = gold["links"][[row[0] for row in gold["rows"]].index("aircraft")]
    assert client.get(aircraft[2]).context["page"].paginator.count == 3
    pages = [f"/runs/{run.pk}/{page}" for page in ("", "reports/senses/", "export/", "suspects/", "adjudicate/")]
    for page in [*pages, f"/corpora/{planes.pk}/campaigns/new/"]:
        assert "year: 1850–1859" in client.get(page, {"field": "genre=science"}).content.decode()


@pytest.mark.django_db(transaction=True)
def test_the_papers_table_has_each_set_each_part_of_speech_and_all(user, tmp_path):
    files = two_sets()
    corpus_of(user, train="lexelt,context,sense\nbank.n,a [[bank]],bank%1\nbank.n,b [[bank]],bank%1", **files)
    (tmp_path / "theirs").write_text(files["key"].replace("old.d000.s001.t000 bank%1", "old.d000.s001.t000 bank%2"))
    call_command("import_answers", "small", tmp_path / "theirs", stdout=StringIO())
    call_command("train", "small", "--preset=paper", "--workers=1", stdout=(printed := StringIO()))
    table = [line.split() for line in printed.getvalue().partition("F1 by set and part of speech:")[2].splitlines()]
    assert ["System", "new", "old", "Nouns", "Verbs", "All"] in table
    assert ["theirs", "100.0", "50.0", "66.7", "100.0", "75.0"] in table


def test_stored_all_words_instances_get_their_sets(user):
    corpus = corpus_of(user, **two_sets())
    imported = fields(corpus)
    FieldValue.objects.all().delete()
    import_module("corpora.migrations.0009_fill_sets").fill_sets(apps, None)
    assert fields(corpus) == imported != set()


def names(found):
    return "".join(instance.name for instance in found)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("genre==news; year=1990..1991", "34"),
        ("genre=science; genre=", "125"),
        ("year=1851; year=1995..1999; genre=", "5"),
    ],
)
def test_filters_on_different_fields_all_hold_and_those_on_one_are_alternatives(planes, written, kept):
    assert names(find_instances(planes, field=written)) == kept
    assert "".join(map(str, np.flatnonzero(matching(planes, written)) + 1)) == kept
    exported = export_corpus(planes, "jsonl", None, 1, written)
    assert "".join(json.loads(line)["id"] for line in exported) == kept


def test_a_value_may_hold_the_mark_that_joins_filters(user):
    corpus = corpus_of(user, train=TABLE.replace("science", "arts; year=1990"))
    assert names(find_instances(corpus, field="genre=arts; year=1990; year=1858")) == "2"


def test_the_parameter_and_the_flag_can_be_repeated(api, client, user, planes):
    query = "field=genre==news&field=year=1990..1991&field="
    assert api.get(f"/api/v1/corpora/{planes.pk}/instances/?{query}").json()["count"] == 2
    client.force_login(user)
    page = client.get(f"/corpora/{planes.pk}/instances/?{query}").text
    assert ("2 instances" in page, page.count('<select name="field">')) == (True, 3)
    flags = ["--format=jsonl", "--field=genre==news", "--field=year=1990..1991"]
    call_command("export_corpus", planes.name, *flags, stdout=(output := StringIO()))
    assert len(output.getvalue().splitlines()) == 2


def test_a_group_s_link_keeps_within_the_filters(planes):
    assert narrowed_to(planes, "genre=science; genre=", "genre=") == "genre="
    assert narrowed_to(planes, "genre==news; year=1851..1991", "year=1990..1999") == "genre==news; year=1990..1991"


def test_lists_and_a_campaign_s_progress_are_grouped(api, client, user, planes):
    def headings(path):
        found = re.findall(r'class="group"><bdi>(.*?)</bdi> <span class="hint">(\d+)', client.get(path).text)
        return [(label, int(size)) for label, size in found]

    client.force_login(user)
    run = train(planes, user)
    by_genre = [("=news", 3), ("science", 2), ("No genre", 1)]
    assert names(find_instances(planes, by="genre")) == "346125"
    assert headings(f"/corpora/{planes.pk}/instances/?by=genre") == by_genre
    assert headings(f"/runs/{run.pk}/instances/?by=genre&min_dissenters=0") == by_genre
    assert headings(f"/runs/{run.pk}/suspects/?by=year/100") == [("1800–1899", 2), ("1900–1999", 3)]
    assert api.get(f"/api/v1/corpora/{planes.pk}/instances/?by=gnre").status_code == 400

    campaign = start(api, planes, order="random")
    api.post("/api/v1/decisions/", {"instance": find_instances(planes)[0].pk, "senses": ["surface"]}, format="json")
    progress = api.get(f"/api/v1/campaigns/{campaign.pk}/progress/?by=genre").json()
    sizes = [(group["label"], group["instances"], group["states"]["adjudicated"]) for group in progress]
    assert sizes == [("=news", 2, 0), ("science", 2, 1), ("No genre", 1, 0)]
    assert "1 of 2 settled" in client.get(f"/campaigns/{campaign.pk}/?by=genre").text
