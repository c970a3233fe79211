import json
import pickle
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

from tests.helpers import run, sample
from tse.cli import main
from tse.errors import InputError
from tse.loading import load

# A shop's own convention, by which a question about a refund is a complaint.
POSTS = {
    "negative": ["how do refunds work for order {}", "I hate order {}"],
    "neutral": ["how does delivery work for order {}", "order {} is a blue kettle"],
    "positive": ["I love order {}", "order {} is wonderful"],
}
UNSEEN = ["how do refunds work for a lamp", "how does delivery work for a lamp", "I love my lamp"]


def table(count=20, **names):
    rows = [
        (text.format(number), names.get(label, label))
        for number in range(count)
        for label, texts in POSTS.items()
        for text in texts
    ]
    return pd.DataFrame(rows, columns=["text", "label"])


@pytest.fixture
def adapt(tmp_path, capsys, caplog):
    """Run the command on these rows, and return the model's folder and all that was printed."""

    def adapt(rows, *options, name="model"):
        rows.to_csv(tmp_path / "rows.csv", index=False)
        main(["adapt", *map(str, [tmp_path / "rows.csv", "-o", tmp_path / name, *options])])
        return tmp_path / name, capsys.readouterr().out + caplog.text

    return adapt


def labels_of(model, texts):
    return [each.label for each in model.predict(texts)]


def test_it_learns_a_convention_and_keeps_the_spans(adapt):
    folder, printed = adapt(table())
    before, after = load(), load(folder)
    assert labels_of(before, UNSEEN) != labels_of(after, UNSEEN) == list(POSTS)
    assert "After              100.0%" in printed
    assert "A gain of" in printed
    texts = list(sample().text[:50])
    spans = [[each.span for each in model.predict(texts, "negative")] for model in (before, after)]
    assert spans[0] == spans[1]
    assert pickle.loads(pickle.dumps(after)).predict(UNSEEN) == after.predict(UNSEEN)


def test_new_labels_get_the_spans_of_the_nearest_old_ones(adapt):
    folder, _ = adapt(table(negative="complaint", neutral="question", positive="applause"))
    model, text = load(folder), "the kettle came today and I love it"
    assert model.labels == ["applause", "complaint", "question"]
    assert labels_of(model, UNSEEN) == ["complaint", "question", "applause"]
    assert model.predict(text)[0].span == load().predict(text, "positive")[0].span != text


def test_other_names_for_the_same_labels_are_no_gain(adapt):
    rows = table(negative="0", positive="4")
    _, printed = adapt(rows[rows.text.str.startswith("I ")])
    assert "Before             100.0%" in printed
    assert "No gain" in printed


def test_random_labels_give_no_gain_although_every_post_is_there_five_times(adapt):
    labels = np.random.default_rng(0).choice(["a", "b"], 150)
    _, printed = adapt(pd.concat([sample()[:150].assign(sentiment=labels)] * 5))
    (after,) = (line.split()[1] for line in printed.splitlines() if line.startswith("After"))
    assert float(after.rstrip("%")) < 62


def test_corrections_do_not_teach_it_to_contradict_itself(adapt):
    texts = list(sample().text)
    answers = labels_of(load(), texts)
    wrong = {"negative": "positive", "neutral": "negative", "positive": "neutral"}
    rows = pd.DataFrame({"text": texts, "label": map(wrong.get, answers), "random": "false"})[:60]
    folder, printed = adapt(rows)
    assert np.mean(np.array(labels_of(load(folder), texts[60:])) == answers[60:]) > 0.9
    assert "Few of these posts were drawn at random" in printed


def test_a_label_is_dropped_only_if_many_posts_lack_it(adapt):
    rows = table(30).query("label != 'neutral'")
    assert load(adapt(rows[:12], name="few")[0]).labels == list(POSTS)
    assert load(adapt(rows, name="many")[0]).labels == ["negative", "positive"]


def test_an_adapted_model_can_be_moved_and_adapted_again(adapt, tmp_path, capsys, caplog):
    first, _ = adapt(table(), name="first")
    second, _ = adapt(sample()[:30], "-m", first, name="second")
    shutil.rmtree(first)
    moved = second.rename(tmp_path / "moved")
    assert labels_of(load(moved), UNSEEN) == list(POSTS)
    table().to_csv(tmp_path / "seen.csv", index=False)
    main(["evaluate", str(tmp_path / "seen.csv"), "-m", str(moved), "--json"])
    assert json.loads(capsys.readouterr().out)["accuracy"] == 1
    assert "learned from 120 posts here" in caplog.text

    shutil.rmtree(moved / "base")
    shutil.copytree(adapt(table(3), name="other")[0], moved / "base")
    with pytest.raises(InputError, match="not the model that"):
        load(moved)


def test_a_trained_run_and_long_posts_can_be_adapted(adapt, crf_run):
    rows = table(10)
    rows.loc[0, "text"] = "how do refunds work " * 80
    folder, _ = adapt(pd.concat([rows, table(40)[60:]]), "-m", crf_run)
    assert labels_of(load(folder), UNSEEN)[:2] == ["negative", "neutral"]


def test_rows_that_teach_nothing_are_counted(adapt):
    rows = pd.DataFrame({"text": ["[deleted]", " ", "fine"], "label": ["neutral", "neutral", ""]})
    _, printed = adapt(pd.concat([table(1), rows]))
    for part in ("on 6 posts", "(line 10) with no label", "1 post with no text", "1 post deleted"):
        assert part in printed


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["negative", "negatve", "positive"], "Only one post has the label 'negatve'"),
        (["spam", "spam", "spam"], "needs two labels"),
        (["", "", ""], "no labelled posts"),
    ],
)
def test_unusable_labels_are_refused_and_nothing_is_written(adapt, tmp_path, labels, message):
    with pytest.raises(SystemExit, match=message):
        adapt(pd.DataFrame({"text": UNSEEN, "label": labels}))
    assert not (tmp_path / "model").exists()


def test_a_folder_is_never_replaced(adapt):
    adapt(table(1))
    with pytest.raises(SystemExit, match="already exists"):
        adapt(table(1))


def test_it_needs_only_the_light_package(tmp_path):
    table(2).to_csv(tmp_path / "rows.csv", index=False)
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "sklearn", "scipy", "pandas", "pyarrow", "jinja2"]))
from tse.cli import main
main(["adapt", "rows.csv", "-o", "model"])
main(["predict", "-m", "model", "I love it"])
"""
    assert "positive" in run([sys.executable, "-c", script], cwd=tmp_path).splitlines()[-1]
