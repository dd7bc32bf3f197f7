"""Prints the dependencies, those of the extra `s3` and the client's, each pinned to its lower bound."""

import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
client = tomllib.loads((ROOT / "client" / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["s3"] + client["dependencies"]:
    if ">=" not in requirement:
        sys.exit(f"{requirement} has no lower bound.")
    print(requirement.replace(">=", "=="))
