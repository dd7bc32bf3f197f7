"""Writes the installation that later versions must still open. Run it only for a release that is not yet out.

python -m tests.wsdweb.store_database
"""

import json
import lzma
import shutil
import tempfile
from pathlib import Path

from benchmarks.deployment import deployment

STORED = Path(__file__).parent / "stored"
EXPORTS = [
    "export_corpus Ours --format jsonl",
    "export_predictions Ours --split train --format jsonl",
    "export_predictions Ours --system rival --format jsonl",
    "export_history Ours --format jsonl",
    "export_judgements Ours --format jsonl",
]


def furnished(installed):
    installed.environment |= {"PYTHONPATH": str(Path(__file__).parents[2]), "WSDWEB_ALLOWED_HOSTS": "testserver"}
    script = (
        "from jobs.lifecycle import without_broker; from tests.world import furnish\nwith without_broker(): furnish()"
    )
    installed.run("shell", "-c", script)


def exports_of(installed):
    return {
        command: [json.loads(line) for line in installed.run(*command.split()).stdout.splitlines()]
        for command in EXPORTS
    }


def main():
    shutil.rmtree(STORED, ignore_errors=True)
    STORED.mkdir()
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        furnished(installed)
        (STORED / "exports.json.xz").write_bytes(lzma.compress(json.dumps(exports_of(installed)).encode()))
        installed.run("backup", STORED / "backup.zip")
        (installed.folder / "state" / "secret-key").unlink()
        shutil.make_archive(str(STORED / "data"), "xztar", installed.folder / "state")


if __name__ == "__main__":
    main()
