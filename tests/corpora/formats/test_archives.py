import gzip
import shutil

import pytest

from corpora.formats import limits
from corpora.formats.errors import InputError
from corpora.formats.source import Source


@pytest.fixture
def folder(tmp_path):
    for name, data in {
        "a.key": b"one",
        "in/b.gz": gzip.compress(b"two"),
        "__MACOSX/._a": b"x",
        ".DS_Store": b"x",
    }.items():
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).write_bytes(data)
    return tmp_path / "data"


def archive(folder, kind):
    return folder.parent / shutil.make_archive(folder.parent / "packed", kind, folder)


@pytest.mark.parametrize("kind", [None, "zip", "tar", "gztar"])
def test_a_folder_and_its_archives_hold_the_same_files(folder, kind):
    sources = Source.all_in([archive(folder, kind) if kind else folder])
    assert sorted((source.stem, source.text) for source in sources) == [("a", "one"), ("b", "two")]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_cut_short_is_refused(folder, kind):
    path = archive(folder, kind)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        Source.all_in([path])


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2 << 20)
    (tmp_path / "big.gz").write_bytes(gzip.compress(bytes(8 << 20)))
    with pytest.raises(InputError, match="at most 2 MiB"):
        Source.from_path(tmp_path / "big.gz")


def test_a_named_encoding_is_used_or_refused_with_the_line():
    assert Source("f", "čaj".encode("cp1250"), "cp1250").text == "čaj"
    with pytest.raises(InputError, match="f, line 2: byte 0xe9 is not utf-8"):
        _ = Source("f", b"one\ncaf\xe9", "utf-8").text
