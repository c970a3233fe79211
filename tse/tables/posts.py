"""The one reader of users' posts: any files, as one table with a column of whole texts."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple, Self, TypedDict, Unpack

from tse.errors import InputError
from tse.tables.columns import TEXT_COLUMNS, dotted, missing_column, numbered_place
from tse.tables.fields import Fields, nested
from tse.tables.formats import open_table
from tse.tables.formats.table import (
    BadRows,
    Batch,
    Cells,
    Column,
    EmptyFile,
    Table,
    all_names,
    as_texts,
    note,
)
from tse.tables.own import free_name, own_columns
from tse.tables.shapes import TEXT_NAMES
from tse.tables.sources import input_files
from tse.tables.texts import TextField, recognised, unread_comments, unread_title
from tse.text.words import MAX_CHARACTERS

Sources = Path | str | Sequence[Path | str]
TextColumns = str | Sequence[str] | None  # several, or "title+body", are joined

_BATCHES_SEARCHED = 20  # for a field that the first rows lack


class ReadOptions(TypedDict, total=False):
    """As for `open_table`. `skip_bad_rows` is None for a command that has no such option."""

    encoding: str | None
    form: str | None
    sheet: str | None
    split: str
    skip_bad_rows: bool | None


class PostBatch(NamedTuple):
    rows: Batch  # with the reader's columns, and then any keys that came late in a pipe
    texts: Sequence[str]
    file: "PostFile"

    def without(self, positions: set[int]) -> "PostBatch":
        if not positions:
            return self
        texts = [text for position, text in enumerate(self.texts) if position not in positions]
        return PostBatch(self.rows.without(positions), texts, self.file)

    def values(self, name: str, option: str | None) -> Cells:
        """Each row's value in the column or at the dotted path that the user calls `name`."""
        found = Fields(self.rows, self.file.table.name).get(self.file.path(name, option))
        return [None] * len(self.rows) if found is None else found

    def place(self, position: int) -> str:
        return f"{self.file.table.name}, {self.file.table.unit} {self.rows.lines[position]}"


class PostFile:
    """One table, and where its text is."""

    def __init__(self, table: Table, chosen: Sequence[str], option: str) -> None:
        self._first: Batch | None = None
        if not table.rereadable:
            rest = table.batches()
            first = self._first = next(rest, Batch.of_rows([], table.columns, []))
            table = replace(table, batches=lambda: chain([first], rest))
        self.table, self.wrapper = table, ""
        self._paths: dict[str, str] = {}

        sample = next(self._samples())
        self.text = self._chosen(chosen, option, sample) if chosen else self._found(option)
        self.column = self.text.only_column(sample)
        # A column of nothing but objects saved as text is no more readable than the objects.
        self._is_nested = bool(table.rereadable and self.column and sample.has_objects(self.column))
        self.description = self.text.describe(sample, table.page)
        self.unread_comments = None if chosen else unread_comments(sample)
        # In tse's own output, the text is what was answered, with or without its title.
        is_settled = chosen or "text" in own_columns(table.columns)
        self.unread_title = None if is_settled else unread_title(sample, self.wrapper, self.text)

    def texts(self, batch: Batch) -> Cells:
        values = self.text.read(Fields(batch, self.table.name), len(batch))
        return [nested(each) or each for each in values] if self._is_nested else values

    def path(self, name: str, option: str | None) -> str:
        """The path that `Fields` takes for a user's name, position or dotted path."""
        if (place := numbered_place(name, self.table.columns)) is not None:
            return self.table.columns[place]
        if name not in self._paths:
            paths = (
                find_path(each, name, self.wrapper, self.table.page) for each in self._samples()
            )
            if (path := next((each for each in paths if each is not None), None)) is None:
                columns = next(self._samples()).leaves()
                raise missing_column(columns, [name], option, self.table.name)
            self._paths[name] = path
        return self._paths[name]

    def _samples(self) -> Iterator[Fields]:
        first = self._first
        batches = islice(self.table.batches(), _BATCHES_SEARCHED) if first is None else [first]
        for batch in chain(batches, [Batch.of_rows([], self.table.columns, [])]):
            yield Fields(batch, self.table.name)

    def _chosen(self, names: Sequence[str], option: str, sample: Fields) -> TextField:
        self.wrapper = found[0] if (found := _recognised_if_clear(sample)) else ""
        paths = [
            self.path(part, option)
            for name in names
            for part in ([name] if sample.place(name) is not None else _parts(name))
        ]
        return TextField(forms=(paths[-1],), before=tuple(paths[:-1]))

    def _found(self, option: str) -> TextField:
        if own := own_columns(self.table.columns).get("text"):
            return TextField((own,))
        for fields in self._samples():
            if found := recognised(fields):
                self.wrapper, text = found
                return text
        raise missing_column(next(self._samples()).leaves(), TEXT_COLUMNS, option, self.table.name)


class PostReader:
    """`columns` are the files' own, then `file` if there are several, then the text if need be.

    `text` names the column that holds exactly what is read.
    """

    def __init__(
        self, tables: Iterable[Table], text_column: TextColumns, option: str, bad_rows: BadRows
    ) -> None:
        self.files = [PostFile(table, _listed(text_column), option) for table in tables]
        self.bad_rows = bad_rows
        tables = [file.table for file in self.files]
        self.name = tables[0].name + (f" and {len(tables) - 1:,} more" if tables[1:] else "")
        names = all_names(table.columns for table in tables)
        types = _arrow_types(tables)
        self.columns = [Column(name, types[name]) for name in names]

        self._file_column = free_name("file", names) if tables[1:] else None
        columns = {file.column for file in self.files}
        self._text_is_added = len(columns) > 1 or None in columns
        self.text = free_name("text", names) if self._text_is_added else str(columns.pop())
        added = [self._file_column, self.text if self._text_is_added else None]
        self.columns += [Column(name) for name in added if name]

        if not text_column:
            _note_what_is_read(self.files, option)

    @classmethod
    def open(
        cls,
        sources: Sources,
        text_column: TextColumns = None,
        *,
        option: str = "--text-column",
        live: bool = False,
        **options: Unpack[ReadOptions],
    ) -> Self:
        """`option` is how messages spell the setting that names the text column."""
        sources = [sources] if isinstance(sources, str | os.PathLike) else sources
        bad_rows = BadRows(options.get("skip_bad_rows"))
        parts = [part for name in _listed(text_column) for part in (name, *_parts(name))]
        expect = [*parts, *(dotted(part).partition(".")[0] for part in parts), *TEXT_NAMES]
        if not (files := input_files(sources, any_suffix=bool(options.get("form")))):
            raise InputError("The list of files to read is empty.")
        tables: list[Table] = []
        for path in files:
            try:
                table = open_table(
                    path,
                    expect=expect,
                    encoding=options.get("encoding"),
                    form=options.get("form"),
                    sheet=options.get("sheet"),
                    split=options.get("split", "train"),
                    bad_rows=bad_rows,
                    live=live,
                )
            except EmptyFile as error:  # as the last of a search's pages may be
                if path == files[-1] and not tables:
                    raise
                note(str(error))
            else:
                tables.append(table)
        return cls(tables, text_column, option, bad_rows)

    def batches(self) -> Iterator[PostBatch]:
        """Every row whose text can be read. One with no rows means that a live feed has paused."""
        names = [column.name for column in self.columns]
        for file in self.files:
            for batch in file.table.batches():
                values = file.texts(batch)
                texts = as_texts(values)
                if self._file_column:
                    batch = batch.plus({self._file_column: [file.table.name] * len(batch)})
                if self._text_is_added:
                    batch = batch.plus({self.text: texts})
                posts = PostBatch(batch.arranged(names), texts, file)
                if faults := _faults(values, texts):
                    for position, fault in faults.items():
                        self.bad_rows.reject(posts.place(position) + fault)
                    posts = posts.without(set(faults))
                yield posts


def find_path(fields: Fields, name: str, wrapper: str, page: str) -> str | None:
    """The path to a user's field, who may leave out the post's wrapper, or put its page first."""
    path = dotted(name)
    tries = [name, path, wrapper + path, path.removeprefix(f"{page}.")]
    return next((fields.spelling(each) for each in tries if fields.get(each) is not None), None)


def _note_what_is_read(files: Sequence[PostFile], option: str) -> None:
    """Say where the text was found, and which other words of the posts are left out."""
    descriptions = list(dict.fromkeys(file.description for file in files))
    if descriptions != ["'text'"]:
        note(f"Reading the text from {'; or from '.join(descriptions[:3])}.")
    if paths := next(filter(None, (file.unread_title for file in files)), None):
        title, text = paths
        note(f"{title!r} isn't read. {option} '{title}+{text}' joins it to the text.")
    if comments := next(filter(None, (file.unread_comments for file in files)), None):
        note(
            "The comments inside these posts aren't read. "
            f"In JSON, {option} '{comments}' reads them instead."
        )


def _recognised_if_clear(fields: Fields) -> tuple[str, TextField] | None:
    try:
        return recognised(fields)
    except InputError:  # two columns of one usual name, which a user who chose another won't mind
        return None


def _listed(text_column: TextColumns) -> Sequence[str]:
    return [text_column] if isinstance(text_column, str) else text_column or []


def _parts(name: str) -> list[str]:
    return [part.strip() for part in re.split("[+,]", name)]


def _arrow_types(tables: list[Table]) -> dict[str, object]:
    """Each column's type by its name, or None unless every table that has it agrees."""
    types: dict[str, object] = {}
    for table in tables:
        for name, kind in zip_longest(table.columns, table.arrow_types):
            if types.setdefault(name, kind) != kind:
                types[name] = None
    return types


def _faults(values: Sequence[object], texts: Sequence[str]) -> dict[int, str]:
    """What is wrong with each row whose text can't be read, by its position."""
    is_plain = values is texts or {dict, list}.isdisjoint(map(type, values))
    if is_plain and max(map(len, texts), default=0) <= MAX_CHARACTERS:
        return {}
    faults = {}
    for position, (value, text) in enumerate(zip(values, texts, strict=True)):
        if isinstance(value, dict):
            keys = ", ".join(map(repr, islice(value, 20)))
            faults[position] = (
                f" has an object, not a text. Name one of its keys after a dot: {keys}."
            )
        elif isinstance(value, list):
            faults[position] = " has a list, not a text. Name an item after a dot, counting from 0."
        elif len(text) > MAX_CHARACTERS:
            faults[position] = f" has {len(text):,} characters. The limit is {MAX_CHARACTERS:,}."
    return faults
