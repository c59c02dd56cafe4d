# Tests on three systems, and builds what a release consists of. It publishes nothing.
name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - run: .ci/run

  platform:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - name: Get the GNU tools that the transcripts use
        if: runner.os == 'macOS'
        run: |
          brew install bash coreutils
          echo "$(brew --prefix coreutils)/libexec/gnubin" >> "$GITHUB_PATH"
      - run: cargo test --locked --all-features
      - run: cargo build --locked --release
      - uses: PyO3/maturin-action@v1
        with: { args: --locked --release --out dist, manylinux: auto }
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl --requirement python/requirements.txt
          python -m pytest --quiet
      - uses: actions/upload-artifact@v4
        with:
          name: rondel-${{ matrix.os }}
          path: |
            dist/*.whl
            target/release/rondel
            target/release/rondel.exe

  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with: { command: sdist, args: --out dist }
      - uses: actions/upload-artifact@v4
        with: { name: rondel-source, path: dist }
