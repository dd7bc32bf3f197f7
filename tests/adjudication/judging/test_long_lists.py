from adjudication.models import Decision
from corpora.models import Instance
from tests.support import corpus_of


def test_a_full_page_of_decisions_may_each_have_a_sense_of_its_own(api, user):
    rows = (f"word{n}.n,sense{n},cue{n} [[word]]\n" for n in range(1000))
    corpus = corpus_of(user, train="lexelt,sense,context\n" + "".join(rows))
    revision = corpus.revisions.get(number=corpus.revision)
    Decision.objects.bulk_create(Decision(instance=each, revision=revision) for each in Instance.objects.all())
    listed = api.get("/api/v1/decisions/", {"page_size": 1000}).json()["results"]
    assert {sense for each in listed for sense in each["senses"]} == {f"sense{n}" for n in range(1000)}
