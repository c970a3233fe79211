name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run
        env:
          # The CPU build of torch is a fraction of the size.
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

  versions:
    strategy:
      fail-fast: false
      matrix:
        versions: [lowest, highest]
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/quick ${{ matrix.versions }}

  prediction:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install "./packaging/tse-predict[parquet,reports]" hypothesis pytest
      - run: tse predict "I love it 😍" | grep positive
      - run: tse predict -i tse/datasets/sample.csv -o answers.csv
      - run: tse predict -i answers.csv -o answers.xlsx
      - run: tse predict -i answers.xlsx -o answers.parquet
      - run: tse report trends tse/datasets/sample.csv -o trends.html
      - run: pytest tests/text tests/inference/test_bundled.py
