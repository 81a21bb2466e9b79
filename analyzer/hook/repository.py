"""What tells one repository from another, as far as its own files show it. A hook has no time to run git."""

import os
from zlib import crc32

MOST_BYTES = 1 << 18  # of a config file


def remote(folder: str, *, follow: bool = True) -> str:
    """The address of `origin`, or else of the first remote. A clone of a local checkout has that checkout's."""
    urls: dict[str, str] = {}
    name = None
    for line in _read(folder, "config", MOST_BYTES).decode("utf-8-sig", "replace").splitlines():
        line = line.strip()
        if line.startswith("["):
            name = line.split('"')[1] if line.lower().startswith('[remote "') else None
        elif name is not None and line.partition("=")[0].strip().lower() == "url":
            urls.setdefault(name, _value(line.partition("=")[2].strip()))
    if not (url := urls.get("origin") or next(iter(urls.values()), "")):
        return ""
    found = address(url, folder)
    is_a_checkout = found.startswith("/") and os.path.isdir(os.path.join(found, ".git"))
    if is_a_checkout and follow:
        return remote(found, follow=False)
    return "" if is_a_checkout else found


def address(url: str, folder: str) -> str:
    """One spelling for all of a repository's URLs: `host/path`, or a local path. Credentials are left out."""
    url = url.removeprefix("file://")
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme:
        host, _, path = rest.rpartition("@")[2].partition("/")
    elif ":" in scheme.partition("/")[0]:  # ssh's short form
        host, _, path = url.rpartition("@")[2].partition(":")
    else:
        return os.path.realpath(os.path.join(folder, os.path.expanduser(url))).removesuffix(".git").rstrip("/")
    host = host.partition(":")[0].lower().removeprefix("www.").removeprefix("ssh.").removeprefix("altssh.")
    path = path.partition("?")[0].partition("#")[0].lower().strip("/").removesuffix(".git")
    # Azure DevOps and Bitbucket Server each spell the path differently over ssh and over https.
    path = path.removeprefix("v3/").removeprefix("scm/").replace("/_git/", "/")
    return f"{host}/{path}"


def birthmark(folder: str) -> str:
    """A checksum of the first entry in the reflog. It tells of this very clone, and goes along when that is moved."""
    first = _read(folder, "logs/HEAD", 1024).partition(b"\n")[0]
    return f"{first[41:57].decode(errors='replace')}{crc32(first):08x}" if first else ""


def _value(text: str) -> str:
    if text.startswith('"'):
        return text.split('"')[1]
    return text.partition(" #")[0].partition(" ;")[0].strip()


def _read(folder: str, name: str, most: int) -> bytes:
    """A bare repository and a submodule are known by their git folder itself."""
    git = os.path.join(folder, ".git")
    try:
        if not os.path.isdir(git) and not os.path.isfile(os.path.join(git := folder, "HEAD")):
            return b""
        with open(os.path.join(git, name), "rb") as file:
            return file.read(most)
    except OSError, ValueError:
        return b""
