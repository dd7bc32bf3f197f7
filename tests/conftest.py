import os
from collections import Counter

import pytest
from django.test import override_settings

from benchmarks.deployment import deployment
from benchmarks.public_data import DATA
from tests.recordings import recorded

SLOW_FIXTURES = {"labs": 20, "public_data": 20, "chromium": 10, "installed": 10, "postgresql": 10, "world": 10}
"""Roughly the seconds that a test with each takes."""


@pytest.fixture(scope="session")
def public_data():
    if not (DATA / "senseval2-english").is_dir():
        pytest.skip(f"the public SENSEVAL data is not in {DATA}; set WSDWEB_BENCHMARK_DATA")
    return DATA


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("WSDWEB_FAIL_ON_SKIP"):
        report.outcome = "failed"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames or not _is_on_a_database(item):
            item.add_marker("once")
    yield
    # A process takes a file at a time. The slowest go first, so that none is left working alone at the end.
    slowness = Counter()
    for item in items:
        slowness[item.path] += sum(SLOW_FIXTURES.get(name, 0) for name in item.fixturenames)
    items.sort(key=lambda item: (-slowness[item.path], item.path))


def _is_on_a_database(item):
    return {"db", "transactional_db", "installed", "lab"} & {*item.fixturenames} or item.get_closest_marker("django_db")


@pytest.fixture(autouse=True)
def _fresh_rates():
    from accounts import rates

    rates.forget_all()


def _server(variable, name):
    if not os.environ.get(variable):
        pytest.skip(f"needs a {name} server; set {variable} to its URL")
    return os.environ[variable]


@pytest.fixture
def postgresql():
    return _server("WSDWEB_TEST_POSTGRESQL", "PostgreSQL")


@pytest.fixture
def redis():
    return _server("WSDWEB_TEST_REDIS", "Redis")


@pytest.fixture(scope="session")
def _migrated(tmp_path_factory):
    with deployment(tmp_path_factory.mktemp("migrated"), os.environ.get("DATABASE_URL", "")) as made:
        made.run("shell", "-c", "pass")
        yield made


@pytest.fixture
def installed(request, tmp_path):
    """A fresh installation, on the kind of database that the suite is running on. Its tables are copied, for speed."""
    original = None if request.node.get_closest_marker("unmigrated") else request.getfixturevalue("_migrated")
    with deployment(tmp_path / "installed", os.environ.get("DATABASE_URL", ""), copy_of=original) as made:
        yield made


@pytest.fixture
def user(db, settings, tmp_path, django_user_model):
    settings.MEDIA_ROOT = tmp_path / "files"
    return recorded("user", lambda: django_user_model.objects.create_user("manager", password="a long password"))


@pytest.fixture
def sample(user):
    from corpora.importing.store import load_sample

    return recorded("sample", lambda: load_sample(user))


@pytest.fixture
def run(sample, user):
    from tests.support import train

    return recorded("run", lambda: train(sample, user))


@pytest.fixture
def api(user):
    from tests.support import api_as

    return api_as(user)


@pytest.fixture(scope="session")
def small_encoder():
    """The name of the small ONNX encoder, which is then on disk."""
    from ensemble.encoders import SMALL_ENGLISH, EncoderError, models

    try:
        models.download(SMALL_ENGLISH, lambda _: None)
    except EncoderError as error:
        pytest.skip(str(error))
    return SMALL_ENGLISH


@pytest.fixture(scope="module")
def _furnished(django_db_setup, django_db_blocker, tmp_path_factory):
    from tests.world import HOSTILE, discarded, furnish

    with override_settings(MEDIA_ROOT=tmp_path_factory.mktemp("files")), django_db_blocker.unblock(), discarded():
        yield furnish(HOSTILE)


@pytest.fixture
def world(_furnished, db):
    """One of everything, with hostile text in every field that a user fills."""
    return _furnished
