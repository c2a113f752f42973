name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # Debian, because Ubuntu has Chromium only as a snap.
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  fast-tier:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install --constraint constraints.txt --editable ".[dev]"
      # Tests that need a system program are all slow ones, so none is installed here.
      - run: python -m pytest --numprocesses auto -m "not slow"
