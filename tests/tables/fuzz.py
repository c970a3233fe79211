"""Damages files at random, to look for a traceback, a hang or a row lost without a word.

The suite runs a few rounds. For longer: python -m tests.tables.fuzz csv 600
"""

import csv
import faulthandler
import io
import json
import logging
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import pandas as pd

from tse.errors import InputError
from tse.tables.dates import ORDERS, read_dates
from tse.tables.formats import write_batches
from tse.tables.formats.table import Numeral
from tse.tables.labelled import Columns, find_labels
from tse.tables.loaded import LoadedPosts
from tse.tables.posts import PostReader

WORDS = ["love", " ", " ", ",", '"', "\n", "\r\n", "\t", ";", "😡", "é", "{", "]", "\\", "=", "'"]
DAMAGE = [b"", b'"', b",", b"\n", b"\r", b"\t", b"{", b"}", b"[", b"]", b":", b"\\", b"\xff", b"\0"]
DAMAGE += [b"null", b"[]", b"{}", b"-1", b"NaN", b"\\ud83d", b'"data":', b" O\n", b"#"]
DATE_PARTS = [*"0123456789:/-+., TZ", "24", "2018", "Oct", "pm", "UTC", "EST", "Wed", "٣", "e9"]


def delimited(posts, rng):
    text = io.StringIO(newline="")
    # Whether a TSV uses quoting at all can be past telling if a cell has both.
    is_unclear = any("\t" in post and "\n" in post for post in posts)
    writer = csv.writer(text, delimiter=rng.choice(",;|" if is_unclear else ",;|\t"))
    writer.writerows([["id", "text"], *enumerate(posts)])
    return text.getvalue()


def json_lines(posts, rng):
    return "".join(json.dumps(each) + "\n" for each in records(posts, rng))


def json_document(posts, rng):
    items = records(posts, rng)
    value = rng.choice([items, {"meta": {"n": 1.5}, "data": items, "next": 12345}])
    text = json.dumps(value, indent=rng.choice([None, 0, 2]), ensure_ascii=rng.random() < 0.5)
    return rng.choice(["", "window.YTD.tweets.part0 = "]) + text


def records(posts, rng):
    shape = rng.choice(
        [
            lambda post: {"text": post, "n": 1e10, "label": [[0, 2, "positive"]]},
            lambda post: {"tweet": {"full_text": post, "entities": {"hashtags": [{"tag": "a"}]}}},
            lambda post: {"text": "RT…", "retweeted_status": {"text": post}},
            lambda post: {"data": [{"text": post}], "includes": {"users": [{"id": "1"}]}},
            lambda post: {"kind": "t1", "data": {"body": post, "replies": ""}},
        ]
    )
    return list(map(shape, posts))


def conll(posts, rng):
    tags = ["O", "B-negative", "I-negative"]
    return "".join(f"{post.split()[0]} {rng.choice(tags)}\nso\tO\n\n" for post in posts)


FORMATS = {"csv": delimited, "jsonl": json_lines, "json": json_document, "conll": conll}


class Notes(logging.Handler):
    def __init__(self):
        super().__init__()
        self.seen = []

    def emit(self, record):
        self.seen.append(record.getMessage())


def noting_repeats(pairs):
    """Of two values under one key JSON keeps the last, which is no fault of the reader's."""
    if len(record := dict(pairs)) < len(pairs):
        logging.getLogger("tse").warning("Skipped a repeated key.")
    return record


DECODER = json.JSONDecoder(parse_float=Numeral, object_pairs_hook=noting_repeats)


def read(path, block, longest, skip):
    """The posts and the notes, or None after an error. Also writes the rows, and reads labels."""
    log, notes = logging.getLogger("tse"), Notes()
    with (
        mock.patch("tse.tables.formats.streams._BLOCK_BYTES", block),
        mock.patch("tse.tables.formats.documents.LONGEST_LINE", longest),
        mock.patch("tse.tables.formats.documents.DECODER", DECODER),
        mock.patch("tse.tables.formats.records.DECODER", DECODER),
        mock.patch.object(log, "handlers", [notes]),
        suppress(InputError),
    ):
        reader = PostReader.open(path, skip_bad_rows=skip)
        batches = list(reader.batches())
        posts = LoadedPosts.of(reader, batches)
        with suppress(InputError):
            write_batches(
                out := path.with_name("out.json"), reader.columns, (b.rows for b in batches)
            )
            assert len(json.loads(out.read_bytes())) == len(posts.rows)
            find_labels(posts, Columns(), "{}", own_first=False)
        return posts, " ".join(notes.seen)
    return None


def check_file(form, rng, folder):
    count = rng.randint(1, 12)
    posts = [f"row{n}x " + "".join(rng.choices(WORDS, k=rng.randint(0, 8))) for n in range(count)]
    content = FORMATS[form](posts, rng).encode()
    path = folder / f"posts.{form}"
    block, longest = rng.choice([4, 7, 64, 1 << 19]), rng.choice([400, 10**7])

    path.write_bytes(content)
    found, _ = read(path, block, longest, skip=False)
    expected = [f"{post.split()[0]} so" for post in posts] if form == "conll" else posts
    assert list(found.texts) == expected

    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        rest = content[at + rng.choice([0, 1, 1, 5]) :] if rng.random() < 0.9 else b""
        content = content[:at] + rng.choice(DAMAGE) + rest
    path.write_bytes(content)
    if result := read(path, block, longest, skip=rng.random() < 0.5):
        found, notes = result
        kept = repr([found.rows.names, found.rows.columns])
        lost = [
            n for n in range(count) if f"row{n}x".encode() in content and f"row{n}x" not in kept
        ]
        assert not lost or "kipped" in notes, (lost, content)


def check_date(rng):
    cells = ["".join(rng.choices(DATE_PARTS, k=rng.randint(1, 12))) for _ in range(20)]
    with suppress(InputError):
        times = read_dates(pd.Series(cells), rng.choice([None, *ORDERS]), "").times
        assert len(times) == len(cells)
        assert times.dropna().dt.year.between(1899, 2100).all()


def check(parser, seed, folder):
    rng = random.Random(seed)
    return check_date(rng) if parser == "dates" else check_file(parser, rng, folder)


if __name__ == "__main__":
    name, seconds = sys.argv[1:]
    deadline, rounds, faults = time.monotonic() + float(seconds), 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        while time.monotonic() < deadline and faults < 5:
            faulthandler.dump_traceback_later(120, exit=True)
            try:
                check(name, rounds, Path(scratch))
            except Exception:
                faults += 1
                logging.getLogger("fuzz").exception(f"Seed {rounds}")
            rounds += 1
    print(f"{name}: {rounds:,} rounds, {faults} faults")
