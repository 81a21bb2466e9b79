"""Messages for the user. Each is a file, which a hook moves aside as it shows it: so each is shown once."""

import os

from . import places


def post(key: str, text: str) -> None:
    """Queue a message, unless one with this key, a file name, was ever queued."""
    folder = places.data_folder(places.NOTICES)
    if not os.path.exists(os.path.join(folder, places.TOLD, key)):
        draft = os.path.join(folder, f".{key}")
        with open(draft, "w", encoding="utf-8", errors="replace") as file:
            file.write(text)
        os.replace(draft, os.path.join(folder, key))


def take(most: int = 5) -> list[str]:
    """The messages to show now."""
    folder, texts = os.path.join(places.home(), places.NOTICES), []
    try:
        for key in sorted(key for key in os.listdir(folder) if key != places.TOLD and key[0] != ".")[:most]:
            told = os.path.join(places.data_folder(places.NOTICES, places.TOLD), key)
            os.rename(os.path.join(folder, key), told)
            with open(told, encoding="utf-8") as file:
                texts.append(file.read())
    except OSError:  # none yet, or another hook took it
        pass
    return texts
