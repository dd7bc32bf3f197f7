"""Walks the URL configuration itself as every kind of user. A route with no rule here fails."""

import re
from dataclasses import replace
from itertools import product

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.models import User
from accounts.tokens import create_token
from tests.world import discarded, routes, text_of

NOBODY = frozenset()
ADMINISTRATORS = frozenset({"administrator"})
MANAGERS = ADMINISTRATORS | {"manager"}
ADJUDICATORS = MANAGERS | {"adjudicator"}
VIEWERS = ADJUDICATORS | {"viewer"}
JUDGES = ADJUDICATORS | {"annotator"}
MEMBERS = VIEWERS | JUDGES
SIGNED_IN = MEMBERS | {"outsider"}
PARTICIPANTS = frozenset({"participant"})
ANYONE = SIGNED_IN | PARTICIPANTS | {"stranger"}
ITS_OWNER = frozenset({"manager"})
ITS_AUTHOR = frozenset({"annotator"})
WHO_HELD_IT = JUDGES - ADMINISTRATORS

# Who may read, who may write, and the routes. `~` stands for /api/v1, and `#` for a key.
RULES = [
    (ANYONE, NOBODY, "/ /health/ /ready/ ~/schema/ ~/docs/"),
    (ANYONE, ANYONE, "/sign-in/ /setup/{secret}/ /reset/{secret}/ /join/{secret}/"),
    (NOBODY, NOBODY, "/sign-in/provider/ /sign-in/provider/callback/"),  # this installation has no provider
    (
        SIGNED_IN,
        NOBODY,
        "/corpora/ /tables/ /assignments/ ~/ ~/tables/ ~/corpora/ ~/members/ ~/systems/ ~/assignments/",
    ),
    (SIGNED_IN, SIGNED_IN, "/settings/ ~/tokens/"),
    (SIGNED_IN, MANAGERS, "~/uploads/ ~/runs/ ~/studies/ ~/senses/ ~/releases/ ~/campaigns/"),
    (SIGNED_IN, ADJUDICATORS, "~/decisions/"),
    (SIGNED_IN, WHO_HELD_IT, "~/judgements/ ~/flags/"),
    (NOBODY, SIGNED_IN, "/sign-out/ /sample/ ~/corpora/sample/"),
    (NOBODY, ITS_OWNER | ADMINISTRATORS, "/settings/tokens/#/revoke/ ~/tokens/#/"),
    (ANYONE, ANYONE, "/crowd/#/link/{secret}/"),
    (NOBODY, ANYONE, "/crowd/#/return/"),  # anyone who has the return code
    (PARTICIPANTS, NOBODY, "/crowd/#/ /crowd/#/answers/"),
    (PARTICIPANTS, PARTICIPANTS, "/crowd/#/practice/ /crowd/#/qualification/ /crowd/#/judge/ /crowd/#/answers/{item}/"),
    (NOBODY, PARTICIPANTS, "/crowd/#/finish/ /crowd/#/leave/"),
    (MANAGERS, MANAGERS, "/campaigns/#/crowd/ ~/campaigns/#/link/"),
    (MANAGERS, NOBODY, "~/campaigns/#/participants/ ~/campaigns/#/participants/export/ ~/participants/#/"),
    (NOBODY, MANAGERS, "/participants/#/{action}/ ~/participants/#/return-code/"),
    (NOBODY, MANAGERS, "~/participants/#/remove/ ~/participants/#/readmit/"),
    (MEMBERS, NOBODY, "~/judgements/#/"),
    (NOBODY, ITS_AUTHOR, "~/judgements/#/undo/"),
    (JUDGES, NOBODY, "/assignments/#/answers/ ~/assignments/#/ ~/assignments/#/words/{word}/"),
    (JUDGES, JUDGES, "/assignments/#/"),
    (WHO_HELD_IT, WHO_HELD_IT, "/assignments/#/items/{item}/"),
    (NOBODY, JUDGES, "~/assignments/#/next/ ~/assignments/#/skip/ ~/assignments/#/unskip/"),
    (
        VIEWERS,
        NOBODY,
        """
        /corpora/#/runs/ /corpora/#/words/ /corpora/#/gold/ /corpora/#/campaigns/ /instances/#/
        /corpora/#/documents/ /corpora/#/export/ /instances/#/votes/
        /campaigns/#/judgements/ /campaigns/#/agreement/ /campaigns/#/flags/
        /runs/#/ /runs/#/reports/{name}/ /runs/#/instances/ /runs/#/instances/{instance_id}/reasons/
        /runs/#/suspects/ /runs/#/details/
        ~/corpora/#/export/ ~/corpora/#/instances/ ~/corpora/#/revisions/ ~/corpora/#/words/
        ~/corpora/#/judgements/ ~/corpora/#/history/ ~/instances/#/ ~/studies/#/ ~/decisions/#/
        ~/runs/#/disagreements/ ~/runs/#/export/ ~/runs/#/folds/ ~/runs/#/dataset/
        ~/runs/#/predictions/ ~/runs/#/scores/ ~/runs/#/tasks/
        ~/runs/#/instances/{instance}/ ~/runs/#/instances/{instance}/reasons/ ~/runs/#/reports/{report}/
        ~/runs/#/suspects/ ~/senses/#/history/ ~/releases/#/archive/
        ~/campaigns/#/agreement/ ~/campaigns/#/export/ ~/campaigns/#/items/ ~/campaigns/#/people/
        ~/campaigns/#/progress/ ~/campaigns/#/stalled/
        """,
    ),
    # A viewer's own affairs: a token for the export line, and tagging text that is not stored.
    (VIEWERS, VIEWERS, "/runs/#/export/ /runs/#/predict/"),
    (NOBODY, VIEWERS, "~/runs/#/predict/"),
    (VIEWERS, VIEWERS, "/corpora/#/map/drawing/ ~/corpora/#/clusters/"),  # a map changes no gold
    (VIEWERS, NOBODY, "/instances/#/sentence/"),
    (VIEWERS, ADJUDICATORS, "/instances/#/document/ /corpora/#/instances/ /corpora/#/map/"),
    (
        VIEWERS,
        MANAGERS,
        """
        /corpora/#/ /corpora/#/senses/ /corpora/#/releases/ /corpora/#/systems/ /corpora/#/settings/ /campaigns/#/
        /corpora/#/members/ /runs/#/studies/{kind}/ /runs/#/answer/
        ~/corpora/#/ ~/members/#/ ~/runs/#/ ~/systems/#/ ~/senses/#/ ~/releases/#/ ~/campaigns/#/
        """,
    ),
    (ADJUDICATORS, NOBODY, "~/runs/#/queue/"),
    (ADJUDICATORS, ADJUDICATORS, "/runs/#/adjudicate/ /campaigns/#/conflicts/"),
    (
        NOBODY,
        ADJUDICATORS,
        """
        /instances/#/decide/ /decisions/#/undo/ /flags/#/resolve/
        ~/decisions/#/undo/ ~/flags/#/resolve/ ~/corpora/#/send-back/ ~/corpora/#/bulk/ ~/corpora/#/clusters/label/
        """,
    ),
    (MANAGERS, MANAGERS, "/uploads/#/ /corpora/#/campaigns/new/ ~/uploads/#/"),
    (MANAGERS, MANAGERS, "/members/#/ /senses/#/{action}/ ~/corpora/#/invitations/"),
    (
        NOBODY,
        MANAGERS,
        """
        /uploads/ /uploads/#/{action}/ /corpora/#/test-split/ /corpora/#/delete/ /corpora/#/campaigns/import/
        /campaigns/#/{action}/ /invitations/#/withdraw/ /systems/#/delete/ /instances/#/{action}/
        /releases/#/{action}/ /runs/#/{action}/ /runs/#/add-text/
        ~/uploads/#/cancel/ ~/uploads/#/confirm/ ~/uploads/#/preview/ ~/uploads/#/retry/
        ~/invitations/#/ ~/corpora/#/exclude/ ~/corpora/#/test-split/ ~/instances/#/target/
        ~/runs/combine/ ~/runs/#/answer/ ~/runs/#/cancel/ ~/runs/#/final/ ~/runs/#/join/
        ~/runs/#/retrain/ ~/runs/#/retry/
        ~/studies/#/cancel/ ~/studies/#/retry/ ~/senses/#/merge/ ~/senses/#/split/
        ~/releases/#/cancel/ ~/releases/#/retry/ ~/campaigns/import/ ~/campaigns/preview/
        ~/campaigns/#/close/ ~/campaigns/#/pause/ ~/campaigns/#/resume/ ~/campaigns/#/retrain/
        ~/campaigns/#/set-aside/ ~/campaigns/#/restore/
        """,
    ),
    (SIGNED_IN, MANAGERS, "~/inquiries/ ~/acceptances/"),
    (VIEWERS, NOBODY, "~/inquiries/#/ ~/inquiries/#/questions/ ~/acceptances/#/"),
    (MANAGERS, MANAGERS, "/corpora/#/endpoints/ /runs/#/ask/ /runs/#/accept/ /trials/#/ ~/corpora/#/endpoints/"),
    (NOBODY, MANAGERS, "~/inquiries/estimate/ ~/inquiries/#/cancel/ ~/inquiries/#/retry/"),
    (NOBODY, MANAGERS, "/acceptances/#/undo/ ~/acceptances/preview/ ~/acceptances/#/undo/"),
    (VIEWERS, NOBODY, "~/corpora/#/labels/ ~/estimated-gold/#/ /runs/#/soft-scores/ ~/runs/#/soft-scores/"),
    (VIEWERS, MANAGERS, "/corpora/#/estimates/"),
    (SIGNED_IN, MANAGERS, "~/estimated-gold/"),
    (NOBODY, MANAGERS, "/estimated-gold/#/undo/ ~/estimated-gold/preview/ ~/estimated-gold/#/undo/"),
    (ADMINISTRATORS, ADMINISTRATORS, "/endpoints/ /endpoints/#/ ~/endpoints/ ~/endpoints/#/"),
    (NOBODY, ADMINISTRATORS, "~/endpoints/#/test/"),
    (ADMINISTRATORS, NOBODY, "/server/ ~/workers/ ~/accounts/ ~/accounts/#/tokens/"),
    (ADMINISTRATORS, ADMINISTRATORS, "/accounts/#/"),
    (NOBODY, ADMINISTRATORS, "/accounts/#/reset/ ~/accounts/#/reset/ ~/accounts/#/disable/ ~/accounts/#/enable/"),
]
RULE_OF = {
    route.replace("~", "/api/v1").replace("#", "{id}"): (readers, writers)
    for readers, writers, listed in RULES
    for route in listed.split()
}


def body_for(route, keys):
    """Where the body, and not the path, names what is acted on."""
    corpus, files = {"corpus": keys["corpora"]}, {"files": SimpleUploadedFile("more.csv", b"lexelt,id\n")}
    return {
        "/crowd/{id}/return/": {"code": keys["return codes"]},
        "/uploads/": corpus | files,
        "/runs/{id}/studies/{kind}/": {"action": "start"},
        "/api/v1/uploads/": corpus | files,
        "/api/v1/runs/": corpus | {"preset": "paper"},
        "/api/v1/runs/combine/": corpus | {"systems": [keys["systems"]] * 2},
        "/api/v1/studies/": {"run": keys["runs"], "kind": "levels"},
        "/api/v1/inquiries/": {"run": keys["runs"], "endpoint": keys["endpoints"]},
        "/api/v1/inquiries/estimate/": {"run": keys["runs"], "endpoint": keys["endpoints"]},
        "/api/v1/acceptances/": {"run": keys["runs"], "min_confidence": 0.9, "precision": 1},
        "/api/v1/acceptances/preview/": {"run": keys["runs"], "min_confidence": 0.9},
        "/api/v1/estimated-gold/": corpus | {"min_probability": 0.9, "instances": 1},
        "/api/v1/estimated-gold/preview/": corpus | {"min_probability": 0.9},
        "/api/v1/senses/": {"word": keys["words"], "id": "new"},
        "/api/v1/releases/": corpus | {"name": "v2", "licence": "CC0"},
        "/api/v1/campaigns/": corpus,
        "/api/v1/campaigns/preview/": corpus,
        "/api/v1/campaigns/import/": corpus | files,
        "/api/v1/decisions/": {"instance": keys["instances"], "senses": ["P"]},
        "/api/v1/judgements/": {"item": keys["items"], "senses": ["P"]},
        "/api/v1/flags/": {"item": keys["items"]},
    }.get(route, {})


def test_every_route_has_a_rule():
    assert set(routes()) == set(RULE_OF)


@pytest.mark.parametrize("role", sorted(ANYONE))
def test_each_role_can_do_what_its_rules_allow_and_no_more(world, role):
    assert faults_of(world, role) == []


def test_a_disabled_administrator_is_a_stranger_even_with_a_session_or_token_that_was_left(world):
    _, token = create_token(world.users["administrator"], "left")
    User.objects.filter(username="administrator").update(is_active=False)
    assert faults_of(replace(world, sessions={"stranger": world.sessions["administrator"]}), "stranger") == []
    client = Client(headers={"Authorization": f"Bearer {token}"})
    paths = [path for route in RULE_OF if route.startswith("/api/") for path in world.paths(route)]
    tried = product((client.get, client.post, client.patch, client.delete), paths)
    assert {send(path).status_code for send, path in tried} == {401}


def faults_of(world, role):
    faults = []
    for route, (readers, writers) in RULE_OF.items():
        for path in world.paths(route):
            for method in ("get", "post", "patch", "delete") if "/api/" in route else ("get", "post"):
                body = body_for(route, world.keys) if method == "post" else None
                response, wrote = attempt(world.client(role), method, path, body)
                status, allowed = response.status_code, role in (readers if method == "get" or not writers else writers)
                if status == 405:
                    right = method != "get" or not readers
                elif allowed:
                    may_write = method != "get" and writers
                    right = status < 500 and not is_refusal(response) and (may_write or not wrote)
                else:
                    right = is_refusal(response) and not wrote
                    if role == "outsider" and ADMINISTRATORS not in (readers, writers):
                        right &= status == 404  # to them, the corpus does not exist
                if not right:
                    faults.append((method, path, status, wrote))
    return faults


def attempt(client, method, path, body):
    with discarded(), CaptureQueriesContext(connection) as queries:
        response = getattr(client, method)(path, body)
        text_of(response)
    writes = [query["sql"][:60] for query in queries if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
    return response, writes


def is_refusal(response):
    return response.status_code in (401, 403, 404) or response.get("Location", "").startswith("/sign-in/?next=")


@pytest.mark.parametrize("role", ["stranger", "participant", "outsider", "annotator"])
def test_a_list_or_a_page_that_names_no_corpus_shows_nothing_of_one(world, role):
    open_to_them = [route for route, (readers, _) in RULE_OF.items() if role in readers and "{" not in route]
    shown = {route: text_of(world.client(role).get(route)) for route in open_to_them}
    own = ("/assignments/", "/judgements/", "/flags/") if role == "annotator" else ()
    naming_it = [route for route, text in shown.items() if "Ours" in text and not route.endswith(own)]
    assert naming_it == (["/", "/corpora/"] if own else [])  # an annotator's home lists their campaigns
    counts = {route: text[:10] for route, text in shown.items() if text.startswith('{"count"')}
    theirs = ("/corpora/", "/members/", "/uploads/", "/tokens/") if role == "outsider" else own
    assert {route for route, count in counts.items() if count != '{"count":0' and not route.endswith(theirs)} == set()


def test_no_route_takes_a_session_s_write_without_its_csrf_token(world):
    client = Client(enforce_csrf_checks=True)
    client.force_login(world.users["administrator"])
    for route in (route for route, (_, writers) in RULE_OF.items() if writers):
        for method in ("post", "patch", "delete"):
            response = getattr(client, method)(world.paths(route)[0])
            assert response.status_code == 403, route
            assert "CSRF" in response.text or "out of date" in response.text, route


def test_a_key_that_nothing_could_have_is_not_found(world):
    client = world.client("administrator")
    for route, key in product((route for route in RULE_OF if "{id}" in route), ("x", "9" * 30, "%00")):
        path = re.sub(r"/\d+/", f"/{key}/", world.paths(route)[0])
        assert (client.get if RULE_OF[route][0] else client.post)(path).status_code in (404, 405), path
