"""`tse submit`: the span for each row's given sentiment, in the competition's format."""

from pathlib import Path

from tse.commands.tweet_file import TweetFile, announce
from tse.errors import InputError
from tse.loading import load
from tse.tables.columns import ID_COLUMNS, LABEL_COLUMNS
from tse.tables.formats import created, output_form
from tse.tables.formats.table import as_text


def run(
    *,
    models: list[str],
    device: str,
    source: Path,
    target: Path,
    text_column: str | None,
    sentiment_column: str | None,
    encoding: str | None,
    offsets: bool,
) -> None:
    if output_form(target, "csv") != "csv":
        raise InputError(f"Can't write {target}: a submission is CSV. Name it .csv.")
    file = TweetFile.open(source, target, text_column, encoding)
    ids = file.column(ID_COLUMNS, None, None)
    sentiments = file.column(LABEL_COLUMNS, sentiment_column, "--sentiment-column")
    predictor = load(*models, device=device)
    if not predictor.finds_spans:
        raise InputError(f"{', '.join(models)} gives labels only, and a submission needs spans.")
    parts = file.answers(predictor, sentiments, shifted=True, progress=True)

    seen: set[str] = set()
    with created(target) as output:
        output.write(b"textID,start,end\n" if offsets else b"textID,selected_text\n")
        for entries, _, answers in parts:
            for entry, (start, end) in zip(entries, answers.spans.tolist(), strict=True):
                if (name := as_text(entry.cells[ids])) in seen:
                    raise InputError(f"{file.name}, line {entry.line}: {name!r} is a repeated ID.")
                seen.add(name)
                # The competition wants every span quoted, and shows its IDs bare.
                answer = f"{start},{end}" if offsets else _quoted(entry.text[start:end])
                row = f"{name if name.isalnum() else _quoted(name)},{answer}\n"
                output.write(row.encode(errors="replace"))
    announce(len(seen), target)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
