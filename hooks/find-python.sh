# Finding a Python that can run skillmend. install.sh and the plugin's build both read this file.

GET_PYTHON="Get one with 'brew install python', 'apt install python3-venv' or 'uv python install'"

suitable() {
    "$1" -I -c 'import sys, ensurepip, sqlite3, venv; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
}

# Sets $PYTHON. Named versions come first: the newest Python may have no prebuilt dependencies yet.
find_python() {
    for python in python3.14 python3.13 python3.12 python3.11 python3 python \
        /opt/homebrew/bin/python3 /usr/local/bin/python3 \
        "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.*/bin/python3 "$HOME"/.local/share/uv/python/*/bin/python3; do
        if suitable "$python"; then
            PYTHON=$python
            return 0
        fi
    done
    return 1
}
