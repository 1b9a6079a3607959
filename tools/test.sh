#!/usr/bin/env bash
# Install what the tests need and run them. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
tools/setup.sh test

PATH=$PWD/.venv/bin:$PATH
exec pytest --numprocesses auto --maxprocesses 4 --dist loadfile -ra "$@"
