# Sourced by install.sh and test.sh, from the top of the checkout.

fail() {
    echo "$1" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "There is no sudo. Run this as root, then try again: $*"
    fi
}

# Asks for root only if one of them is missing.
install_debian_packages() {
    local package missing=()
    for package in "$@"; do
        dpkg-query --show --showformat='${Status}\n' "$package" 2>/dev/null | grep 'ok installed' >/dev/null ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing system packages: ${missing[*]}"
    # One dead source in the list need not stop us.
    as_root apt-get update --quiet || true
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
}

# On macOS and Windows, PortAudio comes inside the sounddevice wheel.
install_portaudio() {
    if command -v apt-get >/dev/null; then
        install_debian_packages libportaudio2 libasound2-plugins
    elif command -v dnf >/dev/null; then
        rpm --query --quiet portaudio || as_root dnf install --assumeyes portaudio
    elif command -v pacman >/dev/null; then
        pacman --query portaudio >/dev/null 2>&1 || as_root pacman --sync --noconfirm portaudio
    elif [ "$(uname)" = Linux ]; then
        echo "Live sound needs PortAudio: install it with your system's package manager." >&2
    fi
}

# Vosk's ARM wheel links to it and does not bring it.
install_libatomic_on_arm() {
    [ "$(uname -m)" = aarch64 ] || return 0
    if command -v apt-get >/dev/null; then
        install_debian_packages libatomic1
    elif command -v dnf >/dev/null; then
        rpm --query --quiet libatomic || as_root dnf install --assumeyes libatomic
    fi
}

find_python() {
    local python
    for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    fail "Dragoman needs Python 3.11 or newer: install it, or name it in PYTHON."
}

make_venv() {
    # Asking pip, and not for the folder, also mends one that was interrupted or whose Python has gone.
    .venv/bin/python -m pip --version >/dev/null 2>&1 && return
    local python
    if command -v apt-get >/dev/null && ! command -v "${PYTHON:-python3}" >/dev/null; then
        install_debian_packages python3
    fi
    python=$(find_python)
    if command -v apt-get >/dev/null && ! "$python" -c 'import ensurepip' 2>/dev/null; then
        install_debian_packages "$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
    fi
    "$python" -m venv --clear .venv
}
