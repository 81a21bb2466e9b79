from analyzer.config import Config
from analyzer.model import Lesson
from analyzer.store.database import Db


def plan(db: Db, lessons: list[Lesson], config: Config, propose_only: str = "") -> None:
    pass
