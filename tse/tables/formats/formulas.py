"""Keeping a spreadsheet from running people's text when it opens a CSV file.

A cell that opens with "=", "+", "-" or "@" is taken for a formula. Most such posts are only a
mention or a dash, and stay as they are. An apostrophe goes before those that could do something.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import Any

from tse.tables.formats.table import Batch, Cells, as_texts
from tse.tables.own import is_run_table, own_columns

# A quick test that passes over nearly every mention.
_SUSPECT = re.compile(r"\s*+(?:[=+\-]|@[^(!]*+[(!])")
_NUMBER = re.compile(r"[+-][\d.,]++(?:[eE][+-]?\d+)?\Z")
_SUM = re.compile(r"\s*+(?:=|[+-]\s*+(?:[\w$.]++\s*+[+*/^&=<>]|\$?[A-Z]{1,3}\$?\d++\s*+\Z))")
_CALL = re.compile(
    r"""
      (?<![\w.])[\d.]*+\w[\w.]*+\(            # SUM(
    | [-+@=*/^&<>(;]\s*+[a-z_][\w.]*+\s++\(   # and with a space, where a name could stand
    | \b(?:hyperlink|webservice|import[a-z]{0,5}|image|dde|rtd|call|exec|register)\s++\(
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LINK = re.compile(r"\|[^|!]*+!|(?:'|\]\w*+)!\$?[A-Za-z]")  # program|topic!item, or [book]sheet!A1
# In a run's own table, one apostrophe comes off whatever this matches.
_ESCAPED = re.compile(rf"'++(?!{_NUMBER.pattern})\s*+[=+\-@]")


def could_run(cell: str) -> bool:
    if not _SUSPECT.match(cell) or _NUMBER.match(cell):
        return False
    return bool(_SUM.match(cell) or ("(" in cell and _CALL.search(cell)) or _LINK.search(cell))


class Disarmer:
    """Puts an apostrophe before each cell that could run, and counts them.

    Where tse's offsets point into the column `text`, they move to match it.
    """

    def __init__(self, names: Sequence[str], text: str | None) -> None:
        self.count = 0
        self._is_reversible = is_run_table(names)
        self._text = names.index(text) if text else None
        self._own = {kind: names.index(name) for kind, name in own_columns(names).items()}
        self.names = self._disarmed(names)[0]

    def __call__(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            columns = list(batch.columns)
            if self._own and self._text is not None:
                columns[self._text], changed = self._disarmed(columns[self._text])
                self._move_offsets(columns, changed)
            done = self._text if self._own else None
            columns = [c if n == done else self._disarmed(c)[0] for n, c in enumerate(columns)]
            yield Batch(batch.lines, self.names, columns)

    def _disarmed(self, cells: Cells) -> tuple[Sequence[str], list[int]]:
        texts = as_texts(cells)
        whole = "".join(texts)
        if not any(mark in whole for mark in "=+-@"):
            return texts, []
        rows = [n for n in compress(count(), map(_SUSPECT.match, texts)) if could_run(texts[n])]
        if self._is_reversible:
            rows += compress(count(), map(_ESCAPED.match, texts))
        texts = list(texts)
        for row in rows:
            texts[row] = f"'{texts[row]}"
        self.count += len(rows)
        return texts, rows

    def _move_offsets(self, columns: list[Cells], rows: list[int]) -> None:
        if not rows:
            return
        own = {kind: list(columns[place]) for kind, place in self._own.items()}
        for row in rows:
            moved = _moved({kind: cells[row] for kind, cells in own.items()})
            for kind, cell in moved.items():
                own[kind][row] = cell
        for kind, place in self._own.items():
            columns[place] = own[kind]


def _moved(answer: dict[str, Any]) -> dict[str, Any]:
    """An answer for the same text with an apostrophe in front."""
    if isinstance(opinions := answer.get("opinions"), list):
        answer["opinions"] = [
            each | {"start": each["start"] + 1, "end": each["end"] + 1} for each in opinions
        ]
    if not answer["span"]:
        return answer
    # A span that opens the text, and will get an apostrophe too, takes in the text's.
    start = answer["start"] + (answer["start"] > 0 or not could_run(answer["span"]))
    return answer | {"start": start, "end": answer["end"] + 1}


def restored(batch: Batch) -> Batch:
    """A run's own table, as it was before it was disarmed."""
    columns = [[c[1:] if _ESCAPED.match(c) else c for c in cells] for cells in batch.columns]
    return Batch(batch.lines, batch.names, columns)
