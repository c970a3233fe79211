import pytest


def test_an_unlabelled_row_is_not_counted_as_an_error(tse, write):
    gold = write("gold.csv", "id,sentiment\na,positive\nb,\nc,\n")
    answers = write("answers.csv", "id,label\na,positive\nb,neutral\nc,\n")
    with pytest.raises(SystemExit, match=r"gold.csv has no label for 1 ID \('b'\)"):
        tse("score", gold, answers)
