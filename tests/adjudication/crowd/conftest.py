import pytest

from tests.campaign_support import start


@pytest.fixture
def campaign(api, sample):
    """Six instances for two judges each, which leaves most of the sample's labels for exercises."""
    return start(api, sample, name="Pilot", budget=6, order="random", split="train")
