import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.services import CUT_SHORT, HANG_UP, STALL, Kaggle
from tse import downloads
from tse.errors import InputError
from tse.kaggle.download import COMPETITION, download

FILES = {"train.csv": "text\nhello\n", "test.csv": "text\nbye\n"}


@pytest.fixture
def kaggle(tmp_path, monkeypatch):
    with Kaggle(FILES) as kaggle:
        for name, value in (kaggle.environment | {"KAGGLEHUB_CACHE": str(tmp_path)}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(downloads, "FIRST_WAIT_SECONDS", 0)
        yield kaggle


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_parallel_jobs_share_one_download(kaggle):
    with ThreadPoolExecutor(5) as pool:
        folders = [pool.submit(download) for _ in range(5)]
    assert [contents(folder.result()) for folder in folders] == [FILES] * 5
    assert len(kaggle.requests) == 1


def test_a_cached_copy_needs_neither_the_network_nor_a_key(kaggle, monkeypatch):
    folder = download()
    assert download() == folder
    monkeypatch.delenv("KAGGLE_API_TOKEN")
    assert download() == folder
    assert len(kaggle.requests) == 1


def test_without_a_key_the_data_is_absent(kaggle, monkeypatch):
    monkeypatch.delenv("KAGGLE_API_TOKEN")
    assert (download(), kaggle.requests) == (None, [])


@pytest.mark.parametrize("fault", [429, 503, HANG_UP, CUT_SHORT])
def test_a_passing_fault_is_outlasted(kaggle, fault):
    kaggle.faults = [fault, fault]
    assert contents(download()) == FILES


def test_it_waits_as_long_as_kaggle_asks(kaggle):
    kaggle.faults, kaggle.retry_after = [429], 1
    started = time.monotonic()
    download()
    assert time.monotonic() - started >= 1


@pytest.mark.parametrize(
    ("fault", "cause", "attempts"),
    [(403, "accepted the competition rules", 1), (429, "429", 4), (503, "503", 4)],
)
def test_a_lasting_fault_is_an_error_and_spoils_nothing(kaggle, fault, cause, attempts):
    kaggle.outage = fault
    with pytest.raises(InputError, match=cause):
        download()
    assert len(kaggle.requests) == attempts
    kaggle.outage = None
    assert contents(download()) == FILES


def test_a_silent_server_is_given_up_on(kaggle, monkeypatch):
    monkeypatch.setattr("tse.kaggle.download.ATTEMPT_SECONDS", 0.2)
    kaggle.outage = STALL
    with pytest.raises(InputError, match="no answer within"):
        download()


def test_a_damaged_key_file_is_named(kaggle, tmp_path, monkeypatch):
    monkeypatch.delenv("KAGGLE_API_TOKEN")
    monkeypatch.setenv("KAGGLE_CONFIG_DIR", str(tmp_path))
    (tmp_path / "kaggle.json").write_text("{")
    with pytest.raises(InputError, match=r"kaggle\.json"):
        download()


@pytest.mark.parametrize("place", [COMPETITION, f"competitions/{COMPETITION}"])
def test_a_notebooks_mounted_files_are_found(kaggle, tmp_path, monkeypatch, place):
    monkeypatch.setenv("KAGGLE_CACHE_MOUNT_FOLDER", str(tmp_path / "input"))
    (folder := tmp_path / "input" / place).mkdir(parents=True)
    (folder / "train.csv").touch()
    assert (download(), kaggle.requests) == (folder, [])
