import json
from io import StringIO

from django.core.management import call_command

from tests.support import corpus_of, instance, lexelt, train


def test_a_wrong_label_comes_before_a_sense_that_occurs_once(user):
    contexts = {"river": "the muddy river <head>bank</head> flooded", "money": "my savings <head>bank</head> lends"}
    usual = [
        instance(f"{sense}{n}", sense, context=f"{text} {n}") for sense, text in contexts.items() for n in range(20)
    ]
    odd = instance("rare", "row", context="a <head>bank</head> of switches")
    slip = instance("slip", "money", context=contexts["river"])
    train(corpus_of(user, train=lexelt("bank.n", *usual, odd, slip)), user, "standard", encoders=[])
    call_command("suspects", "small", stdout=(printed := StringIO()))
    ranked = [json.loads(line) for line in printed.getvalue().splitlines()]
    assert [each["id"] for each in ranked[:2]] == ["slip", "rare"]
    assert (len(ranked), ranked[0]["senses"], ranked[0]["sense"]) == (42, ["money"], "river")
