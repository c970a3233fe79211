"""Where a page may be written, and writing it."""

from collections.abc import Iterable
from pathlib import Path

from tse.errors import InputError
from tse.files import atomic_write


def check_not_input(target: Path, options: Iterable[object]) -> None:
    """Refuse a `target` that is one of the files among a command's `options`."""
    inputs = [each for each in options if isinstance(each, Path) and each.exists()]
    if target.exists() and any(map(target.samefile, inputs)):
        raise InputError(f"{target} is an input. Choose another name for the output.")


def check_target(target: Path, options: Iterable[object]) -> None:
    """Refuse, before any work starts, a `target` that a page must not replace."""
    check_not_input(target, options)
    # Which also keeps a report from replacing one of a run's own files.
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise InputError(f"Can't write {target}: -o needs a file name that ends in .html.")


def write_page(page: str, target: Path) -> None:
    with atomic_write(target) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
