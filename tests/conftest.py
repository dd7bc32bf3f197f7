import os

import pytest
from django.core.cache import cache
from django.test import override_settings

from benchmarks.deployment import deployment
from benchmarks.public_data import DATA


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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        on_a_database = {"db", "transactional_db", "installed", "lab"} & {*item.fixturenames}
        if not on_a_database and not item.get_closest_marker("django_db"):
            item.add_marker("once")


@pytest.fixture(autouse=True)
def _fresh_rates():
    cache.clear()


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


@pytest.fixture
def installed(tmp_path):
    """A fresh installation, on the kind of database that the suite is running on."""
    with deployment(tmp_path / "installed", os.environ.get("DATABASE_URL", "")) as made:
        yield made


@pytest.fixture
def user(db, settings, tmp_path, django_user_model):
    settings.MEDIA_ROOT = tmp_path / "files"
    return django_user_model.objects.create_user("manager", password="a long password")


@pytest.fixture
def sample(user):
    from corpora.store import load_sample

    return load_sample(user)


@pytest.fixture
def run(sample, user):
    from tests.support import train

    return train(sample, user)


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
