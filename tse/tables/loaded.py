"""A file's posts held whole, as columns of strings. It needs no pandas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

from tse.tables.columns import missing_column, numbered_place
from tse.tables.fields import Fields
from tse.tables.formats.table import Batch, Cells, all_names, as_texts, encodable
from tse.tables.own import free_name
from tse.tables.posts import PostBatch, PostReader, find_path


@dataclass(frozen=True)
class LoadedPosts:
    """Objects and lists are JSON text. Lines are numbered on from one file to the next."""

    rows: Batch
    text: str  # the column that holds each post's whole text
    source: str
    unit: str = "line"  # what `rows.lines` count: "line", "row" or "post"
    wrapper: str = ""  # the path to the object that holds the post, as in "tweet."
    page: str = ""
    cells_take_lines: bool = False  # as in `Table`

    @classmethod
    def of(cls, reader: PostReader, batches: Iterable[PostBatch] | None = None) -> Self:
        """All of a reader's posts. A caller that has taken its `batches` already gives them."""
        texts: list[str] = []

        def parts() -> Iterable[Batch]:
            for posts in reader.batches() if batches is None else batches:
                texts.extend(strings(posts.texts))
                yield posts.rows

        rows, text = joined([column.name for column in reader.columns], parts()), reader.text
        reader.bad_rows.summarise()
        if rows.column(text) != texts:  # a pipe's later posts had other keys
            rows = rows.plus({(text := free_name("text", rows.names)): texts})
        first = reader.files[0]
        table = first.table
        return cls(
            rows, text, reader.name, table.unit, first.wrapper, table.page, table.cells_take_lines
        )

    @property
    def texts(self) -> Sequence[str]:
        return self.rows.column(self.text)

    def has(self, name: str) -> bool:
        return find_path(Fields(self.rows, self.source), name, self.wrapper, self.page) is not None

    def values(self, name: str, option: str | None) -> tuple[str, Cells]:
        """The file's spelling of a column's name, position or dotted path, and its values.

        `option` is how messages spell the setting that gave `name`.
        """
        if (place := numbered_place(name, self.rows.names)) is not None:
            return self.rows.names[place], self.rows.columns[place]
        fields = Fields(self.rows, self.source)
        if (path := find_path(fields, name, self.wrapper, self.page)) is None:
            raise missing_column(fields.leaves(), [name], option, self.source)
        return path, fields.get(path) or []


def joined(names: Sequence[str], batches: Iterable[Batch]) -> Batch:
    """All the rows as strings, each with a line of its own."""
    parts = [Batch(b.lines, b.names, list(map(strings, b.columns))) for b in batches if b]
    names = all_names([names, *dict.fromkeys(tuple(part.names) for part in parts)])
    lines: list[int] = []
    offset = 0
    for part in parts:
        if lines and part.lines[0] + offset <= lines[-1]:  # another file begins
            offset = lines[-1]
        lines += [line + offset for line in part.lines]
    if len(set(lines)) < len(lines):  # as where a pipe's later lines turn out to be pages
        lines = list(range(1, len(lines) + 1))
    arranged = [part.arranged(names, blank="").columns for part in parts]
    columns = [[*chain.from_iterable(each[n] for each in arranged)] for n in range(len(names))]
    return Batch(lines, names, columns)


def strings(cells: Cells) -> Sequence[str]:
    return [text if text.isascii() else encodable(text) for text in as_texts(cells)]
