"""Word vectors from a file or by GloVe name, parsed once and memory-mapped ever after."""

import codecs
import hashlib
import json
import logging
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import huggingface_hub as hub
import numpy as np
from numpy.typing import NDArray

from tse.downloads import is_refusal, locked, with_retries
from tse.errors import InputError
from tse.files import atomic_write, cache_folder, expanded

HUB_REPO = "stanfordnlp/glove"
HUB_TIMEOUT_SECONDS = 3.0
ARCHIVES = {
    **{f"glove.6B.{size}d": "glove.6B.zip" for size in (50, 100, 200, 300)},
    **{f"glove.twitter.27B.{size}d": "glove.twitter.27B.zip" for size in (25, 50, 100, 200)},
    "glove.42B.300d": "glove.42B.300d.zip",
    "glove.840B.300d": "glove.840B.300d.zip",
}
TORCHTEXT_CACHE = Path(".vector_cache")
# By name, because the hub lets through the errors of whichever HTTP client its release uses.
_NO_CONNECTION = ("ConnectError", "ConnectTimeout", "OfflineModeIsEnabled", "ProxyError")
_ELSEWHERE = "Set TSE_CACHE_DIR to cache word vectors elsewhere."

log = logging.getLogger("tse")


class VectorsUnavailable(InputError):
    """The vectors have a known name, but aren't here, and the hub is out of reach or lacks them.

    A hub that is merely busy or failing is a plain `InputError`: nothing should stand in for that.
    """


@dataclass(frozen=True)
class WordVectors:
    name: str
    words: list[str]
    matrix: NDArray[np.float32]  # [word, dimension]

    def table(self, vocabulary: list[str]) -> NDArray[np.float32]:
        """These words' vectors, after a row of zeros for padding."""
        rows = {word: row for row, word in enumerate(self.words)}
        return np.pad(self.matrix[[rows[word] for word in vocabulary]], [(1, 0), (0, 0)])


def load_vectors(source: str) -> WordVectors:
    """Load a file in GloVe's text format, or one of the names in `ARCHIVES`."""
    name = Path(source).name.removesuffix(".txt")
    cache = cache_folder("vectors")
    by_name = source.removesuffix(".txt") in ARCHIVES and not expanded(Path(source)).is_file()
    if by_name and (cached := _open_cached(name, cache / name)):
        return cached
    file = _local_file(source)
    entry = cache / (name if file is None else f"{name}-{_fingerprint(file)}")
    if cached := _open_cached(name, entry):
        return cached
    try:
        with locked(entry):
            if cached := _open_cached(name, entry):  # another job was first
                return cached
            words, matrix = _read(file or _download(name), name)
            _write_cache(entry, words, matrix)
    except OSError as error:
        raise InputError(f"Can't write to {cache}: {error.strerror}. {_ELSEWHERE}") from error
    return WordVectors(name, words, matrix)


def _open_cached(name: str, entry: Path) -> WordVectors | None:
    """None if the cache is missing or cut short."""
    try:
        words = json.loads(Path(f"{entry}.json").read_bytes())
        # Copy-on-write, so that callers may change the matrix without changing the cache.
        matrix = np.load(f"{entry}.npy", mmap_mode="c")
    except (OSError, EOFError, ValueError):
        return None
    return WordVectors(name, words, matrix) if len(words) == len(matrix) else None


def _write_cache(entry: Path, words: list[str], matrix: NDArray[np.float32]) -> None:
    try:
        with atomic_write(Path(f"{entry}.npy")) as draft:
            np.save(draft, matrix)
        with atomic_write(Path(f"{entry}.json")) as draft:
            draft.write_text(json.dumps(words))
    except InputError as error:
        raise InputError(f"{error} {_ELSEWHERE}") from error


def _local_file(source: str) -> Path | None:
    """Return the file that `source` stands for, or None for vectors that only the hub has."""
    if (file := expanded(Path(source))).is_file():
        return file
    name = source.removesuffix(".txt")
    if name not in ARCHIVES:
        raise InputError(f"{source} is neither a file nor a GloVe name ({', '.join(ARCHIVES)}).")
    left_by_torchtext = (TORCHTEXT_CACHE / f"{name}.txt", TORCHTEXT_CACHE / ARCHIVES[name])
    return next(filter(Path.is_file, left_by_torchtext), None)


def _fingerprint(file: Path) -> str:
    status = file.stat()
    identity = (file.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


def _download(name: str) -> Path:
    archive = ARCHIVES[name]
    if isinstance(downloaded := hub.try_to_load_from_cache(HUB_REPO, archive), str):
        return Path(downloaded)
    size = with_retries(partial(_size_on_hub, name), archive)
    log.info("Downloading %s (%.0f MB) from the hub's %s", archive, size / 1e6, HUB_REPO)
    return with_retries(partial(_fetch, archive), archive)


def _size_on_hub(name: str) -> int:
    """The archive's bytes. Unlike the download, this soon finds out that there is no network."""
    archive = ARCHIVES[name]
    try:
        with _logs_muted():
            url = hub.hf_hub_url(HUB_REPO, archive)
            return hub.get_hf_file_metadata(url, timeout=HUB_TIMEOUT_SECONDS).size or 0
    except Exception as error:
        if not (is_refusal(error) or type(error).__name__ in _NO_CONNECTION):
            raise  # the hub is there, but in trouble
        raise VectorsUnavailable(
            f"Can't download {name} from the hub's {HUB_REPO} ({type(error).__name__}). "
            f"Put {archive} or {name}.txt in {TORCHTEXT_CACHE}/, or name a file of vectors."
        ) from error


def _fetch(archive: str) -> Path:
    with _logs_muted():
        return Path(hub.hf_hub_download(HUB_REPO, archive))


@contextmanager
def _logs_muted() -> Iterator[None]:
    """Hide the line that the hub's HTTP client logs for each request."""
    previous = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(previous)


def _read(file: Path, name: str) -> tuple[list[str], NDArray[np.float32]]:
    try:
        if file.suffix == ".zip" and name in ARCHIVES:
            with ZipFile(file) as archive, archive.open(f"{name}.txt") as lines:
                return _parse(lines, f"{name}.txt in {file}")
        with file.open("rb") as lines:
            return _parse(lines, str(file))
    except (OSError, BadZipFile, EOFError, KeyError, zlib.error) as error:
        raise InputError(f"Can't read {file}: {error}") from error


def _parse(lines: Iterable[bytes], where: str) -> tuple[list[str], NDArray[np.float32]]:
    line_of: dict[str, int] = {}
    number = 0

    def numbers_of_new_words() -> Iterator[bytes]:
        nonlocal number
        size = promised = found = 0
        # Bytes throughout: some of GloVe's words are whitespace or line breaks to `str`.
        for number, line in enumerate(lines, 1):
            line = line.rstrip()
            if number == 1:
                line = line.removeprefix(codecs.BOM_UTF8)
                if counts := re.fullmatch(rb"(\d+) (\d+)", line):
                    promised, size = map(int, counts.groups())
                    continue
            if line:
                size = size or line.count(b" ")
                word, numbers = _split(line, size)
                found += 1
                if line_of.setdefault(word, number) == number:
                    yield numbers
        if not found:
            raise InputError(f"{where} holds no vectors.")
        if promised and found != promised:
            raise InputError(f"{where} holds {found} vectors, but its first line says {promised}.")

    def malformed(line: int) -> InputError:
        return InputError(
            f"{where}, line {line}: expected a word and its vector, as finite numbers separated "
            "by spaces, the same count on every line."
        )

    try:
        # NumPy takes one line at a time, so `number` is the culprit's if it fails.
        rows = numbers_of_new_words()
        matrix = np.loadtxt(rows, dtype=np.float32, delimiter=" ", comments=None, ndmin=2)
    except InputError:
        raise
    except ValueError as error:
        raise malformed(number) from error
    finite = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        raise malformed(list(line_of.values())[finite.argmin()])
    return list(line_of), matrix


def _split(line: bytes, size: int) -> tuple[str, bytes]:
    """Split a line into its word, which may contain spaces, and its `size` numbers."""
    spaces_in_word = line.count(b" ") - size
    *parts, numbers = line.split(b" ", spaces_in_word + 1)
    one_number_too_many = spaces_in_word > 0 and re.fullmatch(rb"-?\d[\d.e+-]*", parts[-1])
    if size == 0 or spaces_in_word < 0 or one_number_too_many:
        raise ValueError("wrong count of numbers")
    return b" ".join(parts).decode(), numbers
