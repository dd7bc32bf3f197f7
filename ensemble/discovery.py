"""Finds the classifiers and the combiners, so that a new one is one new file."""

import inspect
import pkgutil
from importlib import import_module
from typing import Any


def discover(package: str, base: type) -> dict[str, Any]:
    """The subclasses of `base` in a package that have a `name` of their own, by name, in order of `position`."""
    modules = [
        import_module(f"{package}.{found.name}") for found in pkgutil.iter_modules(import_module(package).__path__)
    ]
    classes: set[Any] = {
        member
        for module in modules
        for _, member in inspect.getmembers(module, inspect.isclass)
        if issubclass(member, base) and "name" in vars(member)
    }
    return {member.name: member for member in sorted(classes, key=lambda member: (member.position, member.name))}
