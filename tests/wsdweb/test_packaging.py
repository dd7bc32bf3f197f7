"""What goes into an image or a source archive, and what Compose and pip are told."""

import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
STRAYS = ["wsd.zip", ".env", "test.key", "state/secret-key", "backups/monday.zip"]


def in_build_context(path):
    """Docker's rules: the last pattern that matches the path, or a folder above it, decides."""
    included = True
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        pattern = re.escape(line.removeprefix("!")).replace(r"\*\*/", "(.+/)?").replace(r"\*", "[^/]*")
        if re.fullmatch(f"{pattern}(/.+)?", path):
            included = line.startswith("!")
    return included


def test_the_image_is_built_from_all_that_the_wheel_needs():
    needed = ["README.md", "pyproject.toml", "requirements.lock"]
    for package in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        files = [path for path in (ROOT / package).rglob("*") if path.is_file()]
        needed += [str(path.relative_to(ROOT)) for path in files if path.suffix != ".pyc" and path.name[0] != "."]
    assert [path for path in needed if not in_build_context(path)] == []


def test_the_image_is_built_from_nothing_else():
    strays = [*STRAYS, "corpora/mine.xml", "wsdweb/wsd.zip", "notes.py", ".git/config"]
    assert [path for path in strays if in_build_context(path)] == []


def test_a_source_archive_leaves_out_what_lies_in_the_checkout(tmp_path):
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("wsdweb/cli.py", *STRAYS):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "sdist"], cwd=tmp_path, check=True)
    with tarfile.open(next(tmp_path.glob("dist/*.tar.gz"))) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert names == {"PKG-INFO", "README.md", "pyproject.toml", "wsdweb/cli.py"}


def test_compose_has_no_password_of_its_own_and_publishes_one_port_on_loopback():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    password = services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    assert password.startswith("${POSTGRES_PASSWORD:?")
    for name in ("web", "worker"):
        assert services[name]["environment"]["PGPASSWORD"] == password
    published_on = services["web"]["environment"]["WSDWEB_PUBLISHED_ON"]
    assert published_on == "${WSDWEB_BIND:-127.0.0.1}"
    assert [port for service in services.values() for port in service.get("ports", [])] == [f"{published_on}:8000:8000"]


def test_compose_makes_up_no_address_for_invitations_to_carry():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert services["web"]["environment"]["WSDWEB_URL"] == "${WSDWEB_URL:-}"
