from analyzer.config import Config
from analyzer.store.database import Db


def refresh(db: Db, config: Config) -> None:
    pass
