"""Holds later versions to what the first one wrote. If this fails, write a migration; keep the stored files."""

import json
import lzma
import os
import shutil

import pytest

from tests.wsdweb.store_database import STORED, exports_of


@pytest.mark.unmigrated
def test_an_installation_written_by_the_first_version_opens_and_works(installed, tmp_path):
    if os.environ.get("DATABASE_URL"):
        installed.run("restore", STORED / "backup.zip")  # into the schema of its day, which is then migrated
    else:
        shutil.unpack_archive(STORED / "data.tar.xz", installed.folder / "state")
    then, now = json.loads(lzma.decompress((STORED / "exports.json.xz").read_bytes())), exports_of(installed)
    for command, lines in then.items():
        assert lines, command
        assert all(old.items() <= new.items() for old, new in zip(lines, now[command], strict=True)), command

    sign_in = "from django.contrib.auth import *; print(authenticate(username='manager', password='a long password'))"
    assert installed.run("shell", "-v0", "-c", sign_in).stdout == "manager\n"
    tagged = installed.run("predict", "Ours", input="The bank raised the rate on its loans.").stdout
    assert "bank.finance" in tagged
    installed.run("train", "Ours", "--preset", "paper", "--members", "cosine")
    marks = "from ensemble.models import *; print(*(run.optimistic for run in Run.objects.filter(kind='training')))"
    newest, *stored = installed.run("shell", "-v0", "-c", marks).stdout.split()
    assert (newest, set(stored)) == ("False", {"True"})
