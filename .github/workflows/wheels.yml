name: Wheels

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # [tool.cibuildwheel] in pyproject.toml lists the Python versions, the free-threaded ones among
  # them, and smoke-tests each wheel.
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "cibuildwheel>=4.4,<5"
      - run: python -m cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install build
      - run: python -m build --sdist
      - name: Pass the tests from the sdist alone
        run: |
          tar -xf dist/*.tar.gz -C "$RUNNER_TEMP"
          cd "$RUNNER_TEMP"/fewhue-*/
          python -m pip install ".[test]"
          python -m pytest
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz
