"""SemCor as it is published. The fixtures have its quirks, and none of its text."""

import io
import re
import tarfile

import pytest
from django.core.management import call_command

from corpora.formats.parts.errors import InputError
from corpora.formats.parts.registry import propose, read_file
from corpora.models import Corpus, Instance
from tests.support import record, source

SGML = """\
<contextfile concordance=brown>
<context filename=br-z01 paras=yes>
<p pnum=1>
<s snum=1>
<wf cmd=done rdf=person pos=NNP lemma=person wnsn=1 lexsn=1:03:00:: pn=person>Ann_Lee</wf>
<wf cmd=done pos=VB lemma=take_off wnsn=2;1 lexsn=2:30:00::;2:38:00::>took_off</wf>
<wf cmd=ignore pos=PRP$>her</wf>
<wf cmd=done pos=JJ lemma=next wnsn=1 lexsn=5:00:00:succeeding(a):00>next</wf>
<wf cmd=done rdf= pos=NN ot=notag>hat</wf>
<punc>.</punc>
</s>
<s snum=2>
<wf cmd=tag pos=NNS>Cats</wf>
<punc>&</punc>
<wf cmd=done sep="-" pos=NN lemma=dog wnsn=0;1 lexsn=1:06:09::;1:05:00::>dogs</wf>
<wf cmd=ignore pos=VB>did</wf>
<wf cmd=done pos=RB lemma=n't wnsn=0 lexsn=4:02:00::>n't</wf>
<wf cmd=tag pos=VB>notice</wf>
</s>
</p>
<s snum=3>
<wf cmd=done pos=NN lemma=dog wnsn=1 lexsn=1:05:00::>Dogs</wf>
<wf cmd=tag pos=VB>sleep</wf>
</s>
</context>
</contextfile>
"""
QUOTED = '<?xml version="1.0"?>' + re.sub(r'=([^\s">]*)(?=[ >])', r'="\1"', SGML).replace("&", "&amp;")
TEXT = "Ann Lee took off her next hat . Cats & dogs did n't notice Dogs sleep"


def read(text):
    return read_file(source(text, "br-z01"), "train").contents


def test_a_tagged_word_is_an_instance_of_its_lemma():
    found = [(i.id, i.lexelt, i.context.text[slice(*i.context.spans[0])], i.senses) for i in read(SGML).instances]
    assert found == [
        ("br-z01.s001.t000", "take_off.v", "took off", ("take_off%2:30:00::", "take_off%2:38:00::")),
        ("br-z01.s001.t001", "next.a", "next", ("next%5:00:00:succeeding:00",)),
        ("br-z01.s002.t000", "dog.n", "dogs", ("dog%1:05:00::",)),
        ("br-z01.s003.t000", "dog.n", "Dogs", ("dog%1:05:00::",)),
    ]


def test_a_context_is_the_sentence_and_its_neighbours():
    first, _, middle, last = (instance.context.text for instance in read(SGML).instances)
    assert (first, middle, last) == (TEXT.removesuffix(" Dogs sleep"), TEXT, TEXT[TEXT.index("Cats") :])


def test_documents_in_one_file_share_no_context():
    instances = read(SGML + SGML.replace("z01", "z02")).instances
    assert [each.document for each in instances] == ["br-z01"] * 4 + ["br-z02"] * 4
    assert [each.context for each in instances[:4]] == [each.context for each in instances[4:]]


@pytest.mark.parametrize("text", [QUOTED, SGML.replace("\n", "\r\n"), "\ufeff" + SGML])
def test_nltk_s_copy_and_other_savings_read_alike(text):
    assert read(text) == read(SGML)


def test_labels_that_are_left_out_are_counted_and_named_once_for_all_files():
    assert record(train=[SGML, SGML.replace("z01", "z02")]).notes == [
        "Names tagged only as a person, group or location, left out: 2 in all: person ×2",
        "Labels whose sense SemCor marks as lost from WordNet (wnsn=0), left out: 4 in all: "
        "dog%1:06:09:: ×2, n't%4:02:00:: ×2",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SGML[: SGML.index("</p>")], "line 19: the file ends inside <context>"),
        (SGML.replace("</s>\n", "", 1), "line 11: the last <s> was not closed"),
        (SGML.replace("her</wf>", "her"), "line 7: expected a <wf> or <punc>"),
        (SGML.replace("<s snum=1>", ""), "line 5: expected a <wf> or <punc> within an <s>"),
        (SGML.replace("2:38:00::", "2:38"), "line 6: expected a lemma and a lexsn"),
        (SGML.replace("lemma=next ", ""), "line 8: expected a lemma and a lexsn"),
        (SGML.replace(">next<", "><"), "line 8: <wf> has no word in it"),
        (SGML.replace("<punc>.</punc>", "<punc>.</punc>" * 2000), "line 10: a sentence has at most 2,000 words"),
        (SGML.replace("lexsn", "other"), "no <wf> in the file has a sense"),
    ],
    ids=range(9),
)
def test_a_damaged_file_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_dropped_files_are_proposed_as_training_data_without_their_notes():
    assert propose(source(SGML, "semcor/brown1/tagfiles/br-z01")).role == "train"
    licence = propose(source("Semantic Concordance Release 1.6\n", "semcor/LICENSE"))
    assert (licence.role, licence.problem, licence.summary) == ("skip", "", "")


@pytest.mark.django_db(transaction=True)
def test_the_archive_is_imported_with_its_documents_stored_once(tmp_path):
    files = {"README.semcor3.0": "SemCor 3.0\n", "brown1/tagfiles/br-z01": SGML}
    with tarfile.open(tmp_path / "semcor.tar.gz", "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"semcor/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    call_command("import_corpus", "semcor", "--train", tmp_path / "semcor.tar.gz")
    corpus = Corpus.objects.get(name="semcor")
    assert (corpus.language, [passage.text for passage in corpus.passages.all()]) == ("en", [TEXT])
    assert [each.document for each in Instance.objects.all()] == ["br-z01"] * 4
