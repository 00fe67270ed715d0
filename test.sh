#!/usr/bin/env bash
# Installs what the tests need, and runs them. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/environment.sh

command -v apt-get >/dev/null || fail "The test rigs need Debian or Ubuntu; tests/debian-packages.txt lists their parts."
mapfile -t packages <tests/debian-packages.txt
install_debian_packages "${packages[@]}"
make_venv
echo "Installing Python packages"
# The tests compare our models with PyTorch's. The pin lets a CPU build, where pip has one, win over a newer CUDA build.
.venv/bin/python -m pip install --quiet torch==2.13.0 --editable '.[dev]'

(($# == 0)) || exec .venv/bin/python -m pytest "$@"

# A busy processor breaks real-time sound, so those tests run alone. The rest then run in two halves, side by side.
live=(tests/conversation tests/doctor tests/hw tests/test_offline.py tests/user_phrases)
half=(tests/packs tests/test_distribution.py tests/test_languages.py tests/workshop)
status=0
.venv/bin/python -m pytest "${live[@]}" || status=1
output=$(mktemp)
trap 'jobs -p | xargs -r kill; rm -f "$output"' EXIT
.venv/bin/python -m pytest "${half[@]}" >"$output" 2>&1 &
.venv/bin/python -m pytest "${live[@]/#/--ignore=}" "${half[@]/#/--ignore=}" || status=1
wait $! || status=1
cat "$output"
exit $status
