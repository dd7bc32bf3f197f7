"""An installation with one of everything, and the URL configuration filled in with it."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from xml.sax.saxutils import escape

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import models, transaction
from django.db.models.functions import Concat
from django.test import Client
from django.urls import get_resolver

from accounts.links import create_link, new_reset_path
from accounts.models import User
from accounts.tokens import digest
from adjudication.campaigns import managing
from adjudication.crowd import exercises, joining, links, steps, work
from adjudication.judging import judgements, leases
from adjudication.judging.decisions import decide
from adjudication.releases.publishing import publish
from benchmarks.stand_in import StandIn
from corpora.gold.revisions import add_revision
from corpora.members import invite
from corpora.models import Corpus, Instance, Membership
from ensemble.inquiries.launching import launch_inquiry
from ensemble.inquiries.terms import Terms
from ensemble.reports.catalogue import REPORTS
from ensemble.runs.studies import launch_study
from frontend.views.participate import COOKIE
from tests.model_support import allowed_endpoint
from tests.support import SAMPLE, api_as, do_jobs, train, upload

PASSWORD = "a long password"
HOSTILE = "=1+1'\"><x-evil>"
"""A formula to a spreadsheet, and in a page the end of an attribute and a new element."""

_CHOICES = {
    "reports/{name}": [*REPORTS],
    "reports/{report}": [*REPORTS],
    "studies/{kind}": ["levels"],
    "instances/{id}/{action}": ["target", "undo-target", "exclude", "bring-back"],
    "senses/{id}/{action}": ["edit", "retire", "bring-back", "merge", "split"],
    "releases/{id}/{action}": ["cancel", "retry", "delete"],
    "uploads/{id}/{action}": ["cancel", "retry", "discard"],
    "runs/{id}/{action}": ["cancel", "retry", "retrain", "final", "delete"],
    "participants/{id}/{action}": ["remove", "readmit", "return-code", "set-aside", "restore"],
    "campaigns/{id}/{action}": [*managing.MOVES, "retrain", "set-aside", "restore", "delete"],
}


def routes(patterns=None, prefix="/"):
    """As in /runs/{id}/export/."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        written = re.sub(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>", r"{\1\2}", str(pattern.pattern).strip("^$"))
        written = prefix + written.replace("{pk}", "{id}")
        yield from routes(pattern.url_patterns, written) if hasattr(pattern, "url_patterns") else [written]


@dataclass
class World:
    users: dict
    """By role. The outsider manages another corpus."""
    keys: dict
    """By the part of a path that comes before the key or the secret."""

    sessions: dict

    def client(self, role):
        """Signed in, unless the role is that of a stranger or a participant, whose cookie it sends to every path."""
        client = Client()
        client.cookies.load(self.sessions.get(role, {}))
        return client

    def paths(self, route):
        """One for each report or action that the route stands for."""
        chosen = next((values for end, values in _CHOICES.items() if route.endswith(f"{end}/")), None)
        variants = [re.sub(r"\{\w+\}/$", f"{value}/", route) for value in chosen] if chosen else [route]
        return [re.sub(r"([\w-]+)/\{\w+\}", lambda at: f"{at[1]}/{self.keys[at[1]]}", each) for each in variants]


def sample_files(mark=""):
    """Two of the sample's words. `mark` goes before each word, sense and id, and into each context."""
    files = {}
    for name in ("train.xml", "test.xml", "test.key", "senses.csv"):
        text = (SAMPLE / name).read_text()
        words = re.findall(r'<lexelt item="(\w+)', (SAMPLE / "train.xml").read_text())
        kept, dropped = "|".join(words[:2]), "|".join(words[2:])
        text = re.sub(rf'(?s:<lexelt item="({dropped}).*?</lexelt>)|(?m:^({dropped})\b.*\n)', "", text)
        if name.endswith(".xml"):
            escaped = escape(mark, {'"': "&quot;"})
            text = re.sub(rf'(?<==")(?=({kept})\.)', escaped, text).replace("<context>", f"<context>{escaped} ")
        elif name.endswith(".key"):
            text = re.sub(rf"(?<![\w.])(?=({kept})\.)", mark, text)
        else:
            quoted = mark.replace('"', '""')
            text = re.sub(r"(?m)^(\w+),(\w),([\w.]+)", rf'"{quoted}\1",\2,"{quoted}\3"', text)
        files[name] = text
    return files


@cache
def _stand_in():
    """It lasts as long as the process, so that any test of the world's endpoint finds it there."""
    return StandIn().__enter__()


def furnish(mark=""):
    roles = ["administrator", "outsider", *Membership.Role.values]
    users = {role: User.objects.create_user(role, password=PASSWORD, is_superuser=role == roles[0]) for role in roles}
    manager, annotator, adjudicator = users["manager"], users["annotator"], users["adjudicator"]
    api, files = api_as(manager), sample_files(mark)
    corpus = Corpus.objects.get(pk=upload(api, files, name="Ours")["corpus"])
    theirs = upload(api_as(users["outsider"]), {"few.csv": "lemma,context\nowl,an [[owl]]\n"}, name="Theirs")
    assert theirs["corpus"], theirs
    for role in ("viewer", "annotator", "adjudicator"):
        corpus.memberships.create(user=users[role], role=role)
    upload(api, {"rival": files["test.key"]}, corpus, roles={"rival": "answers"})
    run = train(corpus, manager, members=["naive_bayes", "cosine", "decision_list"])
    study, case = launch_study(run, "levels"), Instance.objects.filter(lexelt__corpus=corpus).first()
    decision = decide(adjudicator, case, ["U"], "A reason")

    endpoint = allowed_endpoint(corpus, _stand_in())
    trial = launch_inquiry(run, manager, endpoint, Terms(), trial=True)
    campaign = managing.start(corpus, manager, name="Pilot", budget=5, judges=3, guidelines="Read it twice.")
    for user, sense in ((manager, "P"), (adjudicator, "U"), (annotator, "U")):
        for lease in leases.take(campaign, user, 2):
            judgement = judgements.judge(campaign, user, lease.item_id, [sense])
    flag = judgements.flag(campaign, annotator, judgement.item_id, "A comment")
    participant, return_code, own_item = _take_part(campaign)
    release = publish(manager, corpus, "v1", "CC0")
    do_jobs()
    waiting = api.post("/api/v1/uploads/", {"files": [SimpleUploadedFile("more.xml", files["test.xml"].encode())]})
    api.post(f"/api/v1/uploads/{waiting.json()['id']}/confirm/", {"name": "More"}, format="json")
    api.post(f"/api/v1/uploads/{waiting.json()['id']}/cancel/")
    invitation, join_path = invite(corpus, "viewer", manager)
    accepted = add_revision(corpus.pk, {}, "model", manager, "Accepted from a run.")
    keys = {
        "acceptances": accepted.pk,
        "estimated-gold": add_revision(corpus.pk, {}, "estimated", manager, "Estimated from judgements.").pk,
        "endpoints": endpoint.pk,
        "inquiries": trial.pk,
        "trials": trial.pk,
        "accounts": annotator.pk,
        "answers": own_item,
        "crowd": campaign.pk,
        "link": participant.link.secret,
        "return codes": return_code,
        "participants": participant.pk,
        "assignments": campaign.pk,
        "campaigns": campaign.pk,
        "corpora": corpus.pk,
        "decisions": decision.pk,
        "flags": flag.pk,
        "instances": case.pk,
        "invitations": invitation.pk,
        "items": judgement.item_id,
        "join": join_path.split("/")[2],
        "judgements": judgement.pk,
        "members": corpus.memberships.get(role="viewer").pk,
        "releases": release.pk,
        "reset": new_reset_path(users["viewer"]).split("/")[2],
        "runs": run.pk,
        "senses": case.lexelt.senses.first().pk,
        "setup": create_link("setup")[1],
        "studies": study.pk,
        "systems": corpus.systems.get(run=None).pk,
        "tokens": manager.tokens.get().pk,
        "uploads": waiting.json()["id"],
        "words": judgement.item.lexelt_id,
    }
    if mark:
        _mark_free_text(mark)
    sessions = {role: _session_of(user) for role, user in users.items()}
    return World(users, keys, sessions | {"participant": {COOKIE: return_code}})


def _take_part(campaign):
    """Someone who has joined by the open link, practised, and judged one item."""
    link = links.open_link(campaign, consent="You agree.", practice=1, quota=3)
    code = joining.join(link, "a-platform-id", digest(link.consent))
    participant = joining.participant_with(campaign.pk, code)
    [question] = exercises.questions_left(participant, "practice")
    steps.answer_exercise(participant, question.exercise.item_id, ["U"])
    steps.go_on(participant)
    steps.advance(participant)
    [lease] = work.take(participant)
    judgements.judge(campaign, participant.user, lease.item_id, ["U"])
    return participant, code, lease.item_id


def _session_of(user):
    client = Client()
    client.force_login(user)
    return {"sessionid": client.cookies["sessionid"].value}


def _mark_free_text(mark):
    """Every text column, so that a new one is covered, but for those that the program reads or the files gave."""
    ours = ("accounts", "adjudication", "corpora", "crowd", "ensemble", "jobs")
    read = {
        "username",
        "password",
        "digest",
        "kind",
        "scope",
        "path",
        "shared_path",
        "answers_path",
        "key",
        "fingerprint",
        "sha256",
        "encoding",
    }
    read |= {"Endpoint.url", "EndpointKey.sealed", "OpenLink.secret", "OpenLink.parameter"}
    read |= {"language", "pos", "Lexelt.name", "Sense.name", "Sense.parent", "Instance.name", "Instance.text"}
    read |= {"completed_url", "failed_url", "no_work_url"}
    for model in (model for app in ours for model in apps.get_app_config(app).get_models()):
        rows = model.objects.filter(run=None) if model.__name__ == "System" else model.objects.all()
        for column in model._meta.fields:
            free = isinstance(column, (models.CharField, models.TextField)) and not column.choices
            fits = (column.max_length or 100) > 2 * len(mark)
            if free and fits and not read & {column.name, f"{model.__name__}.{column.name}"}:
                rows.update(**{column.name: Concat(models.Value(mark), column.name, output_field=column)})


@contextmanager
def discarded():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def text_of(response):
    return (b"".join(response.streaming_content) if response.streaming else response.content).decode(errors="replace")
