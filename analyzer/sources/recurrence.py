"""Telling that a free-text finding was seen before."""

from analyzer.model import Finding
from analyzer.store.database import Db


def match(db: Db, finding: Finding) -> Finding:
    return finding
