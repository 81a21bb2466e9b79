#!/bin/sh
# Installs or upgrades skillmend from this checkout, for this user. It asks nothing and keeps the data.
# Set PYTHON to choose the interpreter.
set -eu

fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit 1
}

case ${1:-} in
"") ;;
-h | --help)
    echo "Usage: ./install.sh    Installs or upgrades skillmend for this user. Set PYTHON to choose the interpreter."
    exit
    ;;
*) fail "takes no arguments. Run ./install.sh --help." ;;
esac

checkout=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
environment=${XDG_DATA_HOME:-$HOME/.local/share}/skillmend/venv
link=$HOME/.local/bin/skillmend
unset PYTHONPATH PYTHONHOME

[ -f "$checkout/hooks/entry.py" ] || fail "must be run from a whole checkout of skillmend."
. "$checkout/hooks/find-python.sh"
if [ -e "$link" ] && [ "$(readlink "$link")" != "$environment/bin/skillmend" ]; then
    fail "$link was put there by another tool. Upgrade with that tool, or remove the file and run this again."
fi

if [ -n "${PYTHON:-}" ]; then
    suitable "$PYTHON" || fail "PYTHON=$PYTHON is not a $NEEDED_PYTHON. Unset it, or name another."
elif ! reusable "$environment"; then
    find_python || fail "found no $NEEDED_PYTHON. $GET_PYTHON, then run this again."
fi
if [ -n "${PYTHON:-}" ]; then
    "$PYTHON" -I -m venv --clear "$environment"
fi
: >"$environment/made-by-install-sh"

printf 'Installing skillmend in %s\n' "$environment"
# pip always installs a folder anew, and leaves the old version in place if it cannot.
PIP_USER=0 "$environment/bin/python" -I -m pip install -qq --no-input --disable-pip-version-check "$checkout" ||
    fail "pip could not install it. If its message above is about a build, set PYTHON to a Python 3.14."
mkdir -p "$HOME/.local/bin"
ln -sf "$environment/bin/skillmend" "$link"

"$link" install --learn </dev/null

case :$PATH: in
*:"$HOME/.local/bin":*) ;;
*) printf '\nAdd this line to your shell profile, so that skillmend is found:\n  %s\n' "export PATH=\"\$HOME/.local/bin:\$PATH\"" ;;
esac
