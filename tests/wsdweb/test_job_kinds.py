"""Stored jobs and uploads keep their meaning."""

import subprocess
import sys

import pytest

from wsdweb.job_kinds import KINDS

STORED = {
    "preview": ["Searching the text"],
    "import": [
        "Importing",
        "Importing answers and judgements",
        "Answering the new instances",
        "Scoring the runs",
        "Tidying up",
    ],
    "answering": ["Answering the new instances", "Scoring the runs"],
    "training": [
        *("Downloading", "Encoding", "Choosing the mapping", "Encoding definitions", "Learning the mapping"),
        *("Training", "Fitting shared weights"),
        *("Combining and storing", "Scoring", "Drawing maps", "Reordering campaigns"),
    ],
    "combination": ["Combining", "Scoring"],
    "trial": ["Choosing the instances", "Asking the model"],
    "inquiry": [
        "Choosing the instances",
        "Asking the model",
        "Weighing its answers",
        "Scoring",
        "Reordering campaigns",
    ],
    "study": ["Retraining", "Summing up"],
    "maps": ["Downloading", "Encoding", "Drawing maps", "Reordering campaigns"],
    "release": ["Writing the archive"],
    "deletion": ["Deleting"],
}
"""To change one of these, write a migration that renumbers the stored jobs and units."""

UPGRADE = """
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

first = [(app, "0001_initial") for app in ("corpora", "ensemble")]
executor = MigrationExecutor(connection)
executor.migrate(first)
get = executor.loader.project_state(first).apps.get_model
jobs, corpus = get("jobs", "Job").objects, get("corpora", "Corpus").objects.create(name="old")
trained = jobs.create(kind="training", state="finished", stage=5)
run = get("ensemble", "Run").objects.create(pk=7, corpus=corpus, job=trained, kind="training", config={}, revision=1)
tidying = jobs.create(kind="import", state="running", stage=3)
get("jobs", "Unit").objects.create(job_id=tidying.pk, stage=3, label="Tidying up")
get("corpora", "Upload").objects.create(adds_to=corpus, run=7, job=tidying)
get("corpora", "Upload").objects.create(adds_to=corpus, run=8)
call_command("migrate", verbosity=0)

from ensemble.models import AnswerRequest
from jobs.models import Job
from jobs.runner import drain

drain(tidying.pk)
print(*AnswerRequest.objects.values_list("upload__job__kind", "run"))
print(*Job.objects.filter(kind="import").values_list("state", "stage"))
"""


def test_stages_keep_their_numbers():
    assert {name: [stage.label for stage in KINDS[name].stages] for name in STORED} == STORED


@pytest.mark.unmigrated
def test_an_import_of_the_first_version_keeps_its_run_and_its_stage(installed):
    script = f"import django, wsdweb.environment as e; e.prepare(); django.setup()\n{UPGRADE}"
    done = subprocess.run([sys.executable, "-c", script], env=installed.environment, capture_output=True, text=True)
    assert done.stdout == "('import', 7)\n('finished', 4)\n", done.stderr


@pytest.mark.parametrize(
    "starter",
    [
        "from wsdweb.server.web import load; load()",
        "from jobs.lifecycle import without_broker; without_broker().__enter__()",
    ],
)
def test_they_are_imported_before_a_job_s_transaction_keeps_others_waiting(starter):
    script = f"import django, sys; django.setup(); {starter}; assert 'wsdweb.job_kinds' in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
