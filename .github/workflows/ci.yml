name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # The peers are Debian's packages, and Slurm's daemons need root.
    container:
      image: rust:1.95-bookworm
      options: --init --shm-size 1g
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup component add clippy rustfmt
      - run: .ci/run
        env:
          # The public test data is not in the repository, so the tests that need it may say that they skipped.
          ASSAY_SHARED: none

  archive:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: scripts/archive
      - name: Run the main job from it
        run: |
          cd target/archive/assay-*/
          bin/assay run configs/atomic.toml --games 500 --out "$RUNNER_TEMP/run"
      - uses: actions/upload-artifact@v6
        with:
          name: assay-${{ runner.os }}
          path: |
            target/archive/*.tar.gz
            target/archive/*.zip
          if-no-files-found: error
