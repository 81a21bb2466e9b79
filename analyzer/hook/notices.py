"""Messages for the user. Each is a file, which a hook moves aside as it shows it: so each is shown once."""

import os

from . import places

MOST_OF_A_KIND = 3  # from one run of the analyzer; more are summed up in one


def post(key: str, text: str) -> None:
    """Queue a message, unless one with this key, a file name, was ever queued."""
    folder = places.data_folder(places.NOTICES)
    if not os.path.exists(os.path.join(folder, places.TOLD, key)):
        draft = os.path.join(folder, f".{key}")
        with open(draft, "w", encoding="utf-8", errors="replace") as file:
            file.write(text)
        os.replace(draft, os.path.join(folder, key))


def withdraw(signs: list[str]) -> None:
    """Delete each message, shown or not, whose key or text holds one of these ids or paths."""
    for folder, _, keys in os.walk(os.path.join(places.home(), places.NOTICES)):
        for key in keys:
            try:
                with open(path := os.path.join(folder, key), encoding="utf-8", errors="replace") as file:
                    text = f"{key} {file.read()}"
                if any(sign in text for sign in signs):
                    os.unlink(path)
            except FileNotFoundError:  # a hook has just moved it among the shown ones, which come later in the walk
                continue


def take(most: int = 5, *, headless: bool = False) -> list[str]:
    """The messages to show now. Nobody may be watching a headless run, so what it shows stays queued for a terminal."""
    folder = os.path.join(places.home(), places.NOTICES)
    texts: list[str] = []
    try:
        for key in sorted(key for key in os.listdir(folder) if key != places.TOLD and key[0] != "."):
            queued, told = os.path.join(folder, key), os.path.join(places.data_folder(places.NOTICES, places.TOLD), key)
            if headless and os.path.exists(f"{told}.headless"):
                continue
            with open(queued, encoding="utf-8", errors="replace") as file:
                if headless:
                    os.close(os.open(f"{told}.headless", os.O_CREAT | os.O_EXCL, 0o600))
                else:
                    os.rename(queued, told)
                texts.append(file.read())
            if len(texts) == most:
                break
    except OSError:  # none yet, or another hook took it
        pass
    return texts
