"""`tse submit`: the span for each row's given sentiment, in the competition's format."""

import csv
from pathlib import Path

from tse.commands.tweet_file import given_sentiments, read_tweets
from tse.data.columns import ID_COLUMNS, LABEL_COLUMNS, find_column
from tse.errors import InputError
from tse.files import written_whole
from tse.inference.scoring import pieces
from tse.loading import load
from tse.text.labels import label_numbers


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
    table, texts = read_tweets(source, target, text_column, encoding)
    ids = table[find_column(table, ID_COLUMNS, chosen=None, option=None, source=source)]
    if len(repeated := ids[ids.duplicated()]):
        raise InputError(
            f"{source}, line {repeated.index[0]}: {repeated.iloc[0]!r} is a repeated ID."
        )
    column = find_column(
        table, LABEL_COLUMNS, chosen=sentiment_column, option="--sentiment-column", source=source
    )
    predictor = load(*models, device=device)
    if not predictor.finds_spans:
        raise InputError(f"{', '.join(models)} gives labels only, and a submission needs spans.")
    sentiments = given_sentiments(texts, table[column], predictor.labels, source)
    given = label_numbers(sentiments, predictor.labels)
    ranges = predictor.answer(list(texts), given, shifted=predictor.shifted).submitted

    with written_whole(target) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write("textID,start,end\n" if offsets else "textID,selected_text\n")
        if offsets:
            csv.writer(file, lineterminator="\n").writerows(zip(ids, *ranges.T, strict=True))
        else:
            # The competition wants every span quoted, and shows its IDs bare.
            for tweet_id, span in zip(ids, pieces(texts, ranges), strict=True):
                file.write(
                    f"{tweet_id if tweet_id.isalnum() else _quoted(tweet_id)},{_quoted(span)}\n"
                )
    print(f"Wrote {len(table):,} rows to {target}.")


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
