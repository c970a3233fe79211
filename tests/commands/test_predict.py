import datetime
import gzip
import json
import os
import pty
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.helpers import read_csv, run

PREDICT = [sys.executable, "-m", "tse", "predict"]
ADDED = ["label", "confidence", "span", "start", "end"]
AWKWARD = ["=1+1", "NA", "</s>", "${x}", "<r>a</r>", ' a,"b"\r\nc\t😭', "@a -b"]


@pytest.fixture
def predict(tse):
    return partial(tse, "predict")


@pytest.fixture
def awkward(write):
    return write("in.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in AWKWARD))


def test_every_row_and_column_is_kept_and_formulas_are_defused(predict, write):
    source = write("in.csv", "id;Tweet;Label\n01;=1+1;mine\n01;;mine\n")
    target = source.with_name("out.csv")
    assert predict("-i", source, "-o", target) == f"Wrote 2 rows to {target}.\n"
    table = read_csv(target)
    assert list(table) == ["id", "Tweet", "Label", "tse_label", *ADDED[1:]]
    assert list(table.Tweet) == ["'=1+1", ""]
    assert list(table.iloc[1]) == ["01", "", "mine", "", "", "", "", ""]


def cells_of(path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_bytes().splitlines()]
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    if path.suffix == ".csv":
        return read_csv(path).to_dict("records")
    header, *rows = openpyxl.load_workbook(path).active.rows
    assert {"".join(cell.data_type for cell in row) for row in rows} == {"ssnsnn"}
    texts = [[openpyxl.utils.escape.unescape(str(cell.value)) for cell in row] for row in rows]
    return [dict(zip((cell.value for cell in header), row, strict=True)) for row in texts]


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet", "out.xlsx", "out.csv"])
def test_exact_formats_keep_text_and_offsets(predict, awkward, name):
    target = awkward.with_name(name)
    predict("-i", awkward, "-o", target, *["--raw"] * (name == "out.csv"))
    rows = cells_of(target)
    assert [row["text"] for row in rows] == AWKWARD
    assert all(row["text"][int(row["start"]) : int(row["end"])] == row["span"] for row in rows)


def test_parquet_keeps_its_types(predict, tmp_path):
    columns = {
        "id": [570306133677760513, None],
        "when": [datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC), None],
        "tags": [["a"], []],
        "text": ["I love it", None],
    }
    pq.write_table(source := pa.table(columns), tmp_path / "in.parquet")
    predict("-i", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    result = pq.read_table(tmp_path / "out.parquet")
    assert result.select(list(columns)).equals(pq.read_table(tmp_path / "in.parquet"))
    assert result.column_names == [*source.column_names, *ADDED]
    assert result["label"].to_pylist() == ["positive", None]


def test_json_lines_pass_through_exactly(predict, write):
    line = '{"id": 1e10, "user": {"n": 1.5}, "ok": true, "text": "half an emoji \\ud83d"'
    output = predict("-i", write("in.jsonl", line + "}\n"), "--output-format", "jsonl")
    assert output.startswith(line + ', "label": ')


def test_a_file_without_a_header(predict, write):
    output = predict("-i", write("in.csv", "4,I love it\n0,I hate it\n"), "--text-column", "2")
    rows = [line.split(",")[:3] for line in output.splitlines()]
    assert rows == [
        ["1", "2", "label"],
        ["4", "I love it", "positive"],
        ["0", "I hate it", "negative"],
    ]


def test_rows_keep_their_order_across_parts(predict, write, monkeypatch):
    monkeypatch.setattr("tse.inference.predictor.BATCH_TEXTS", 7)
    feelings = ["love", "hate", "hate"] * 20
    source = write("in.txt", "".join(f"I {each} it\n" for each in feelings))
    labels = [line.split(",")[1] for line in predict("-i", source).splitlines()[1:]]
    assert labels == ["positive" if each == "love" else "negative" for each in feelings]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (f"a,x\n{'b' * 25_001},x\n", [], "line 3 has 25,001 characters. The limit is 25,000"),
        ("a,x\nb,x,y\n", [], "line 3: expected 2 fields"),
        ("a,neutral\nb,meh\n", ["--sentiment-column", "mood"], "line 3: the sentiment 'meh'"),
        ("a,x\n", ["--text-column", "body"], "'text', 'mood'. Choose one with --text-column"),
    ],
    ids=["long", "malformed", "sentiment", "column"],
)
def test_a_fault_leaves_the_earlier_output_alone(predict, write, tmp_path, rows, options, message):
    source, target = write("in.csv", "text,mood\n" + rows), write("out.csv", "earlier")
    with pytest.raises(SystemExit, match=message):
        predict("-i", source, "-o", target, *options)
    assert (target.read_text(), len(list(tmp_path.iterdir()))) == ("earlier", 2)


def test_the_input_is_never_overwritten(predict, write):
    source = write("in.csv", "text\nhello\n")
    (link := source.with_name("link.csv")).symlink_to(source)
    with pytest.raises(SystemExit, match="is the input file"):
        predict("-i", source, "-o", link)
    with source.open() as piped:
        assert subprocess.run([*PREDICT, "-o", source], stdin=piped).returncode == 1
    assert source.read_text() == "text\nhello\n"


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
@pytest.mark.parametrize("form", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_full_disk_is_named(awkward, form):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        command = [*PREDICT, "-i", awkward, "--output-format", form]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "No space left" in done.stderr


@pytest.mark.parametrize("text", ["I love it\n", "id,text\n1,I love it\n", '{"text": "I love it"}'])
def test_a_pipe_may_hold_any_text_format(text):
    assert "I love it,positive," in run(PREDICT, input=text)


@pytest.fixture
def endless():
    source = subprocess.Popen(["yes", "I love it"], stdout=subprocess.PIPE)
    yield partial(subprocess.Popen, stdin=source.stdout, stderr=subprocess.PIPE)
    source.kill()


def test_an_endless_pipe_streams_and_ends_quietly_when_closed(endless):
    process = endless(PREDICT, stdout=subprocess.PIPE)
    assert process.stdout.readline().startswith(b"text,label")
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (141, b"")


def test_ctrl_c_and_sigterm_leave_no_file(endless, tmp_path):
    for stop in (signal.SIGINT, signal.SIGTERM):
        # Tests that run in the background inherit an ignored Ctrl-C.
        heed = partial(signal.signal, stop, signal.SIG_DFL)
        process = endless([*PREDICT, "-o", tmp_path / "out.csv"], preexec_fn=heed)
        while process.poll() is None and not any(f.stat().st_size for f in tmp_path.iterdir()):
            time.sleep(0.05)
        process.send_signal(stop)
        assert (process.wait(60), process.stderr.read()) == (128 + stop, b"")
        assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [[], ["--output-format", "csv"]])
def test_a_tweet_cannot_drive_the_terminal(options):
    ours, theirs = pty.openpty()
    subprocess.run([*PREDICT, "I love it\x1b[2J\x9b", *options], stdout=theirs, check=True)
    shown = os.read(ours, 1000).decode()
    assert "\x1b[2J" not in shown
    assert "\x9b" not in shown
    assert ("\x1b[1;7m" in shown) == (not options)


def test_an_output_keeps_its_link_and_its_permissions(predict, write):
    (real := write("real.csv", "earlier")).chmod(0o600)
    (link := real.with_name("link.csv")).symlink_to(real)
    predict("hello", "-o", link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o600)
    assert list(read_csv(real).text) == ["hello"]


def test_names_that_start_with_a_tilde_and_folders(predict, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    predict("-i", write("~$in.csv", "text\nhello\n").name, "-o", "~$out.csv")
    assert list(read_csv(tmp_path / "~$out.csv").text) == ["hello"]
    with pytest.raises(SystemExit, match="it is a folder"):
        predict("hello", "-o", ".", "--output-format", "csv")


def test_a_submission_is_what_its_name_says(tse, write, tmp_path):
    submit = partial(
        tse, "submit", "-i", write("in.csv", "id,text,sentiment\n1,ok,neutral\n"), "-o"
    )
    expected = 'textID,selected_text\n1,"ok"\n'
    assert submit("-") == expected
    submit(tmp_path / "out.csv.gz")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).decode() == expected
    with pytest.raises(SystemExit, match="a submission is CSV"):
        submit(tmp_path / "out.xlsx")


def test_bytes_are_text_and_nan_is_missing(predict, write, tmp_path):
    pq.write_table(
        pa.table({"text": ["café".encode()], "n": [float("nan")]}), tmp_path / "a.parquet"
    )
    output = predict("-i", tmp_path / "a.parquet", "--output-format", "jsonl")
    assert output.startswith('{"text": "café", "n": null, ')
    assert json.loads(output)["span"] == "café"
    assert predict("-i", write("a.jsonl", '{"text": NaN}')).splitlines()[1] == ",,,,,"


def test_a_parquet_value_that_python_cannot_hold(predict, tmp_path):
    columns = {"text": ["a"], "when": pa.array([2**60], pa.timestamp("ms"))}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    with pytest.raises(SystemExit, match=r"Can't read .*a\.parquet"):
        predict("-i", tmp_path / "a.parquet")


def test_a_workbook_under_any_name(predict, tmp_path):
    predict("hello", "-o", tmp_path / "book", "--output-format", "xlsx")
    assert "\nhello," in predict("-i", tmp_path / "book", "--input-format", "xlsx")


def rows_of(output):
    return list(map(json.loads, output.splitlines()))


def test_every_input_is_read(predict, write, tmp_path):
    one, two = write("1.csv", "text\nI love it\n"), write("2.csv", "n,text\n2,I hate it\n")
    for inputs in (["-i", one, "-i", two], ["-i", one, two], ["-i", tmp_path]):
        rows = rows_of(predict(*inputs, "--output-format", "jsonl"))
        assert [(row["file"], row["n"], row["label"]) for row in rows] == [
            (str(one), None, "positive"),
            (str(two), "2", "negative"),
        ]
    with pytest.raises(SystemExit, match="is the input file"):
        predict("-i", tmp_path, "-o", two)


def test_offsets_point_into_a_column_of_the_output_which_is_read_again(predict, write):
    source = write("in.csv", "title,selftext\nThe kettle,I hate it\n")
    predict("-i", source, "-o", first := source.with_name("out.json"))
    (row,) = json.loads(first.read_text())
    assert row["text"] == "The kettle\n\nI hate it"
    assert row["text"][row["start"] : row["end"]] == row["span"]
    (again,) = rows_of(predict("-i", first, "--output-format", "jsonl"))
    assert ("tse_text" not in again, again["tse_span"]) == (True, row["span"])


def test_posts_without_a_label_and_bad_rows_are_counted(predict, write, caplog):
    rows = ["I love it,positive", "[deleted],negative", ",", "a,b,c", "ok,meh", " ,meh"]
    source = write("in.csv", "\n".join(["text,mood", *rows]))
    output = predict("-i", source, "--skip-bad-rows", "--sentiment-column", "mood")
    assert [line.split(",")[2] for line in output.splitlines()] == ["label", "positive", "", ""]
    assert caplog.messages[2:] == [
        "Skipped 2 bad rows in all.",
        "No label for 2 of 3 posts: 1 deleted or unavailable, 1 with no text.",
    ]


def test_a_given_sentiment_may_be_a_list_of_one(predict, write):
    source = write("in.jsonl", '{"text": "I love it", "mood": ["Negative"]}')
    output = predict("-i", source, "--sentiment-column", "mood", "--output-format", "jsonl")
    assert json.loads(output)["label"] == "negative"


def test_probabilities(predict):
    (row,) = rows_of(predict("I hate it", "--probabilities", "--output-format", "jsonl"))
    assert row["p_negative"] == row["confidence"]
    assert row["p_negative"] + row["p_neutral"] + row["p_positive"] == pytest.approx(1, abs=1e-5)
    assert row["score"] == pytest.approx(row["p_positive"] - row["p_negative"], abs=1e-5)
    assert f"score={row['score']:.2f}" in predict("I hate it", "--probabilities")


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_opinions(predict, tmp_path, name):
    predict("=1 I love the tea. But I hate the cake.", "--opinions", "-o", tmp_path / name)
    (row,) = cells_of(tmp_path / name)
    opinions = json.loads(row["opinions"]) if name == "out.csv" else row["opinions"]
    assert [each["label"] for each in opinions] == ["positive", "negative"]
    assert all(row["text"][each["start"] : each["end"]] == each["span"] for each in opinions)


def test_sentiment_towards_each_rows_name(predict, write, caplog):
    rows = "".join(
        f"I love the tea. But I hate the cake.,{name}\n" for name in ("tea", "cake", "x")
    )
    output = predict("-i", write("in.csv", "text,item\n" + rows), "--about-column", "item")
    assert [line.split(",")[2] for line in output.splitlines()[1:]] == ["positive", "negative", ""]
    assert "No label for 1 of 3 posts" in caplog.text


def test_an_option_that_cannot_apply_is_refused(predict):
    with pytest.raises(SystemExit, match="Options for reading a file"):
        predict("hello", "--sheet", "Jan")


@pytest.mark.parametrize(
    ("options", "exchange"),
    [
        (["--output-format", "jsonl"], [("I love it", '"positive"'), ("I hate it", '"negative"')]),
        ([], [("id,text", "id,text,label"), ('1,"I love\nit"', "1,"), ("", "positive")]),
        (
            [],
            [
                ('{"text": "I love it"}', "end,tse_other_keys"),
                ('{"text": "I hate it", "label": 7}', "positive"),
                ("", '"{""label_"": 7}"'),
            ],
        ),
        (
            ["--output-format", "jsonl"],
            [
                ('{"text": "I love it"}', '"positive"'),
                ('{"text": "I…", "full_text": "I hate it"}', '"tse_text": "I hate it"'),
            ],
        ),
    ],
    ids=["lines", "csv", "json with a late key", "json with a late whole text"],
)
def test_a_live_feed_is_answered_while_it_is_open(options, exchange):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PREDICT, *options], **pipes) as process:
        (timer := threading.Timer(120, process.kill)).start()
        try:
            for sent, expected in exchange:
                print(sent, end="\n" * bool(sent), file=process.stdin, flush=True)
                assert expected in process.stdout.readline()
        finally:
            timer.cancel()
