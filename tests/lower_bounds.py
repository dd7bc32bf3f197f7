"""Prints the dependencies, and those of the extra `s3`, each pinned to its lower bound."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["s3"]:
    if ">=" not in requirement:
        sys.exit(f"{requirement} has no lower bound.")
    print(requirement.replace(">=", "=="))
