import logging
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock
from zipfile import ZipFile

import numpy as np
import pytest

from tse.errors import InputError
from tse.inputs import vectors
from tse.inputs.vectors import VectorsUnavailable, load_vectors

NAME = "glove.6B.50d"
GLOVE = "the 0.5 -1\ncat 2 2.5e-1\n"
MATRIX = [[0.5, -1], [2, 0.25]]


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """Work in an empty folder, with empty caches and a hub that can't be reached."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TSE_CACHE_DIR", str(tmp_path / "cache"))
    hub = Mock()
    hub.try_to_load_from_cache.return_value = None
    hub.get_hf_file_metadata.side_effect = TimeoutError
    monkeypatch.setattr(vectors, "hub", hub)
    return hub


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


def test_download_is_announced_and_happens_once(hub, caplog):
    hub.get_hf_file_metadata.side_effect = [SimpleNamespace(size=862_000_000)]
    hub.hf_hub_download.return_value = write("hub/glove.6B.zip")
    with caplog.at_level(logging.INFO):
        assert load_vectors(NAME).matrix.tolist() == load_vectors(NAME).matrix.tolist() == MATRIX
    hub.hf_hub_download.assert_called_once_with("stanfordnlp/glove", "glove.6B.zip")
    assert caplog.messages == ["Downloading glove.6B.zip (862 MB) from the hub's stanfordnlp/glove"]


def test_archive_downloaded_earlier_needs_no_network(hub):
    hub.try_to_load_from_cache.return_value = write("hub/glove.6B.zip")
    assert load_vectors(NAME).matrix.tolist() == MATRIX


def test_unreachable_hub_never_starts_the_retrying_download(hub):
    with pytest.raises(VectorsUnavailable, match=NAME):
        load_vectors(NAME)
    hub.hf_hub_download.assert_not_called()


@pytest.mark.parametrize("line", ["dog", "dog 1", "dog 1 2 3", "dog 1 x", "dog 1 nan", "dog  1"])
def test_malformed_line_is_named(line):
    with pytest.raises(InputError, match=r"mine\.txt, line 3:"):
        load_vectors(write("mine.txt", f"{GLOVE}{line}\nend 1 2\n"))
    assert not Path("cache").exists()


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
