#!/usr/bin/env bash
# Installs Dragoman into .venv, fetches the English-Persian pack and plays the demo.
# Options go to `dragoman setup`, as in: ./install.sh --baseline
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"
source scripts/environment.sh

install_portaudio
install_libatomic_on_arm
make_venv
echo "Installing Python packages"
.venv/bin/python -m pip install --quiet --editable .

dragoman=$PWD/.venv/bin/dragoman
# A path after --from means what it meant where it was typed.
cd "$caller"
"$dragoman" setup en-fa "$@"
"$dragoman" demo
printf '\nTo hold a conversation: %q talk en-fa\n' "$dragoman"
