"""Pull requests and issues, through `gh`. Replies are checked before they are believed."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import AliasPath, BaseModel, Field, TypeAdapter, ValidationError

from analyzer.people.programs import Failed, run

_THREADS = """query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $endCursor) {
      nodes { id isResolved path comments(first: 100) { nodes { body } } }
      pageInfo { hasNextPage endCursor } } } } }"""


class PullRequest(BaseModel):
    number: int
    url: Annotated[str, Field(pattern=r"^https://[\w.:-]+/[\w.-]+/[\w.-]+/pull/\d+$")]


class Comment(BaseModel):
    body: str


class Thread(BaseModel):
    id: str
    resolved: bool = Field(validation_alias="isResolved")
    path: str
    comments: list[Comment] = Field([], validation_alias=AliasPath("comments", "nodes"))

    @property
    def bodies(self) -> list[str]:
        return [comment.body for comment in self.comments]


_PAGE = ("data", "repository", "pullRequest", "reviewThreads")


class _Page(BaseModel):
    threads: list[Thread] = Field(validation_alias=AliasPath(*_PAGE, "nodes"))
    more: bool = Field(validation_alias=AliasPath(*_PAGE, "pageInfo", "hasNextPage"))
    cursor: str | None = Field(validation_alias=AliasPath(*_PAGE, "pageInfo", "endCursor"))


class Issue(BaseModel):
    url: Annotated[str, Field(pattern=r"^https://[!-~]+$")]
    body: str
    comments: list[Comment] = []


def pull_request() -> PullRequest:
    """The current branch's."""
    return _ask(PullRequest, "pr", "view", "--json", "number,url")


def review_threads(pull: PullRequest) -> Iterator[Thread]:
    host, owner, name = pull.url.split("/")[2:5]
    query = ["api", "graphql", "--hostname", host, "-f", f"query={_THREADS}", "-f", f"owner={owner}"]
    query += ["-f", f"name={name}", "-F", f"number={pull.number}"]
    cursors: list[str | None] = []
    while True:
        page = _ask(_Page, *query, *(["-f", f"endCursor={cursors[-1]}"] if cursors else []))
        yield from page.threads
        if not page.more:
            return
        if page.cursor in cursors:
            raise Failed("`gh api` gave the same page twice")
        cursors.append(page.cursor)


def issue_holding(repository: str, text: str) -> str:
    """The address of an issue, open or closed, whose body or comments hold this text; empty if there is none."""
    listing = ["issue", "list", "--repo", repository, "--state", "all", "--json", "url,body,comments"]
    for which in (["--search", text], []):  # the latest too, since a new issue takes a while to be searchable
        for issue in _ask(list[Issue], *listing, *which):
            if text in issue.body or any(text in comment.body for comment in issue.comments):
                return issue.url
    return ""


def create_issue(repository: str, title: str, body: str) -> str:
    """The address that `gh` printed for it."""
    printed = run("gh", "issue", "create", "--repo", repository, "--title", title, "--body-file", "-", stdin=body)
    return printed.strip().rpartition("\n")[2]


def issue(url: str) -> Issue:
    return _ask(Issue, "issue", "view", url, "--json", "url,body")


def _ask[T](shape: type[T], *arguments: str) -> T:
    try:
        return TypeAdapter(shape).validate_json(run("gh", *arguments))
    except ValidationError:
        raise Failed(f"`gh {' '.join(arguments[:2])}` gave an answer of an unknown shape") from None
