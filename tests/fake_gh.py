"""A stand-in for `gh`, run as a program. It keeps its GitHub in the JSON file that $FAKE_GH names."""

import argparse
import json
import os
import re
import sys
from pathlib import Path

# Only what the real one has: test_retro.py checks both tables against it.
FLAGS = {
    "pr view": ["--json"],
    "issue list": ["--repo", "--state", "--search", "--json"],
    "issue create": ["--repo", "--title", "--body-file"],
    "issue view": ["--json"],
    "api": ["--hostname", "-f", "-F"],
}
FIELDS = {"pr view": ["number", "url"], "issue list": ["url", "body", "comments"], "issue view": ["url", "body"]}


def answer(github, command, options):
    issues = github.setdefault("issues", [])
    if command == "pr view":
        return github.get("pull") or sys.exit('no pull requests found for branch "feature"')
    if command == "api":
        return threads(github, dict(field.split("=", 1) for field in options.f + options.F))
    if command == "issue view":
        found = next(issue for issue in issues if issue["url"] == options.operand)
        return found | github.get("tampered", {})
    if command == "issue create":
        url = f"https://{github.get('moved_to', options.repo[0])}/issues/{len(issues) + 1}"
        body = sys.stdin.read() if options.body_file == ["-"] else Path(*options.body_file).read_text()
        issues.append({"url": url, "title": options.title[0], "body": body, "comments": [], "unindexed": True})
        return sys.exit("HTTP 502: Bad Gateway") if github.get("loses_replies") else url
    listed = [issue for issue in issues if options.state == ["all"] or not issue.get("closed")]
    if options.search:
        return [issue for issue in listed if options.search[0] in json.dumps(issue) and not issue.get("unindexed")]
    return listed[::-1][:30]


def threads(github, fields):
    assert set(re.findall(r"\$(\w+):", fields["query"])) >= set(fields) - {"query"}
    size, start = int(re.search(r"reviewThreads\(first: (\d+)", fields["query"])[1]), int(fields.get("endCursor", 0))
    if size > 100 or (start and github.get("rate_limited")):
        sys.exit("gh: API rate limit exceeded")
    more = start + size < len(github["threads"])
    page = {"nodes": github["threads"][start : start + size]}
    page["pageInfo"] = {"hasNextPage": more, "endCursor": str(start + size) if page["nodes"] else None}
    return {"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}


def main(arguments):
    path = Path(os.environ["FAKE_GH"])
    github = json.loads(path.read_text())
    if github.get("signed_out"):
        print("To get started with GitHub CLI, please run:  gh auth login", file=sys.stderr)
        sys.exit(4)
    command = "api" if arguments[0] == "api" else " ".join(arguments[:2])
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("operand", nargs="?")
    for flag in FLAGS[command]:
        parser.add_argument(flag, action="append", default=[])
    options = parser.parse_args(arguments[len(command.split()) :])
    try:
        reply = answer(github, command, options)
    finally:
        path.write_text(json.dumps(github))
    if command in FIELDS:
        fields = options.json[0].split(",")
        assert set(fields) <= set(FIELDS[command]), "Unknown JSON field"
        chosen = [{field: item[field] for field in fields} for item in (reply if type(reply) is list else [reply])]
        reply = chosen if type(reply) is list else chosen[0]
    print(reply if type(reply) is str else json.dumps(reply))


if __name__ == "__main__":
    main(sys.argv[1:])
