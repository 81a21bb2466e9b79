from analyzer.store.database import Db


def refresh(db: Db) -> None:
    pass
