"""The real multilingual encoder, with its shipped mapping."""

import pytest

from corpora.importing.store import store_corpus
from ensemble.encoders import SMALL_MULTILINGUAL, EncoderError, models
from ensemble.runs.tagging import tag_text
from tests.support import instance, lexelt, record, train

pytestmark = pytest.mark.once
SPANISH = {
    "asiento": [
        "Los ancianos descansan en un <head>banco</head> del parque.",
        "Pintaron de verde el <head>banco</head> de madera.",
        "Me senté en el <head>banco</head> de la plaza.",
        "Hay un <head>banco</head> de piedra bajo el árbol.",
        "Durmió toda la noche en un <head>banco</head> del jardín.",
    ],
    "entidad": [
        "El <head>banco</head> le negó el préstamo.",
        "Ingresó sus ahorros en el <head>banco</head>.",
        "Mi <head>banco</head> cobra comisiones muy altas.",
        "El <head>banco</head> subió los tipos de interés.",
        "Abrió una cuenta corriente en otro <head>banco</head>.",
    ],
}


def test_standard_reads_spanish_with_the_real_multilingual_encoder(user):
    try:
        models.locate(SMALL_MULTILINGUAL)
    except EncoderError as error:
        pytest.skip(str(error))
    uses = [instance(f"{sense}{n}", sense, context=text) for sense in SPANISH for n, text in enumerate(SPANISH[sense])]
    run = train(store_corpus("bancos", record("es", train=lexelt("banco.n", *uses)), user), user, "standard")
    assert run.config["encoders"] == [SMALL_MULTILINGUAL]
    texts = ["Pidieron una hipoteca a aquel banco.", "Los niños se sentaron en el banco a merendar."]
    assert [tag_text(run, text).tags[0].sense.name for text in texts] == ["entidad", "asiento"]


def test_spanish_definitions_are_enough_though_the_mapping_was_learnt_on_english(user):
    try:
        models.locate(SMALL_MULTILINGUAL)
    except EncoderError as error:
        pytest.skip(str(error))
    uses = [instance(f"{sense}{n}", sense, context=text) for sense in SPANISH for n, text in enumerate(SPANISH[sense])]
    senses = (
        "lemma,pos,sense,definition\nbanco,n,entidad,Empresa que guarda y presta dinero\n"
        "banco,n,asiento,Asiento largo en que pueden sentarse varias personas\n"
    )
    corpus = store_corpus("bancos", record("es", test=lexelt("banco.n", *uses), inventory=senses), user)
    assert train(corpus, user, "standard").scores["test"] >= 0.8
