"""The client is a distribution of its own."""

import shutil
import subprocess
import sys
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

CLIENT = Path(__file__).parents[2] / "client"


def needed_by(installed):
    """All that pip would install with it."""
    for requirement in map(Requirement, installed.requires or []):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            yield (other := distribution(requirement.name))
            yield from needed_by(other)


def test_it_installs_and_imports_with_only_what_it_declares(tmp_path):
    source, site = shutil.copytree(CLIENT, tmp_path / "source"), tmp_path / "site"
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, source], check=True)
    assert (site / "wsdweb_client" / "py.typed").exists()
    for needed in needed_by(Distribution.at(next(site.glob("*.dist-info")))):
        for top in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(needed.locate_file(top))
    script = (
        "import wsdweb_client; from importlib.util import find_spec;"
        "print(wsdweb_client.__file__, [name for name in ('django', 'wsdweb', 'sklearn', 'celery') if find_spec(name)])"
    )
    done = subprocess.run([sys.executable, "-E", "-S", "-c", script], cwd=site, capture_output=True, text=True)
    assert done.stdout == f"{site / 'wsdweb_client' / '__init__.py'} []\n", done.stderr
