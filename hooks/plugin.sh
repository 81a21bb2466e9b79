# The plugin's entry point: `sh plugin.sh EVENT`. It runs entry.py with the plugin's own environment.
# Until that is built it starts the build in the background, and returns at once.

root=$CLAUDE_PLUGIN_ROOT
data=$CLAUDE_PLUGIN_DATA
ready=$data/venv/ready-${root##*/} # each version of the plugin has its own folder

# Codex can load this plugin too, but has its own hooks: `skillmend install --client codex`.
[ "${PLUGIN_ROOT:-}" != "$root" ] || exit 0

# The hooks that `skillmend install` registered do the same work, so the plugin's give way to them.
# Looking takes a process, which is too slow after every tool call. That hook relies on the last look.
gives_way=$data/gives-way
if [ "$1" = PostToolBatch ]; then
    [ ! -e "$gives_way" ] || exit 0
elif grep -qs '|| true # skillmend"' "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json"; then
    mkdir -p "$data" && : >"$gives_way"
    exit 0
elif [ -e "$gives_way" ]; then
    rm -f "$gives_way"
fi

# A marketplace in a local folder keeps its path at an update, so a newer version or dependency counts too.
if [ -e "$ready" ] && [ -x "$data/venv/bin/python" ] &&
    [ ! "$root/analyzer/__init__.py" -nt "$ready" ] && [ ! "$root/pyproject.toml" -nt "$ready" ]; then
    exec "$data/venv/bin/python" -I -S "$root/hooks/entry.py" claude
fi

case $1 in SessionStart | Stop) ;; *) exit 0 ;; esac
mkdir -p "$data"
[ -e "$data/unheard-since" ] || : >"$data/unheard-since"

# Each failure is told once. Nobody may be watching a headless run, so that does not count for a terminal.
case ${CLAUDE_CODE_ENTRYPOINT:-} in sdk*) told=$data/told-headless ;; *) told=$data/told ;; esac
if [ -s "$data/failure" ] && ! cmp -s "$data/failure" "$told" && cp "$data/failure" "$told"; then
    printf '{"systemMessage": "%s"}\n' "$(sed 's/[\\"]/\\&/g' "$told")"
fi

# After a failure, each new session tries again.
if [ "$1" = SessionStart ] || [ ! -e "$data/failure" ]; then
    nohup sh "$root/hooks/build.sh" "$root" "$data" </dev/null >/dev/null 2>&1 &
fi
