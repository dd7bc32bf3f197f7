import json
import re
import signal
import subprocess
import sys

import pytest
from django.core.management import get_commands, load_command_class

from benchmarks.deployment import deployment, wait_for
from tests.support import SAMPLE, SAMPLE_FLAGS


def test_the_loop_from_the_command_line(installed, tmp_path):
    assert "4 words; 240 train, 80 test" in installed.run("import_corpus", "mine", *SAMPLE_FLAGS).stdout
    trained = json.loads(
        installed.run("train", "mine", "--preset", "paper", "--members", "tbl", "mmvc", "--json").stdout
    )
    assert trained["config"]["members"] == ["tbl", "mmvc"]
    (tmp_path / "ours").write_text(installed.run("export_predictions", "mine").stdout)
    flags = ("--sensemap", SAMPLE / "sensemap", "--json")
    score = json.loads(installed.run("score", tmp_path / "ours", SAMPLE / "test.key", *flags).stdout)
    stored = next(row for row in trained["scores"] if (row["system"], row["split"]) == ("consensus", "test"))
    assert score.items() <= stored.items()
    assert {"correct", "attempted", "total", "precision", "recall", "f1"} <= score.keys()

    assert installed.run("import_answers", "mine", tmp_path / "ours").stdout == "ours: 80 test answers, 0 missing\n"
    assert installed.run("export_predictions", "mine", "--system", "ours").stdout == (tmp_path / "ours").read_text()
    assert len(installed.run("export_corpus", "mine", "--format", "jsonl").stdout.splitlines()) == 320
    assert len(installed.run("export_folds", "mine").stdout.splitlines()) == 241


def test_output_is_utf_8_in_any_locale(installed, tmp_path):
    (tmp_path / "rows.csv").write_text("lexelt,sense,context\nbank.n,a,Zoë’s [[bank]]\n", encoding="utf-8")
    installed.environment |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    installed.run("import_corpus", "mine", "--train", tmp_path / "rows.csv", "--language", "en")
    assert "Zoë’s" in installed.run("export_corpus", "mine", "--format", "csv").stdout
    (tmp_path / "rows.csv").rename(tmp_path / "Zoë.csv")
    imported = installed.run("import_corpus", "café", "--files", tmp_path / "Zoë.csv", "--language", "en")
    assert imported.stdout.startswith("Imported café")
    assert imported.stderr.startswith(f"{tmp_path}/Zoë.csv:")


APPS = ("accounts", "adjudication", "corpora", "ensemble", "jobs", "wsdweb")
OURS = sorted(name for name, app in get_commands().items() if app.partition(".")[0] in APPS)


@pytest.mark.parametrize("name", OURS)
def test_help_lists_only_the_command_s_own_options(name):
    parser = load_command_class(get_commands()[name], name).create_parser("wsdweb", name)
    assert not re.findall(r"--(?:version|verbosity|settings|pythonpath|traceback|\w+-color|skip)", parser.format_help())


@pytest.mark.parametrize(
    ("name", "in_order", "mixed"),
    [
        ("predict", "mine new.txt --run 1", "mine --run 1 new.txt"),
        ("combine", "mine one two --json", "mine one --json two"),
        ("import_answers", "mine one two -v 0", "mine one -v 0 two"),
        ("endpoint", "local --test", "--test local"),
    ],
)
def test_options_may_come_between_the_arguments(name, in_order, mixed):
    parser = load_command_class(get_commands()[name], name).create_parser("wsdweb", name)
    assert parser.parse_args(mixed.split()) == parser.parse_args(in_order.split())


def test_bad_input_gets_a_plain_message_and_nothing_on_standard_output(installed, tmp_path):
    (tmp_path / "cut.xml").write_bytes((SAMPLE / "train.xml").read_bytes()[:3000])
    for arguments, message in (
        (["import_corpus", "x", "--train", tmp_path / "cut.xml"], "cut.xml, line "),
        (["import_corpus", "x", "--train", "missing.xml"], "missing.xml: No such file"),
        (["import_corpus", "x", *SAMPLE_FLAGS, "--owner", "nobody"], "no user called"),
        (["train", "x"], "no corpus called “x”"),
        (["score", SAMPLE / "sensemap", SAMPLE / "test.key"], "sensemap, line "),
    ):
        done = installed.run(*arguments, check=False)
        assert (done.returncode, done.stdout) == (1, ""), arguments
        assert message in done.stderr
        assert "Traceback" not in done.stderr


def test_the_scorer_loads_neither_django_nor_numpy():
    script = "import sys, wsdweb.cli, wsdweb.score; print({'django', 'numpy', 'celery'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def predictions(installed, workers):
    name = f"on {workers}"
    installed.run("import_corpus", name, *SAMPLE_FLAGS)
    installed.run("train", name, "--preset", "paper", "--bagging", "--seed", 3, "--workers", workers)
    lines = installed.run("export_predictions", name, "--split", "train", "--format", "jsonl").stdout.splitlines()
    return [json.loads(line) | {"instance": None} for line in lines]


@pytest.fixture
def embedded(tmp_path):
    with deployment(tmp_path / "embedded") as made:
        yield made


def test_a_seed_gives_the_same_predictions_with_any_number_of_workers(installed):
    assert predictions(installed, 1) == predictions(installed, 3)


@pytest.mark.once
def test_a_seed_gives_the_same_predictions_on_either_database(embedded, postgresql, tmp_path):
    with deployment(tmp_path / "team", postgresql) as team:
        assert predictions(team, 2) == predictions(embedded, 1)


def test_interrupting_a_command_cancels_its_job_and_leaves_no_process(installed):
    installed.run("import_corpus", "mine", *SAMPLE_FLAGS)
    command = installed.start("wsdweb", "train", "mine", "--preset", "paper", "--workers", 1)
    (child,) = wait_for(lambda: "Training" in installed.log.read_text() and command.children(), "training to start")
    child.suspend()
    command.send_signal(signal.SIGINT)
    assert command.wait(60) == 130
    assert not child.is_running()
    states = installed.run("shell", "-v0", "-c", "from ensemble.models import Run; print(Run.objects.get().job.state)")
    assert states.stdout == "cancelled\n"
