"""Schemathesis makes requests from the OpenAPI schema, and the application answers them in this process."""

import os
import re
from contextlib import suppress
from itertools import product
from unittest import SkipTest

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from accounts.tokens import create_token
from tests.world import discarded
from wsdweb.wsgi import application

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
SETTINGS = settings(
    max_examples=int(os.environ.get("WSDWEB_TEST_EXAMPLES", 3)),
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
ROLES = dict.fromkeys(("accounts", "workers", "endpoints"), "administrator") | {"judgements": "annotator"}
KEY_FIELDS = {"corpus": "corpora", "run": "runs", "instance": "instances", "item": "items", "word": "words"}
KEY_FIELDS["endpoint"] = "endpoints"


@pytest.fixture
def in_process():
    """As Django's own test client does, keeps a request from closing the test's connection."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def aim(case, keys):
    """Made-up keys and pages would get nothing but 404, so they become those of real objects."""
    for before, name in re.findall(r"(\w+)/\{(\w+)\}", case.path):
        if before in keys:
            case.path_parameters[name] = keys[before]
    if case.meta.generation.mode.is_positive and "page" in (case.query or ()):
        case.query |= {"page": 1, "page_size": 5}
    if isinstance(case.body, dict):
        case.body |= {name: keys[of] for name, of in KEY_FIELDS.items() if type(case.body.get(name)) is int}


def test_no_request_gets_a_server_error_or_a_response_that_breaks_the_schema(world, in_process, monkeypatch):
    monkeypatch.setattr("ensemble.runs.launching.why_unavailable", lambda name: "")  # it would ask the model hub
    tokens = {role: create_token(user, "schema")[1] for role, user in world.users.items()}
    faults, succeeded = {}, set()

    def send(case):
        role, label = ROLES.get(case.path.split("/")[3], "manager"), case.operation.label
        aim(case, world.keys)
        with discarded():
            response = case.call(headers={"Authorization": f"Bearer {tokens[role]}"})
        succeeded.update([label] if response.status_code < 300 else [])
        try:
            case.validate_response(response, checks=CHECKS)
        except BaseExceptionGroup as found:
            causes = " ".join(" ".join(str(each).split())[:300] for each in found.exceptions)
            faults[label, causes[:80]] = f"{label}: {causes} {ascii(case.query)[:200]} {ascii(case.body)[:200]}"

    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application)
    operations = [found.ok() for found in schema.get_all_operations()]
    for operation, mode in product(operations, schemathesis.GenerationMode):
        with suppress(Unsatisfiable, SkipTest):  # some take nothing that could be wrong
            SETTINGS(given(operation.as_strategy(generation_mode=mode))(send))()
    assert not faults, "\n".join(faults.values())
    assert len(succeeded) > 0.7 * len(operations)
