"""Finding and downloading an encoder's files. The hub is a local server."""

import errno
import json
import time

import pytest
from huggingface_hub import constants, file_download

from ensemble.encoders import LARGE_ENGLISH, PINNED_COMMITS, EncoderError, models
from ensemble.encoders.models import CONFIG, SAFETENSORS, SHARD_INDEX, download, is_local, locate, why_unavailable
from ensemble.learning.config import make_config
from ensemble.learning.fingerprint import encoder_versions, has_changed
from tests.ensemble.encoders.tiny_models import files_of, write

OURS, BERT = "ours/model", files_of("bert")
OTHER = BERT | {CONFIG: b'{"model_type": "deberta"}'}


@pytest.fixture(autouse=True)
def _no_waiting_and_no_extra(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
    monkeypatch.setattr(models, "has_neural_extra", lambda: False)


def fetched(hub):
    return {file for file, _ in hub.downloads if file}


def version(name):
    return encoder_versions(make_config(encoders=[name]))[name]


@pytest.mark.parametrize("shards", [1, 3])
def test_a_download_reports_its_progress_and_takes_only_what_is_run(hub, shards):
    needed, shares = files_of("bert", shards=shards), []
    hub.publish(OURS, needed | {"pytorch_model.bin": b"a pickle", "modeling.py": b"code", "model.onnx": b"slower"})
    assert (why_unavailable(OURS), is_local(OURS)) == ("", False)
    download(OURS, shares.append)
    assert (is_local(OURS), fetched(hub), len(locate(OURS).weight_files)) == (True, needed.keys(), shards)
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.1 < shares[-1] == 1


def test_another_architecture_is_taken_as_onnx_or_refused_before_its_weights_are_fetched(hub):
    hub.publish(OURS, OTHER | {"onnx/model.onnx": b"a graph"})
    hub.publish("ours/plain", OTHER)
    assert locate(OURS).weights == "onnx/model.onnx"
    assert "needs PyTorch" in why_unavailable("ours/plain")
    with pytest.raises(EncoderError, match="needs PyTorch"):
        locate("ours/plain")
    assert SAFETENSORS not in fetched(hub)


def test_a_preset_s_encoder_is_its_pinned_commit_whatever_came_later(hub):
    hub.publish(LARGE_ENGLISH, files_of("roberta"), "b" * 40)
    assert "did not offer its commit 722cf37 (HTTP 404)" in why_unavailable(LARGE_ENGLISH)
    hub.publish(LARGE_ENGLISH, BERT, PINNED_COMMITS[LARGE_ENGLISH])
    hub.publish(LARGE_ENGLISH, files_of("roberta"), "c" * 40)
    for file in BERT:  # as another program would
        file_download.hf_hub_download(LARGE_ENGLISH, file)
    assert locate(LARGE_ENGLISH).config["model_type"] == "bert"


@pytest.mark.parametrize(
    ("status", "reason"),
    [
        (429, r"is limiting requests \(HTTP 429\). Try again"),
        (503, r"is unavailable \(HTTP 503\). Try again later.$"),
        (401, "Check the name; a private or gated one needs HF_TOKEN"),
        (404, r"\(HTTP 404\). Check the name.$"),
    ],
)
@pytest.mark.parametrize("file", ["", CONFIG, SAFETENSORS])
def test_a_refusal_says_what_it_means(hub, file, status, reason):
    hub.publish(OURS, BERT)
    hub.statuses[file] = status
    with pytest.raises(EncoderError, match=reason):
        locate(OURS)


def test_a_cut_download_resumes(hub):
    hub.publish(OURS, BERT)
    hub.cuts[SAFETENSORS] = [5000, 3000]
    assert locate(OURS).weight_files[0].read_bytes() == BERT[SAFETENSORS]
    assert [start for file, start in hub.downloads if file == SAFETENSORS] == [0, 5000, 8000]


def test_a_download_that_stays_cut_says_so_and_the_next_keeps_its_whole_shards(hub):
    first, last = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"
    hub.publish(OURS, files_of("bert", shards=2))
    hub.cuts[last] = [5000, *[0] * 50]
    with pytest.raises(EncoderError, match=f"the connection was cut while fetching {last}"):
        locate(OURS)
    assert not is_local(OURS)
    hub.cuts.clear()
    assert len(locate(OURS).weight_files) == 2
    assert hub.downloads.count((first, 0)) == 1


def test_a_full_disk_is_not_taken_for_a_cut(hub, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    hub.publish(OURS, BERT)
    monkeypatch.setattr(file_download, "http_get", fail)
    with pytest.raises(EncoderError, match=r"can't be written \(No space left on device\)"):
        locate(OURS)


def test_whoever_is_told_the_progress_can_stop_the_download(hub):
    hub.publish(OURS, BERT)
    with pytest.raises(ZeroDivisionError):
        download(OURS, lambda share: share / 0)
    assert not is_local(OURS)


def test_a_run_s_encoder_has_changed_only_if_its_files_have(hub):
    def update(files, commit):
        hub.publish(OURS, files, commit)
        for file in files:
            file_download.hf_hub_download(OURS, file)

    update({name: content for name, content in BERT.items() if name != SAFETENSORS} | {"model.onnx": b"1"}, "a" * 40)
    exported = version(OURS)
    update(BERT, "a" * 40)
    original = version(OURS)
    update(BERT | {"README.md": b"News"}, "b" * 40)
    assert len({exported, original, version(OURS)}) == 3
    assert (has_changed(OURS, exported), has_changed(OURS, original)) == (False, False)
    update(files_of("bert", depth=2), "c" * 40)
    assert (has_changed(OURS, exported), has_changed(OURS, original)) == (True, True)


def test_a_run_on_a_folder_s_onnx_export_goes_on_with_its_safetensors(tmp_path):
    name = write(tmp_path, {file: BERT[file] for file in BERT if file != SAFETENSORS} | {"model.onnx": b"1"})
    exported = version(name)
    write(tmp_path, {SAFETENSORS: BERT[SAFETENSORS]})
    assert (locate(name).weights, has_changed(name, exported)) == (SAFETENSORS, False)
    write(tmp_path, {"model.onnx": b"another"})
    assert has_changed(name, exported)


def index(shard):
    return {SHARD_INDEX: json.dumps({"weight_map": {"a": shard}}).encode()}


@pytest.mark.parametrize(
    ("config", "weights", "reason"),
    [
        (b"{}", {"pytorch_model.bin": b""}, "Pickles are never loaded"),
        (b"{}", {SAFETENSORS: b""}, "pip install torch transformers"),
        (b'{"model_type": "bert", "hidden_act": "relu"}', {SAFETENSORS: b""}, "needs PyTorch"),
        (b'{"model_type": "bert", "position_embedding_type": "rotary"}', {SAFETENSORS: b""}, "needs PyTorch"),
        (b'{"model_type": "bert", "auto_map": {}}', {SAFETENSORS: b""}, "code of its own"),
        (b'{"is_encoder_decoder": true}', {"model.onnx": b""}, "sequence-to-sequence"),
        (b"[1", {"model.onnx": b""}, "can't be read"),
        (BERT[CONFIG], index("absent.safetensors"), "has no absent.safetensors"),
        (BERT[CONFIG], index("../model.safetensors"), "must list safetensors beside it"),
        (BERT[CONFIG], index("pytorch_model.bin"), "must list safetensors beside it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_folder_that_will_not_do_is_refused_with_the_reason(tmp_path, config, weights, reason):
    assert reason in why_unavailable(write(tmp_path, {CONFIG: config, "tokenizer.json": b"{}", **weights}))


def test_a_missing_folder_is_not_taken_for_a_model(tmp_path):
    assert "neither a folder nor" in why_unavailable(str(tmp_path / "absent"))
