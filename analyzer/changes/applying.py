from analyzer.store.database import Db


def carry_out(db: Db) -> None:
    pass
