"""`tse predict`: sentiments and spans for tweets on the command line or in a file."""

import sys
from collections.abc import Sequence
from pathlib import Path

import regex

from tse.errors import InputError
from tse.inference.predictor import Prediction
from tse.loading import load

_ADDED_COLUMNS = ("label", "confidence", "span", "start", "end")
_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\p{Bidi_Control}]")


def run(
    *,
    tweets: list[str],
    models: list[str],
    device: str,
    source: Path | None,
    target: Path | None,
    text_column: str | None,
    sentiment_column: str | None,
    encoding: str | None,
    raw: bool,
) -> None:
    if tweets and not source and not target:
        _show(tweets, load(*models, device=device).predict(tweets))
        return
    if tweets or not source or not target:
        raise InputError("Give either some tweets, or both -i FILE and -o FILE.")

    # Here, so that a tweet on the command line doesn't wait for pandas.
    import pandas as pd

    from tse.commands.tweet_file import given_sentiments, read_tweets
    from tse.data.columns import optional_column
    from tse.data.tables import separator_for, write_table

    separator_for(target)
    table, texts = read_tweets(source, target, text_column, encoding)
    column = optional_column(
        table, [], chosen=sentiment_column, option="--sentiment-column", source=source
    )
    predictor = load(*models, device=device)
    given = given_sentiments(texts, table[column], predictor.labels, source) if column else None
    predictions = predictor.predict(texts, given)
    for field in _ADDED_COLUMNS:
        name = field
        while name in table.columns.str.strip().str.lower():
            name = f"tse_{name}"
        values = [getattr(each, field) if each.label else None for each in predictions]
        table[name] = pd.Series(values, table.index, dtype=object)
    write_table(table, target, raw=raw)
    print(f"Wrote {len(table):,} rows to {target}.")


def _show(tweets: Sequence[str], predictions: Sequence[Prediction]) -> None:
    opening, closing = ("\x1b[1;7m", "\x1b[0m") if sys.stdout.isatty() else ("[", "]")
    width = max(len(each.label) for each in predictions)
    for tweet, each in zip(tweets, predictions, strict=True):
        text = _CONTROL.sub(" ", tweet)
        if each.span:
            span = text[each.start : each.end]
            text = f"{text[: each.start]}{opening}{span}{closing}{text[each.end :]}"
        print(f"{each.label:<{width}}  {each.confidence:.2f}  {text}" if each.label else "")
