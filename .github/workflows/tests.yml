name: tests

on:
  # A branch is tested by its pull request.
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  run:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}, ${{ matrix.arguments }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"]
        arguments: [--only tests]
        include:
          - { os: ubuntu-latest, python: "3.11", arguments: --only lint }
          - { os: ubuntu-latest, python: "3.11", arguments: --host oldest tests/host tests/release }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        id: python
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Keep the tools and Claude Code between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/dream-pass-tests
          # An environment works only with the very Python that made it.
          key: tools-${{ runner.os }}-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ hashFiles('tests/tools/requirements.txt', 'tests/tools/package-lock.json') }}
      - name: Let the full-disk tests mount a file system
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: python tests/run ${{ matrix.arguments }}
        env:
          PYTHONUTF8: "1"
