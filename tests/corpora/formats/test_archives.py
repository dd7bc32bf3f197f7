import gzip
import io
import shutil
import tarfile
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from corpora.formats.parts import limits
from corpora.formats.parts.archives import Unpacker
from corpora.formats.parts.errors import InputError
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


def tarred(*members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, data in members:
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return packed.getvalue()


def unpacked(data):
    return dict(Unpacker().unpack("packed", io.BytesIO(data)))


@pytest.mark.parametrize("length", [1024, 1100, 1600])
def test_a_tar_that_is_cut_at_or_in_a_member_is_refused(length):
    with pytest.raises(InputError, match="cut short"):
        unpacked(tarred(("a", b"one"), ("b", b"two" * 100))[:length])


def test_what_is_passed_over_counts_too(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2 << 20)
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    with pytest.raises(InputError, match="at most 2 MiB"):
        unpacked(gzip.compress(tarred((".hidden", bytes(3 << 20)))))
    with pytest.raises(InputError, match="at most 2 files"):
        unpacked(tarred(*[(f".{number}", b"") for number in range(21)]))


def test_a_zip_that_cannot_be_inflated_in_steps_is_refused():
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a", "one")
    with pytest.raises(InputError, match="pack it again"):
        unpacked(packed.getvalue())


def test_a_member_s_name_never_says_where_it_is_stored(api, tmp_path):
    packed = tarred(("../../../climbing.txt", b"one"), (str(tmp_path / "absolute.txt"), b"two"))
    upload = api.post("/api/v1/uploads/", {"files": SimpleUploadedFile("packed.tar", packed)}).json()
    written = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file())
    assert written == [f"files/uploads/{upload['id']}/{number}" for number in (0, 1)]


def test_a_named_encoding_is_used_or_refused_with_the_line():
    assert Source("f", "čaj".encode("cp1250"), "cp1250").text == "čaj"
    with pytest.raises(InputError, match="f, line 2: byte 0xe9 is not utf-8"):
        _ = Source("f", b"one\ncaf\xe9", "utf-8").text
