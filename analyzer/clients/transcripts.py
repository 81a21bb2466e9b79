"""Finding transcripts, and the client that wrote each."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from analyzer.clients import lines
from analyzer.clients.client import Client
from analyzer.clients.table import CLIENTS, DEFAULT
from analyzer.errors import UserError


def client_of(path: Path, file: BinaryIO) -> Client:
    return _recognise(path, file) or DEFAULT


def with_subagents(transcript: Path) -> list[Path]:
    """A session's transcript and its subagents'."""
    client = _named_for(transcript) or DEFAULT
    return client.with_subagents(transcript)


def usual_places() -> str:
    return ", ".join(str(client.folder()) for client in CLIENTS.values())


def expand(paths: Sequence[Path]) -> list[Path]:
    """The transcripts that a person means by these files and folders; by none, all of their own."""
    if not paths:
        folders = [folder.resolve() for client in CLIENTS.values() for folder in client.transcript_folders()]
        return list(dict.fromkeys(path for folder in folders for path in _below(folder)))
    found = []
    for path in paths:
        if path.is_dir():
            found += (inside := _below(path.resolve()))
            if not inside:
                raise UserError(f"{path} holds no transcripts (*.jsonl). They are kept under {usual_places()}.")
        elif not path.is_file():
            raise UserError(f"{path} is no file or folder. Transcripts are kept under {usual_places()}.")
        elif _is_transcript(path.resolve()):
            found += with_subagents(path.resolve())
        else:
            raise UserError(
                f"{path} is not a Claude Code, Codex or Gemini CLI transcript. They are kept under {usual_places()}."
            )
    return list(dict.fromkeys(found))


def _below(folder: Path) -> list[Path]:
    names = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
    paths = (Path(name) for name in sorted(names) if ".json" in name[-12:].lower())
    return [path for path in paths if (path.suffix.lower() == ".jsonl" or _named_for(path)) and path.is_file()]


def _is_transcript(path: Path) -> bool:
    """An empty file is a session that has just begun."""
    with path.open("rb") as file:
        return bool(_recognise(path, file)) or file.tell() == 0


def _recognise(path: Path, file: BinaryIO) -> Client | None:
    for record in lines.first_records(file):
        for client in CLIENTS.values():
            if client.is_ours(record):
                return client
    return _named_for(path)


def _named_for(path: Path) -> Client | None:
    return next((client for client in CLIENTS.values() if client.is_named_like_ours(path)), None)
