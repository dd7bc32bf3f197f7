import pytest

from benchmarks.stand_in import StandIn
from tests.model_support import allowed_endpoint


@pytest.fixture
def server():
    with StandIn() as made:
        yield made


@pytest.fixture
def endpoint(run, server):
    return allowed_endpoint(run.corpus, server)
