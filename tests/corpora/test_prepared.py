"""A query that is built once gives what Django gives."""

from django.db import connection
from django.db.models import Count, F
from django.utils import timezone

from corpora.models import Instance, Revision
from corpora.prepared import prepared


def instances(keys, split, *, most):
    found = Instance.objects.filter(pk__in=keys, split=split).select_related("lexelt__corpus").defer("name")
    return found.annotate(word=F("lexelt__name"))[:most]


def revisions(corpus, before):
    found = Revision.objects.filter(corpus=corpus, created_at__lt=before).annotate(labelled=Count("labels"))
    return found.values_list("labelled", "created_at", "corpus__notes")


def described(row):
    own = {name: value for name, value in vars(row).items() if name != "_state"}
    return own, row._state.adding, {name: described(each) for name, each in row._state.fields_cache.items()}


def test_objects_come_with_their_relations_and_annotations_for_lists_of_any_length(sample):
    keys, once = list(Instance.objects.filter(split="train").values_list("id", flat=True)), prepared(instances)
    for given in (keys[:2], keys[2:4], keys[:1], keys[:12], []):
        expected = [described(row) for row in instances(given, "train", most=11)]
        assert [described(row) for row in once(given, "train", most=11)] == expected
    assert once(keys[:2], "train' OR '' = '", most=11) == []


def test_tuples_have_their_order_and_their_types(sample):
    now = timezone.now()
    assert prepared(revisions)(sample.pk, now) == list(revisions(sample.pk, now)) != []
    assert prepared(revisions)(sample.pk, now.replace(year=2000, day=1)) == []


def test_constants_stay_text_and_postgresql_keeps_the_plan(sample):
    reason = "100% of it's $1 or %s"
    Revision.objects.filter(corpus=sample).update(reason=reason)

    @prepared
    def with_reason(corpus):
        return Revision.objects.filter(corpus=corpus, reason=reason).values_list("reason").distinct().order_by()

    assert with_reason(sample.pk) == with_reason(sample.pk) == [(reason,)]
    assert with_reason(sample.pk + 1) == []
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_prepared_statements WHERE strpos(statement, '100% of it') > 0")
            assert cursor.fetchone() == (1,)
