import json

import pandas as pd
import pytest

from tests.reports.trends.posts import COLUMNS, tweets


@pytest.fixture
def write(tmp_path):
    def write(rows, columns=COLUMNS):
        pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "tweets.csv", index=False)
        return tmp_path / "tweets.csv"

    return write


@pytest.fixture
def summary(report, capsys):
    def run(*arguments):
        capsys.readouterr()
        report("trends", *arguments, "--json")
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def brands():
    """Tiny is always negative, and so was Acme on the 15th, but both in very few tweets."""
    return [
        *tweets("Acme", "13/03/2020", 20, 20),
        *tweets("Acme", "Sat Mar 14 20:19:24 +0000 2020", 30, 2),
        *tweets(" ACME", "14 March 2020", 8, 0),
        *tweets("Acme", "2020-03-15", 2, 0),
        *tweets("Bolt", "2020-03-14", 10, 30),
        *tweets("Tiny", "2020-03-14", 2, 0),
    ]


@pytest.fixture
def outage():
    """Three calm days for two brands, and an hour in which Bolt's app is down."""
    hours = pd.date_range("2024-03-04", periods=72, freq="h", tz="-05:00").map(str)
    calm = [
        row for hour in hours for brand in ("Acme", "Bolt") for row in tweets(brand, hour, 1, 2)
    ]
    return calm + [("the app is down", "down", "negative", "Bolt", "2024-03-05T14:30-05:00")] * 40
