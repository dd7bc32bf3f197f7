"""Files that are past each limit, and what it costs to refuse them.

python -m benchmarks.oversized
"""

import gzip
import io
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.deployment import Client, deployment, wait_for
from benchmarks.measure import Cost, print_machine, print_table
from corpora.formats.parts import limits

_MEBIBYTE = b"some words of a text, once more\n" * (1 << 15)


def _zipped(members: Iterable[tuple[str, bytes]]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return packed.getvalue()


def _corpus(instances: Iterable[tuple[str, str]]) -> bytes:
    written = (
        f'<instance id="{n}"><answer senseid="{sense}"/><context>a <head>bank</head> {text}</context></instance>\n'
        for n, (sense, text) in enumerate(instances)
    )
    return f'<corpus lang="en"><lexelt item="bank.n">\n{"".join(written)}</lexelt></corpus>\n'.encode()


def oversized(unpacked_mb: int, file_mb: int, files: int) -> dict[str, tuple[bytes, str]]:
    """For those limits: by file name, its content and the words of its refusal."""
    part, nested, header = _MEBIBYTE * file_mb, b"text", tarfile.TarInfo("name")
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        nested = _zipped([("inner.zip", nested)])
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, unpacked_mb << 20
    parts = ((f"{number}.txt", part) for number in range(unpacked_mb // file_mb + 1))
    long_context = _corpus([("one", _MEBIBYTE.decode() * (file_mb - 1))])
    many_senses = _corpus((f"s{number}", "here") for number in range(limits.MAX_SENSES_PER_WORD + 1))
    return {
        "unpacked.zip": (_zipped(parts), f"at most {unpacked_mb:,} MiB unpacked"),
        "file.txt.gz": (gzip.compress(_MEBIBYTE) * 10 * unpacked_mb, f"one file is at most {file_mb:,} MiB"),
        "files.zip": (_zipped((f"{n}.txt", b"text") for n in range(100 * files)), f"at most {files:,} files"),
        "nested.zip": (nested, f"nested more than {limits.MAX_ARCHIVE_DEPTH} deep"),
        "header.tar.gz": (gzip.compress(header.tobuf()) + gzip.compress(_MEBIBYTE) * unpacked_mb, "header is too long"),
        "context.train.xml.gz": (gzip.compress(long_context, 1), f"at most {limits.MAX_CONTEXT_LENGTH:,} characters"),
        "senses.train.xml": (many_senses, f"over {limits.MAX_SENSES_PER_WORD:,} senses"),
    }


def refusal_over_rest(call: Client, name: str, data: bytes) -> str:
    """The first that a client gets: of the upload, in its preview, or from its import."""
    try:
        upload = call("uploads/", files={name: data})
    except OSError as refusal:
        return str(refusal)
    if problem := upload["files"][0]["problem"]:
        return str(problem)
    call(f"uploads/{upload['id']}/confirm/", {"name": name})
    return str(wait_for(lambda: call(f"uploads/{upload['id']}/")["job"]["error"], "the import to fail"))


def _cost(action: Callable[[], str], words: str) -> list[str]:
    started, largest = time.perf_counter(), 0
    with ThreadPoolExecutor(1) as pool:
        refusal = pool.submit(action)
        while not wait([refusal], 0.02).done:
            with suppress(psutil.NoSuchProcess):
                largest = max(
                    largest, 0, *(each.memory_info().rss for each in psutil.Process().children(recursive=True))
                )
    if words not in refusal.result():
        raise RuntimeError(f"Expected “{words}”, got: {refusal.result()}")
    return Cost(time.perf_counter() - started, largest / 2**20).cells


def _costs(name: str, data: bytes, words: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder, deployment(Path(folder)) as installed:
        call, command = installed.client(), ("import_corpus", "large", "--train", name)
        Path(folder, name).write_bytes(data)
        by_command = _cost(lambda: installed.run(*command, check=False).stderr, words)
        installed.serve()
        return [*by_command, *_cost(lambda: refusal_over_rest(call, name, data), words)]


if __name__ == "__main__":
    cases = oversized(limits.MAX_UNPACKED_BYTES >> 20, limits.MAX_FILE_BYTES >> 20, limits.MAX_FILES)
    print_machine()
    columns = ["Command, seconds", "Largest process (MB)", "REST, seconds", "Largest process (MB)"]
    print_table("Refusals", columns, ((f"`{name}`", _costs(name, *case)) for name, case in cases.items()))
