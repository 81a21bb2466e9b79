# Finding a Python that can run skillmend. install.sh, the plugin's build and the test script all read this file.

NEEDED_PYTHON="Python 3.14 or later with venv"
GET_PYTHON="Get one with 'uv python install 3.14' or 'brew install python@3.14'"

suitable() {
    "$1" -I -c 'import sys, ensurepip, sqlite3, venv; sys.exit(sys.version_info < (3, 14))' >/dev/null 2>&1
}

# Whether an environment holds an install that can be upgraded in place.
reusable() {
    suitable "$1/bin/python" && "$1/bin/python" -I -c 'import pip, analyzer' >/dev/null 2>&1
}

# Sets $PYTHON. Every 3.14 comes first: for a later one, orjson has no wheel and needs Rust to build.
find_python() {
    for name in python3.14 python3; do
        for python in "$name" /opt/homebrew/bin/"$name" /usr/local/bin/"$name" "$HOME"/.local/bin/"$name" \
            "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.*/bin/"$name" "$HOME"/.local/share/uv/python/*/bin/"$name"; do
            if suitable "$python"; then
                PYTHON=$python
                return 0
            fi
        done
    done
    return 1
}
