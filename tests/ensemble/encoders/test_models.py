"""Finding and downloading an encoder's files. The hub is a local server."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ensemble.encoders import models

COMMIT = "a" * 40
OFFERED = {
    "config.json": b"{}",
    "tokenizer.json": b"{}",
    "onnx/model.onnx": bytes(25 * 2**20),
    "pytorch_model.bin": b"a pickle",
    "modeling.py": b"code",
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        listing = {"id": "ours/model", "sha": COMMIT, "siblings": [{"rfilename": name} for name in OFFERED]}
        if self.path.startswith("/api/models/ours/model"):
            body = json.dumps(listing).encode()
        else:
            body = OFFERED.get(self.path.removeprefix("/ours/model/resolve/main/"), b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture
def with_hub(tmp_path):
    """Evaluates an expression in a process of its own, as the hub's client reads its settings on import."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "no_proxy": "127.0.0.1"}

        def evaluate(expression):
            script = f"import json; from ensemble.encoders.models import *; print(json.dumps({expression}))"
            return json.loads(subprocess.check_output([sys.executable, "-c", script], env=environment))

        yield evaluate
        hub.shutdown()


def test_a_download_reports_its_progress_and_takes_no_code_or_pickle(with_hub, tmp_path):
    name = "'ours/model'"
    before, shares, _, after, unknown = with_hub(
        f"[is_local({name}), told := [], download({name}, told.append), is_local({name}), why_unavailable('no/such')]"
    )
    assert (before, after, shares[-1]) == (False, True, 1)
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.5
    assert "(HTTP 404). Check the name." in unknown
    fetched = {path.name for path in tmp_path.glob(f"hub/*/snapshots/{COMMIT}/**/*") if path.is_file()}
    assert fetched == {"config.json", "tokenizer.json", "model.onnx"}


@pytest.mark.parametrize(
    ("config", "weights", "neural", "reason"),
    [
        ("{}", "pytorch_model.bin", True, "Pickles are never loaded"),
        ("{}", "model.safetensors", False, "pip install torch transformers"),
        ('{"auto_map": {}}', "model.safetensors", True, "code of its own"),
        ('{"is_encoder_decoder": true}', "model.onnx", False, "sequence-to-sequence"),
        ("[1", "model.onnx", False, "can't be read"),
    ],
)
def test_a_folder_that_will_not_do_is_refused_with_the_reason(tmp_path, monkeypatch, config, weights, neural, reason):
    monkeypatch.setattr(models, "has_neural_extra", lambda: neural)
    for name, text in {"config.json": config, "tokenizer.json": "{}", weights: ""}.items():
        (tmp_path / name).write_text(text)
    assert reason in models.why_unavailable(str(tmp_path))


def test_a_missing_folder_is_not_taken_for_a_model(tmp_path):
    assert "neither a folder nor" in models.why_unavailable(str(tmp_path / "absent"))
