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

exec .venv/bin/python -m pytest "$@"
