"""The model-labelled posts that come with tse."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("sample.csv")
