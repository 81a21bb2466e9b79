# Builds the plugin's Python environment: `sh build.sh PLUGIN_ROOT PLUGIN_DATA`. plugin.sh starts it.
# Then it learns from the sessions whose hooks could not run meanwhile.

root=$1
data=$2
environment=$data/venv
lock=$data/building
cd / || exit
unset PYTHONPATH PYTHONHOME ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN

fail() {
    printf 'skillmend is not running: %s\n' "$1" >"$data/failure.new"
    mv "$data/failure.new" "$data/failure"
    exit 1
}

# The lock is a link to its holder's process id. One that a killed build left is taken over.
if ! ln -s $$ "$lock"; then
    kill -0 "$(readlink "$lock")" && [ -z "$(find "$lock" -mmin +60)" ] && exit
    rm -f "$lock"
    ln -s $$ "$lock" || exit
fi
trap 'rm -f "$lock"' EXIT
exec >"$data/build.log" 2>&1

. "$root/hooks/find-python.sh"
if [ -n "${PYTHON:-}" ]; then
    suitable "$PYTHON" || fail "\$PYTHON is not a $NEEDED_PYTHON. Unset it, then start a new session."
fi
# An update keeps the environment if it can, since other clients' hooks may run it.
if ! reusable "$environment"; then
    [ -n "${PYTHON:-}" ] || find_python ||
        fail "it needs $NEEDED_PYTHON. $GET_PYTHON, then start a new session."
    "$PYTHON" -I -m venv --clear "$environment" ||
        fail "its environment could not be made. See $data/build.log, mend that, then start a new session."
fi
PIP_USER=0 "$environment/bin/python" -I -m pip install -q --no-input --disable-pip-version-check "$root" ||
    fail "pip could not install it. See $data/build.log, check your network, then start a new session."

: >"$environment/ready-${root##*/}"
rm -f "$data/failure" "$data/told" "$data/told-headless"

find "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/projects/" -mindepth 2 -maxdepth 2 -name '*.jsonl' \
    -newer "$data/unheard-since" -exec "$environment/bin/skillmend" replay {} \; >/dev/null
rm -f "$data/unheard-since"
