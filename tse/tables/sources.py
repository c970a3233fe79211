"""From the files, folders and patterns that the user gives to a list of files."""

import glob
import re
from collections.abc import Iterable
from pathlib import Path

from tse.errors import InputError
from tse.files import expanded
from tse.tables.formats import READABLE, hub
from tse.tables.formats.streams import format_suffix
from tse.tables.formats.table import note

_SUFFIXES = (*READABLE, ".txt")


def input_files(sources: Iterable[Path | str], *, any_suffix: bool = False) -> list[Path]:
    """In the order given, each once. A folder's or a pattern's come in order of name."""
    files: dict[Path, Path] = {}
    for source in map(expanded, map(Path, sources)):
        for path in _files(source, any_suffix):
            if path.resolve() in files:
                note(f"{path} is given twice, and is read once.")
            files.setdefault(path.resolve(), path)
    return list(files.values())


def _files(source: Path, any_suffix: bool) -> list[Path]:
    if source.is_dir() and not hub.is_dataset(source):
        return _in_folder(source, any_suffix)
    if source.exists() or not glob.has_magic(str(source)):
        return [source]
    matches = map(Path, glob.glob(str(source), recursive=True))  # noqa: PTH207
    if files := sorted((path for path in matches if path.is_file()), key=_natural):
        return files
    raise InputError(f"No file matches {source}.")


def _in_folder(folder: Path, any_suffix: bool) -> list[Path]:
    # Hidden files, Spark's _SUCCESS and Excel's ~$lock files hold no posts.
    entries = [p for p in folder.iterdir() if not p.name.startswith((".", "_SUCCESS", "~$"))]
    files = {p for p in entries if p.is_file() and (any_suffix or format_suffix(p) in _SUFFIXES)}
    if not files:
        raise InputError(
            f"Can't read {folder}: the folder has no file that ends in {', '.join(_SUFFIXES)}. "
            f"To look in its folders too, give a pattern such as '{folder}/**/*.csv'."
        )
    if others := sorted(path.name for path in entries if path not in files):
        listed = ", ".join(others[:5]) + (f" and {len(others) - 5:,} more" if others[5:] else "")
        note(f"{folder}: left out {listed}, as folders or files of no known format.")
    return sorted(files, key=_natural)


def _natural(path: Path) -> list[str]:
    """So that page2 comes before page10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path))]
