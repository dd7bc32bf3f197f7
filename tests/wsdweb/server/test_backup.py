import json
import shutil
import zipfile

import pytest

from benchmarks.deployment import deployment
from tests.wsdweb.store_database import STORED, furnished

pytestmark = pytest.mark.once


def contents(installed):
    """Every row, as Django's own serializer gives it, and every file. A backup has no endpoint's key."""
    left_out = (f"--exclude={name}" for name in ("sessions", "jobs.worker", "ensemble.endpointkey"))
    rows = json.loads(installed.run("dumpdata", *left_out).stdout)
    folder = installed.folder / "state" / "files"
    files = {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return {(row["model"], row["pk"]): row["fields"] for row in rows}, files


def test_everything_goes_from_sqlite_to_postgresql_and_back(tmp_path, postgresql):
    with (
        deployment(tmp_path / "first") as first,
        deployment(tmp_path / "team", postgresql) as team,
        deployment(tmp_path / "last") as last,
    ):
        furnished(first)
        rows, files = original = contents(first)
        carried = {"accounts.user", "corpora.label", "adjudication.judgement", "ensemble.predictionblock"}
        carried |= {"crowd.openlink", "crowd.participant", "crowd.exercise", "crowd.attempt"}
        assert carried < {model for model, _ in rows}
        assert len(files) > 3

        assert "accounts: 7, corpora: 2" in first.run("backup", tmp_path / "one.zip").stdout
        assert (tmp_path / "one.zip").stat().st_mode & 0o077 == 0
        team.run("setup_link")  # as when the server has been started once
        team.run("restore", tmp_path / "one.zip")
        assert contents(team) == original
        team.run("backup", tmp_path / "two.zip")
        last.run("restore", tmp_path / "two.zip")
        assert contents(last) == original
        team.run("train", "Ours", "--preset", "paper", "--members", "cosine")  # new rows get keys that are free


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name, data in change({name: old.read(name) for name in old.namelist()}).items():
            new.writestr(name, data)
    return target


def test_a_bad_backup_is_refused_and_leaves_nothing(tmp_path):
    good, labels = STORED / "backup.zip", "tables/corpora_label.jsonl"
    (tmp_path / "cut.zip").write_bytes(good.read_bytes()[:-100])
    short = rewritten(good, tmp_path / "short.zip", lambda old: old | {labels: old[labels].split(b"\n", 1)[1]})
    escaping = rewritten(good, tmp_path / "escaping.zip", lambda old: old | {"files/../outside": b"x"})
    newer = rewritten(
        good, tmp_path / "newer.zip", lambda old: old | {"manifest.json": old["manifest.json"].replace(b"0001", b"9")}
    )
    with deployment(tmp_path / "new") as new:

        def refusal(*arguments):
            done = new.run(*arguments, check=False)
            assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
            return done.stderr

        assert "nothing to back up" in refusal("backup", tmp_path / "empty.zip")
        assert not [*tmp_path.glob("empty*")]
        assert "is damaged" in refusal("restore", tmp_path / "cut.zip")
        assert "or a later one" in refusal("restore", newer)
        assert "rows of corpora_label are missing" in refusal("restore", short)
        assert "outside the storage" in refusal("restore", escaping)
        rows, files = contents(new)
        assert ({model.split(".")[0] for model, _ in rows} - {"auth", "contenttypes"}, files) == (set(), {})

        new.run("restore", good)
        assert "has accounts or corpora" in refusal("restore", good)
        assert "exists" in refusal("backup", short)


def test_a_backup_that_would_lack_a_run_s_files_is_refused(tmp_path):
    with deployment(tmp_path / "new") as new:
        new.run("restore", STORED / "backup.zip")
        shutil.rmtree(new.folder / "state" / "files")
        assert "The file storage lacks" in new.run("backup", tmp_path / "x.zip", check=False).stderr
        assert not [*tmp_path.glob("x*")]
