import pandas as pd
import pytest

from tests.reports.pages import shown
from tests.reports.trends.posts import COLUMNS


@pytest.fixture
def checked(write, tmp_path):
    """A file that is half negative, and checks by which half of the rest are too."""
    source = write(
        [(f"post {n}", "post", ("negative", "positive")[n % 2]) for n in range(400)], COLUMNS[:3]
    )

    def arguments(size=40, extra=(), **columns):
        rows = [
            (f"'ｐost  {n}", "positive" if n % 4 == 1 else "negative", True) for n in range(size)
        ]
        table = pd.DataFrame([*rows, *extra], columns=["text", "label", "random"]).assign(**columns)
        table.dropna(axis=1).to_csv(tmp_path / "checked.csv", index=False)
        return source, "--checked", tmp_path / "checked.csv"

    return arguments


def test_only_random_checks_correct_a_share(summary, checked, tmp_path):
    by_hand = [(f"post {n}", "positive", False) for n in range(100, 200)]
    found = summary(*checked(extra=[*by_hand, ("not in the file", "positive", True)]))
    assert (found["negative"], found["share"], found["corrected"]) == (200, 0.75, True)
    assert 0.6 < found["low"] < 0.7 < 0.8 < found["high"] < 0.9
    assert "(line 142) whose post" in shown(tmp_path / "report.html")


def test_labels_that_may_have_learned_the_checks_are_not_trusted(summary, checked, tmp_path):
    summary(*checked(predicted_label="positive"))
    assert "rest on the checked posts alone" in shown(tmp_path / "report.html")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 29}, "needs 30 or more"),
        ({"random": None}, "no column called 'random'"),
        ({"random": "maybe"}, "line 2: 'random' is 'maybe'"),
        ({"label": "negatve"}, "has the label 'negatve'"),
    ],
)
def test_checks_that_cannot_correct_are_refused(report, checked, options, message):
    with pytest.raises(SystemExit, match=message):
        report("trends", *checked(**options))


def test_a_check_with_no_row_leaves_a_copy_to_the_check_that_names_it(report, write, tmp_path):
    source = write([("late again", "late", "negative")] * 40, COLUMNS[:3])
    rows = [""] * 20 + list(range(2, 22))
    checks = pd.DataFrame({"row": rows, "text": "late again", "label": "negative", "random": True})
    checks.to_csv(tmp_path / "checked.csv", index=False)
    page = shown(report("trends", source, "--checked", tmp_path / "checked.csv"))
    assert "corrected by 40 posts" in page
