import threading

import pytest

from ensemble.encoders import has_neural_extra
from tests.ensemble.encoders.stand_in_hub import StandInHub

# Left out, not skipped: CI counts a skip as a failure, and does not install PyTorch.
collect_ignore = [] if has_neural_extra() else ["test_neural.py"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A stand-in for the hub, and an empty cache, for this process and those that are given `hub.environment`."""
    import huggingface_hub
    from huggingface_hub import constants

    with StandInHub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.environment = {"HF_ENDPOINT": server.address, "HF_HUB_CACHE": str(tmp_path / "hub")}
        server.environment |= {"HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"}
        # First, as this may load the default client, which keeps the address that it was loaded with.
        monkeypatch.setattr(huggingface_hub, "model_info", huggingface_hub.HfApi(server.address).model_info)
        # The hub's client has read its settings already.
        template = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        huggingface_hub.close_session()
        yield server
        huggingface_hub.close_session()
        server.shutdown()
