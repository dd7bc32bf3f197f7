"""Walks the URL configuration itself, so that a new route cannot go unchecked."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import get_resolver

from accounts.models import User
from adjudication import campaigns, judging, leases
from adjudication.decisions import decide
from adjudication.releases.publishing import publish
from corpora.models import Instance, Release, Upload
from ensemble.studies import launch_study
from jobs.runner import drain
from tests.support import SAMPLE, member, upload

PUBLIC = {"/", "/health/", "/ready/", "/sign-in/", "/api/v1/schema/", "/api/v1/docs/"}
WORDS = {"name": "leaderboard", "report": "leaderboard", "kind": "levels", "action": "retry", "secret": "unknown"}
# A viewer's own affairs: a token for the export line, and tagging text that is not stored.
OPEN_TO_VIEWERS = {("post", "export"), ("post", "predict")}
PRIVATE = "uploads|tokens|assignments"


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        written = prefix + re.sub(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>", r"{\1\2}", str(pattern.pattern).strip("^$"))
        yield from routes(pattern.url_patterns, written) if hasattr(pattern, "url_patterns") else [written]


@pytest.fixture
def paths(api, run, user):
    """Every route, filled in with the objects of one corpus; and whether it names any of them."""
    upload(api, {"theirs": (SAMPLE / "test.key").read_text()}, run.corpus)
    case = Instance.objects.first()
    campaign = campaigns.start(run.corpus, user, name="Pilot", budget=5)
    item = leases.take(campaign, user)[0].item_id
    keys = {
        "campaigns": campaign.pk,
        "assignments": campaign.pk,
        "items": item,
        "words": campaign.items.get(pk=item).lexelt_id,
        "judgements": judging.judge(campaign, user, item, ["U"]).pk,
        "flags": judging.flag(campaign, user, item).pk,
        "corpora": run.corpus_id,
        "runs": run.pk,
        "instances": case.pk,
        "members": run.corpus.memberships.get().pk,
        "uploads": Upload.objects.get().pk,
        "systems": run.corpus.systems.get(run=None).pk,
        "studies": launch_study(run, "levels").pk,
        "decisions": decide(user, case, ["U"]).pk,
        "senses": case.lexelt.senses.first().pk,
        "releases": publish(user, run.corpus, "v1", "CC0").pk,
        "accounts": user.pk,
        "tokens": user.tokens.get().pk,
    }
    drain(Release.objects.get().job_id)
    filled = {}
    for route in routes():
        path = re.sub(
            r"(\w+)/\{(?:id|pk|instance|instance_id|item)\}", lambda found: f"{found[1]}/{keys[found[1]]}", route
        )
        path = path.replace("words/{word}", f"words/{keys['words']}")
        filled[path.format(**WORDS)] = path != route
    assert len(filled) > 70
    return filled


def attempts(user, paths, methods):
    client = Client()
    for path in paths:
        for method in methods:
            if user:
                client.force_login(user)
            with transaction.atomic():
                yield method, path, getattr(client, method)(path)
                transaction.set_rollback(True)


def test_a_stranger_is_asked_to_sign_in(paths):
    for method, path, response in attempts(None, paths.keys() - PUBLIC, ("get", "post")):
        sent_away = response.status_code == 302 and response.url.startswith("/sign-in/")
        assert sent_away or response.status_code == (404 if "unknown" in path else 401), (method, path)


def test_to_an_outsider_the_corpus_does_not_exist(paths):
    outsider = User.objects.create_user("outsider")
    for method, path, response in attempts(outsider, paths, ("get", "post", "patch", "delete")):
        if paths[path]:
            assert response.status_code in (403 if "accounts" in path else 404, 405), (method, path)
        elif method == "get" and path.startswith("/api/") and "results" in response.text[:80]:
            assert response.json()["count"] == 0, path
        elif method == "get":
            assert "Sample<" not in response.text, path


def test_a_viewer_reads_but_changes_nothing(paths, run):
    own = [path for path, names_objects in paths.items() if names_objects]
    for method, path, response in attempts(member(run.corpus, "viewer"), own, ("get", "post", "delete")):
        action = path.split("/")[-2]
        if method == "get":
            private = action in ("adjudicate", "queue", "conflicts", "new") or re.search(PRIVATE, path)
            assert response.status_code in ((403, 404, 405) if private else (200, 302, 405)), path
        elif (method, action) not in OPEN_TO_VIEWERS and (method == "post" or path.startswith("/api/")):
            assert response.status_code in (403, 404, 405), (method, path)


def test_an_annotator_reaches_nothing_but_their_assignments(paths, run):
    annotator = member(run.corpus, "annotator")
    for method, path, response in attempts(annotator, paths, ("get", "post", "patch", "delete")):
        if paths[path] and ("/assignments/" not in path or "/items/" in path):
            assert response.status_code in (403 if "accounts" in path else 404, 405), (method, path)
        elif method == "get" and path.startswith("/api/") and "results" in response.text[:80]:
            assert response.json()["count"] == path.endswith("/assignments/"), path


def test_an_administrator_sees_every_corpus(client, sample):
    client.force_login(User.objects.create_superuser("root"))
    assert client.get(f"/corpora/{sample.pk}/").status_code == 200


def test_a_session_needs_the_csrf_token(user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(user)
    assert [client.post(path).status_code for path in ("/sample/", "/api/v1/corpora/sample/")] == [403, 403]
