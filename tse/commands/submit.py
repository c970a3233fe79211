"""`tse submit`: the span for each row's given sentiment, in the competition's format."""

from functools import partial
from pathlib import Path

from tse.commands.answering import (
    announce,
    answered,
    refuse_overwriting,
    with_progress,
    with_sentiments,
)
from tse.errors import InputError
from tse.kaggle.submission import submitted_answers
from tse.loading import load
from tse.tables.columns import ID_COLUMNS, LABEL_COLUMNS, find_column
from tse.tables.formats import created, output_form
from tse.tables.formats.table import as_texts
from tse.tables.posts import PostReader
from tse.tables.sources import input_files


def run(
    *,
    models: list[str],
    device: str,
    head: str | None,
    sources: list[Path],
    target: Path,
    text_column: list[str],
    sentiment_column: str | None,
    encoding: str | None,
    sheet: str | None,
    offsets: bool,
) -> None:
    if output_form(target, "csv") != "csv":
        raise InputError(f"Can't write {target}: a submission is CSV. Name it .csv.")
    refuse_overwriting(files := input_files(sources), target)
    reader = PostReader.open(files, text_column, encoding=encoding, sheet=sheet)
    first = reader.files[0].table
    ids = find_column(first, ID_COLUMNS, chosen=None, option=None, source=first.name)
    sentiments = sentiment_column or find_column(
        first, LABEL_COLUMNS, chosen=None, option="--sentiment-column", source=first.name
    )
    predictor = load(*models, device=device, head=head)
    if not predictor.finds_spans:
        raise InputError(f"{', '.join(models)} gives labels only, and a submission needs spans.")
    asked = with_sentiments(reader.batches(), sentiments, predictor.labels, reader.bad_rows)
    parts = answered(asked, predictor, partial(submitted_answers, predictor))

    seen: set[str] = set()
    with created(target) as output:
        output.write(b"textID,start,end\n" if offsets else b"textID,selected_text\n")
        for posts, answers in with_progress(parts):
            names = as_texts(posts.values(ids, None))
            for row, (start, end) in enumerate(answers.spans.tolist()):
                if (name := names[row]) in seen:
                    raise InputError(f"{posts.place(row)}: {name!r} is a repeated ID.")
                seen.add(name)
                # The competition wants every span quoted, and shows its IDs bare.
                answer = f"{start},{end}" if offsets else _quoted(posts.texts[row][start:end])
                line = f"{name if name.isalnum() else _quoted(name)},{answer}\n"
                output.write(line.encode(errors="replace"))
    announce(len(seen), target)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
