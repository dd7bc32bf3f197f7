import pytest

from tests.campaign_support import Annotator
from tests.support import member


@pytest.fixture
def people(sample):
    return [Annotator(member(sample, "annotator")) for _ in range(3)]
