import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from huggingface_hub import constants

from tests.services import HANG_UP, STALL, Hub, zipped
from tse import downloads
from tse.errors import InputError
from tse.inputs import vectors
from tse.inputs.vectors import VectorsUnavailable, load_vectors

NAME = "glove.6B.50d"
GLOVE = "the 0.5 -1\ncat 2 2.5e-1\n"
MATRIX = [[0.5, -1], [2, 0.25]]


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TSE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def hub(monkeypatch):
    with Hub(zipped({f"{NAME}.txt": GLOVE})) as hub:
        # The client reads these from the environment when it is imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(downloads, "FIRST_WAIT_SECONDS", 0)
        monkeypatch.setattr(vectors, "HUB_TIMEOUT_SECONDS", 0.5)
        yield hub


def write(name, content=GLOVE):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".zip":
        with ZipFile(path, "w") as archive:
            archive.writestr(f"{NAME}.txt", content)
    else:
        path.write_bytes(content.encode())
    return name


@pytest.mark.parametrize(
    "content",
    [GLOVE, f"2 2\n{GLOVE}", f"\ufeff{GLOVE}\n", GLOVE.replace("\n", " \r\n"), f"{GLOVE}the 9 9"],
    ids=["clean", "count header", "bom", "crlf", "duplicate"],
)
def test_file(content):
    loaded = load_vectors(write("mine.txt", content))
    assert (loaded.name, loaded.words, loaded.matrix.tolist()) == ("mine", ["the", "cat"], MATRIX)
    assert loaded.matrix.dtype == np.float32


def test_odd_words_survive():
    words = ["the", "\x85", ".\xa0.\xa0.", ". . .", "\xa0", " ", "#", '"', "1", "😂"]
    loaded = load_vectors(write("odd.txt", "".join(f"{w} {i} 0\n" for i, w in enumerate(words))))
    assert loaded.words == words
    assert loaded.matrix[:, 0].tolist() == list(range(len(words)))


def test_cache_is_used_and_callers_cannot_spoil_it(monkeypatch):
    load_vectors(write("mine.txt")).matrix[:] = 0
    monkeypatch.delattr(vectors, "_parse")
    assert load_vectors("mine.txt").matrix.tolist() == MATRIX


@pytest.mark.parametrize("source", ["mine.txt", NAME])
def test_changed_file_is_parsed_again(source):
    file = f".vector_cache/{NAME}.txt" if source == NAME else source
    write(file)
    load_vectors(source)
    write(file, "dog 1 2\n")
    assert load_vectors(source).words == ["dog"]


@pytest.mark.parametrize("source", [NAME, f"{NAME}.txt"])
@pytest.mark.parametrize("file", [f"{NAME}.txt", "glove.6B.zip"])
def test_name_is_found_where_torchtext_left_it(source, file):
    write(f".vector_cache/{file}")
    loaded = load_vectors(source)
    assert (loaded.name, loaded.matrix.tolist()) == (NAME, MATRIX)


def test_parallel_jobs_share_one_download(hub, caplog, monkeypatch):
    monkeypatch.setattr(vectors.log, "propagate", True)
    with caplog.at_level(logging.INFO, "tse"), ThreadPoolExecutor(5) as pool:
        loaded = list(pool.map(load_vectors, [NAME] * 5))
    assert [each.matrix.tolist() for each in loaded] == [MATRIX] * 5
    assert hub.downloads == 1
    assert "Downloading glove.6B.zip (0 MB) from the hub's stanfordnlp/glove" in caplog.messages


@pytest.mark.parametrize("fault", [429, 503, STALL, HANG_UP])
def test_a_passing_fault_is_outlasted(hub, fault):
    hub.faults = [fault, fault]
    assert load_vectors(NAME).matrix.tolist() == MATRIX


@pytest.mark.parametrize(("fault", "cause"), [(429, "429"), (503, "503"), (STALL, "timed out")])
def test_a_hub_in_trouble_is_an_error_and_no_reason_for_a_stand_in(hub, fault, cause):
    hub.outage = fault
    with pytest.raises(InputError, match=cause) as raised:
        load_vectors(NAME)
    assert not isinstance(raised.value, VectorsUnavailable)


@pytest.mark.parametrize("status", [403, 404])
def test_a_mirror_without_the_vectors_is_asked_once(hub, status):
    hub.faults = [status]
    with pytest.raises(VectorsUnavailable, match=NAME):
        load_vectors(NAME)


def test_no_connection_makes_the_vectors_unavailable(hub):
    hub.__exit__()
    with pytest.raises(VectorsUnavailable, match="ConnectError"):
        load_vectors(NAME)


@pytest.mark.parametrize("suffix", ["npy", "json"])
@pytest.mark.parametrize("kept", [0, 10, -3])
@pytest.mark.parametrize("source", ["mine.txt", NAME])
def test_a_truncated_cache_is_rebuilt_with_no_network(hub, source, suffix, kept):
    write("mine.txt")
    load_vectors(source)
    hub.requests.clear()
    (file,) = Path("cache").rglob(f"*.{suffix}")
    file.write_bytes((whole := file.read_bytes())[:kept])
    assert load_vectors(source).matrix.tolist() == MATRIX
    assert (file.read_bytes(), hub.requests) == (whole, [])


@pytest.mark.parametrize("line", ["dog", "dog 1", "dog 1 2 3", "dog 1 x", "dog 1 nan", "dog  1"])
def test_malformed_line_is_named(line):
    with pytest.raises(InputError, match=r"mine\.txt, line 3:"):
        load_vectors(write("mine.txt", f"{GLOVE}{line}\nend 1 2\n"))
    assert not list(Path("cache").rglob("*.npy"))


@pytest.mark.parametrize(
    ("content", "message"), [("", "no vectors"), (f"3 2\n{GLOVE}", "first line says 3")]
)
def test_truncated_file(content, message):
    with pytest.raises(InputError, match=message):
        load_vectors(write("mine.txt", content))


def test_truncated_archive():
    archive = Path(write(".vector_cache/glove.6B.zip"))
    archive.write_bytes(archive.read_bytes()[:40])
    with pytest.raises(InputError, match=r"glove\.6B\.zip"):
        load_vectors(NAME)


@pytest.mark.parametrize("source", ["missing.txt", "glove.6B.51d", f"elsewhere/{NAME}.txt"])
def test_unknown_source_is_a_mistake_not_an_outage(source):
    with pytest.raises(InputError, match=source) as raised:
        load_vectors(source)
    assert not isinstance(raised.value, VectorsUnavailable)
