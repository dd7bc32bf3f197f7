"""The real small ONNX encoder."""

import numpy as np
import pytest
from tokenizers import Tokenizer

from ensemble.encoders import EncoderError
from ensemble.encoders.encoder import Encoder, load
from ensemble.encoders.models import CONFIG, TOKENISER, locate
from ensemble.encoders.pieces import Splitter
from ensemble.encoders.vectors import VectorSource
from ensemble.encoders.windows import Window
from ensemble.learning.reading import MemoryCache

SHORE = Window("We fished from the muddy ", "bank", " of the river.")
STREAM = Window("Reeds grew on the far ", "bank", " of the stream.")
MONEY = Window("The ", "bank", " charged a fee for the loan.")


@pytest.fixture
def files(small_encoder):
    return locate(small_encoder)


def split(files, window, limit=128):
    """The window's pieces, and the target's."""
    pieces = Splitter(files.folder / TOKENISER, limit).split(window)
    names = list(map(Tokenizer.from_file(str(files.folder / TOKENISER)).id_to_token, pieces.ids))
    return names, names[pieces.target]


def test_uses_of_one_sense_are_nearer_than_uses_of_two(files):
    shore, stream, money = (vector[0].astype(float) for vector in load(files).encode([SHORE, STREAM, MONEY]))
    assert shore @ stream > max(shore @ money, stream @ money) + 0.05


def test_a_vector_does_not_depend_on_the_texts_beside_it(files):
    assert np.array_equal(load(files).encode([MONEY, SHORE, STREAM])[1], load(files).encode([SHORE])[0])


@pytest.mark.parametrize("before", ["👩‍👩‍👧 🙂 ", "Zoe\u0301’s İ ", "[SEP] ", "銀行 ", "zq" * 40 + " ", "- " * 400])
def test_the_target_s_pieces_are_found_whatever_precedes_them(files, before):
    names, target = split(files, Window(before, "banks", " closed" + " !" * 400))
    assert (target, len(names), names[0], names.count("[SEP]")) == (["banks"], 128, "[CLS]", 1)


def test_a_long_window_keeps_the_pieces_nearest_its_target(files):
    assert split(files, Window("a b c d ", "bank", " e f g h"), 7)[0] == ["[CLS]", "c", "d", "bank", "e", "f", "[SEP]"]
    assert split(files, Window("a b c d e f ", "bank", ""), 7)[0] == ["[CLS]", "c", "d", "e", "f", "bank", "[SEP]"]


@pytest.mark.parametrize("window", [Window("", "", ""), Window("a ", "\u0301", ""), Window("", "- " * 600, "")])
def test_a_target_with_no_piece_or_too_many_has_a_vector(files, window):
    assert np.isfinite(load(files).encode([window])[0]).all()


def test_only_what_the_cache_lacks_is_encoded(small_encoder, monkeypatch):
    source, real, encoded = VectorSource(small_encoder, MemoryCache()), Encoder.encode, []
    first = source.vectors([SHORE])
    monkeypatch.setattr(Encoder, "encode", lambda self, windows: encoded.extend(windows) or real(self, windows))
    assert np.array_equal(source.vectors([MONEY, SHORE, MONEY])[1], first[0])
    assert encoded == [MONEY]


def test_a_folder_s_vectors_are_its_own_and_broken_weights_are_named(files, tmp_path):
    for name in (CONFIG, TOKENISER):
        (tmp_path / name).write_bytes((files.folder / name).read_bytes())
    (tmp_path / "model.onnx").write_bytes(b"not a model")
    cache = MemoryCache()
    VectorSource(files.name, cache).vectors([SHORE])
    with pytest.raises(EncoderError, match="can't be used"):
        VectorSource(str(tmp_path), cache).vectors([SHORE])
