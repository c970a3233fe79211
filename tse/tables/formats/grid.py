"""From the rows of a CSV file or a sheet, titles and blanks included, to a header and its table."""

from collections.abc import Callable, Collection, Iterable, Sequence

from tse.errors import InputError
from tse.tables.columns import folded
from tse.tables.formats.table import Cells, counted, note

HEADER_LINES = 50  # how far down the header may be
MOST_COLUMNS = 16_384  # as in Excel


def is_blank(cells: Cells) -> bool:
    return not any(map(str.strip, cells))


def used_width(cells: Cells) -> int:
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1].strip()), 0)


def header_rank(
    above: Sequence[Cells], rows: Sequence[Cells], expect: Collection[str]
) -> tuple[bool, bool]:
    """Rank the first of `rows` as their header: has it an expected name, and a table below it?"""
    names = [folded(cell) for cell in rows[0] if cell.strip()]
    width = used_width(rows[0])  # which counts the unnamed index that pandas writes first
    below = [row for row in rows[1:] if not is_blank(row)]
    fitting = sum(len(row) >= width and is_blank(row[len(rows[0]) :]) for row in below)
    # A title, or a post with commas in it, may well contain an expected word.
    heads_a_table = width > 1 and 2 * fitting > len(below)
    found = {folded(name) for name in expect if not name.isdecimal()}.intersection(names)
    return bool(found) and not _is_data(above, rows[0], below, found), heads_a_table


def _is_data(above: Sequence[Cells], row: Cells, below: Sequence[Cells], found: set[str]) -> bool:
    """Whether a row that says "tweet" or the like is only a row, as in a column of post types."""
    if all(used_width(each) < used_width(row) for each in above):
        return False
    places = [place for place, cell in enumerate(row) if folded(cell) in found]
    others = [each for each in (*above[1:], *below) if each != row]  # the first may be a title
    recurs = any(each[n : n + 1] == row[n : n + 1] for each in others for n in places)
    return recurs or any(cell.strip()[:1].isdigit() for cell in row)


def by_position(expect: Collection[str]) -> bool:
    return any(map(str.isdecimal, expect))


def numbered(width: int) -> list[str]:
    """The names of columns that have no header."""
    return [str(position) for position in range(1, width + 1)]


def used_columns(header: Cells, rows: Callable[[], Iterable[Cells]]) -> list[str]:
    """The header, less any last columns that have neither a name nor a value."""
    width = max(used_width(header), 1)
    if width < len(header):
        width = max(width, max(map(used_width, rows()), default=0))
    return list(header[:width])


def note_titles(source: object, count: int, header_line: int) -> None:
    if count:
        note(f"{source}: skipped {counted(count, 'line')} above the header on line {header_line}.")


def no_header(source: object) -> InputError:
    return InputError(f"{source} has no header in its first {HEADER_LINES} lines.")
