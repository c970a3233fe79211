"""Dotted paths, such as user.name, into columns that hold objects and lists."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from tse.errors import InputError
from tse.tables.columns import folded
from tse.tables.formats.table import Batch, Cells

_NESTED = re.compile(r"""\{\s*['"}]|\[\s*['"\[\]{\d]""")
_LONGEST_PYTHON_CELL = 100_000
_DEEPEST = 4


class Fields:
    """A batch's values by path.

    A path may also be a column's whole name, as where an export was flattened. In a list, a number
    picks an item, `type=retweeted` picks the first with that value, and a key is taken from each.
    """

    def __init__(self, batch: Batch, source: object) -> None:
        self._batch, self._source = batch, source
        self._places: dict[str, list[int]] = {}
        for place, name in enumerate(batch.names):
            self._places.setdefault(_flattened(name), []).append(place)
        self._objects: dict[str, Cells | None] = {}

    def place(self, path: str) -> int | None:
        """The position of the column that `path` names whole, if there is one."""
        alike = self._places.get(_flattened(path), [])
        matches = [place for place in alike if self._batch.names[place] == path] or alike
        if len(matches) > 1:
            raise InputError(
                f"{self._source} has {len(matches)} columns called {path!r}. Rename all but one."
            )
        return matches[0] if matches else None

    def spelling(self, path: str) -> str:
        return path if (place := self.place(path)) is None else self._batch.names[place]

    def get(self, path: str) -> Cells | None:
        """Each row's value, or None if there is no such column and no row has such a field."""
        if (place := self.place(path)) is not None:
            return self._batch.columns[place]
        parent, _, key = path.rpartition(".")
        if not parent or (objects := self.objects(parent)) is None:
            return None
        values = [
            o.get(key) if type(o) is dict else _in_list(o, key) if o else None for o in objects
        ]
        return values if values.count(None) < len(values) else None

    def objects(self, path: str) -> Cells | None:
        """The objects and lists at `path`, with None for other values. None if there are none."""
        if path not in self._objects:
            cells = self.get(path)
            found = [] if cells is None else [c if type(c) is dict else nested(c) for c in cells]
            self._objects[path] = found if any(found) else None
        return self._objects[path]

    def may_lead_into_a_column(self, path: str) -> bool:
        """Whether `path` goes into a column that holds objects, or is empty here and may later."""
        column = path
        while column and self.place(column) is None:
            column = column.rpartition(".")[0]
        if column in ("", path):
            return False
        return bool(self.objects(column)) or all(c in (None, "") for c in self.get(column) or ())

    def has_objects(self, path: str) -> bool:
        """Whether every value at `path` is an object or a list, perhaps one saved as text."""
        pairs = zip(self.get(path) or (), self.objects(path) or (), strict=False)
        kinds = {type(each) for cell, each in pairs if cell}
        return bool(kinds) and kinds <= {dict, list}

    def steps(self, path: str) -> list[str]:
        """The paths of the objects that lie one step inside `path`, where "" is the row itself."""
        start = f"{path}." if path else ""
        flattened = [name.replace("/", ".") for name in self._batch.names]
        parents = [
            start + rest.partition(".")[0]
            for name in flattened
            if name.startswith(start) and "." in (rest := name.removeprefix(start))
        ]
        return list(dict.fromkeys([*filter(self._keys, self._inside(path)), *parents]))

    def leaves(self, path: str = "") -> Iterator[str]:
        """Every path that leads to something other than an object."""
        for each in self._inside(path):
            is_parent = each.count(".") < _DEEPEST and self._keys(each)
            yield from self.leaves(each) if is_parent else [each]

    def _inside(self, path: str) -> list[str]:
        return [f"{path}.{key}" for key in self._keys(path)] if path else list(self._batch.names)

    def _keys(self, path: str) -> list[str]:
        if not path or len(self._places.get(_flattened(path), ())) > 1:
            return []
        objects = (each for each in self.objects(path) or () if type(each) is dict)
        return list(dict.fromkeys(str(key) for each in objects for key in each))


def nested(cell: Any) -> dict[str, Any] | list[Any] | None:
    """The object or list in a cell, even if it was saved as JSON text or as pandas prints it."""
    if isinstance(cell, str) and _NESTED.match(cell):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if isinstance(cell, str) and _NESTED.match(cell) and len(cell) < _LONGEST_PYTHON_CELL:
        with (
            suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            cell = ast.literal_eval(cell)
            cell = list(cell) if isinstance(cell, tuple) else cell
    return cell if isinstance(cell, dict | list) else None


def _in_list(items: list[Any], key: str) -> Any:
    if key.isdecimal():
        return items[int(key)] if int(key) < len(items) else None
    objects = [item for item in items if isinstance(item, dict)]
    name, is_test, wanted = key.partition("=")
    if is_test:
        return next((each for each in objects if each.get(name) == wanted), None)
    found = [value for each in objects if (value := each.get(key)) is not None]
    return [item for each in found for item in (each if isinstance(each, list) else [each])] or None


@lru_cache(maxsize=1 << 14)
def _flattened(path: str) -> str:
    return folded(path).replace(".", "").replace("/", "")
