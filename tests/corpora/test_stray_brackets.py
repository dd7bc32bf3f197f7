"""SENSEVAL-3's definitions, as they are read now and as an earlier release stored them."""

from importlib import import_module

from django.apps import apps

from corpora.gold.history import amend
from corpora.gold.revisions import add_revision
from corpora.models import Revision, Sense
from tests.support import corpus_of, instance, lexelt

GLOSSES = {
    '(a slope; "a river bank")': "a slope",
    "(a firm (or its building))": "a firm (or its building)",
    '((law) a bench; "in bank")': "(law) a bench",
    "((aviation) a tilt)": "(aviation) a tilt",
}


def test_a_gloss_is_read_without_its_outer_brackets(user):
    senses = "".join(f'<sense id="bank%1:{key}" gloss="{gloss}"/>\n' for key, gloss in enumerate(GLOSSES))
    inventory = f'<lexelt item="bank.n">\n{senses}</lexelt>'
    corpus_of(user, train=lexelt("bank.n", instance(1, "bank%1:0")), inventory=inventory)
    assert [sense.definition for sense in Sense.objects.filter(name__contains="%")] == [*GLOSSES.values()]


def test_stored_definitions_lose_them_and_others_keep_theirs(user):
    corpus = corpus_of(user, train=lexelt("w", instance(1)))

    def store(word, definitions, mark="%"):
        senses = corpus.lexelts.create(name=word).senses
        return [
            senses.create(name=f"{word}{mark}{n}", definition=text, position=n) for n, text in enumerate(definitions)
        ]

    *stray, edited = store("bank", [*(gloss.partition('; "')[0] for gloss in GLOSSES), "(a store"])
    amend(add_revision(corpus.pk, {}, Revision.Source.SENSES, user), [(edited, {"definition": "(mine)"})])
    meant = [
        edited,
        *store("of", ["(used with", "about"]),
        *store("tilt", ["(a) lean (b)"]),
        *store("x", ["(rare)"], "."),
    ]

    import_module("corpora.migrations.0017_stray_brackets").remove_brackets(apps, None)
    stored = dict(Sense.objects.values_list("pk", "definition"))
    assert [stored[sense.pk] for sense in stray] == [*GLOSSES.values()]
    assert [stored[sense.pk] for sense in meant] == [sense.definition for sense in meant]
