"""Small corpora, and shortcuts through the product's own functions."""

from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from accounts.models import User
from accounts.tokens import create_token
from corpora.formats.parts.registry import read_file
from corpora.formats.source import Source
from corpora.importing.matching.assemble import assemble
from corpora.importing.staging import discard_abandoned
from corpora.importing.store import store_corpus
from ensemble.runs.launching import launch
from ensemble.runs.words import load_words
from jobs.models import Job
from jobs.runner import drain

SAMPLE = Path(__file__).parents[1] / "corpora" / "sample"
SAMPLE_FLAGS = [
    *("--train", SAMPLE / "train.xml", "--test", SAMPLE / "test.xml", "--key", SAMPLE / "test.key"),
    *("--sensemap", SAMPLE / "sensemap", "--inventory", SAMPLE / "senses.csv"),
]


def source(text, name="file"):
    return Source(name, text if isinstance(text, bytes) else text.encode())


def instance(name, *senses, context="the <head>word</head> here"):
    answers = "".join(f'<answer instance="{name}" senseid="{sense}"/>\n' for sense in senses)
    return f'<instance id="{name}">\n{answers}<context>\n{context}\n</context>\n</instance>\n'


def lexelt(name, *instances):
    return f'<lexelt item="{name}">\n{"".join(instances)}</lexelt>\n'


def all_words(sentences):
    """A document in the unified format, and its key, by role. A [word] is a target, whose senses alternate."""
    xml, key = ['<corpus lang="en"><text id="d000">'], []
    for number, sentence in enumerate(sentences):
        xml.append("<sentence>")
        for place, word in enumerate(sentence.split()):
            if lemma := word.startswith("[") and word.strip("[]"):
                name = f"d000.s{number:03}.t{place:03}"
                xml.append(f'<instance id="{name}" lemma="{lemma}" pos="NOUN">{lemma}</instance>')
                key.append(f"{name} {lemma}%1:0{number % 2}:00::\n")
            else:
                xml.append(f"<wf>{word}</wf>")
        xml.append("</sentence>")
    return {"train": "\n".join([*xml, "</text></corpus>"]), "key": "".join(key)}


def record(language="", **texts):
    """Each keyword is a role, with a file's text or a list of them."""
    files = [
        read_file(source(text, f"{role}{number or ''}"), role)
        for role, given in texts.items()
        for number, text in enumerate(given if isinstance(given, list) else [given])
    ]
    return assemble(files, language)


def corpus_of(user, name="small", **texts):
    return store_corpus(name, record("en", **texts), user)


def do_jobs():
    """What the workers would do."""
    while job := Job.objects.filter(state__in=Job.ACTIVE).order_by("id").first():
        drain(job.pk)
        job.refresh_from_db()
        assert not job.active
        discard_abandoned()


def train(corpus, user, preset="paper", **options):
    run = launch(corpus, user, preset, **options)
    do_jobs()
    run.refresh_from_db()
    return run


def member(corpus, role):
    user = User.objects.create_user(f"{role}{User.objects.count()}")
    corpus.memberships.create(user=user, role=role)
    return user


def api_as(user):
    return APIClient(headers={"Authorization": f"Bearer {create_token(user, 'test')[1]}"})


def upload(api, files, corpus=None, **confirmation):
    """Sends, confirms and imports; returns the upload as the API then shows it."""
    sent = [SimpleUploadedFile(name, source(text).data) for name, text in files.items()]
    created = api.post("/api/v1/uploads/", {"files": sent} | ({"corpus": corpus.pk} if corpus else {}))
    assert created.status_code == 201, created.json()
    path = f"/api/v1/uploads/{created.json()['id']}/"
    confirmed = api.post(f"{path}confirm/", confirmation, format="json")
    assert confirmed.status_code == 202, confirmed.json()
    do_jobs()
    return api.get(path).json()


def streamed(response):
    assert response.status_code == 200, response.content
    return b"".join(response.streaming_content).decode()


def load_word(run, lexelt):
    """The word as the run's learner is given it, and its instances' keys."""
    [loaded] = load_words(run, [lexelt])
    return loaded.word, loaded.instances
