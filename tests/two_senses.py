"""Uses of “bank” in two plain senses, with no labels. A use's id starts with its sense."""

from itertools import product

from tests.support import corpus_of, instance, lexelt

SENTENCES = {
    "money": [
        f"The <head>bank</head> {did} {what}."
        for did, what in product(
            ["approved", "refused", "raised the interest on", "charged a fee for"],
            ["her loan", "the mortgage", "his savings account", "our overdraft"],
        )
    ],
    "river": [
        f"{who} on the {kind} <head>bank</head> of the river."
        for who, kind in product(["Ducks slept", "We fished", "Reeds grow", "Otters played"], ["muddy", "grassy"])
    ],
}
SENSES = "lemma,pos,sense,definition\nbank,n,money,a company that lends money\n"
RIVER = "bank,n,river,the land beside a river\n"


def uses(name="bank.n", labelled=0):
    """The first so many of each sense have their label."""
    cases = [
        instance(f"{sense}{number}", *([sense] if number < labelled else []), context=context)
        for sense, contexts in SENTENCES.items()
        for number, context in enumerate(contexts)
    ]
    return lexelt(name, *cases)


def banks(user, **more):
    return corpus_of(user, **{"unlabelled": uses()} | more)


def sense_of(name):
    return name.rstrip("0123456789")
