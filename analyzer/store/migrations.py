"""The schema. Append a step for each change; never edit one that was released."""

import sqlite3

STEPS = [
    """
    CREATE TABLE transcripts (
        id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, session TEXT NOT NULL, agent TEXT NOT NULL,
        project TEXT NOT NULL, root TEXT NOT NULL, started TEXT NOT NULL, ended TEXT NOT NULL,
        data BLOB NOT NULL, bookmark BLOB NOT NULL
    );
    CREATE INDEX transcripts_session ON transcripts (session);
    CREATE INDEX transcripts_project ON transcripts (project, agent, started, root);
    CREATE TABLE findings (
        transcript INTEGER NOT NULL, call TEXT NOT NULL, lesson TEXT NOT NULL, session TEXT NOT NULL,
        project TEXT NOT NULL, source TEXT NOT NULL, at TEXT NOT NULL, avoid TEXT NOT NULL, data BLOB NOT NULL,
        UNIQUE (transcript, call, lesson)
    );
    CREATE INDEX findings_lesson ON findings (lesson);
    CREATE INDEX findings_session ON findings (session);
    CREATE INDEX findings_source ON findings (source, project, avoid);
    CREATE TABLE uses (
        mark INTEGER NOT NULL, transcript INTEGER NOT NULL, first TEXT NOT NULL, last TEXT NOT NULL,
        PRIMARY KEY (mark, transcript)
    ) WITHOUT ROWID;
    CREATE TABLE deliveries (
        lesson TEXT NOT NULL, session TEXT NOT NULL, at TEXT NOT NULL, PRIMARY KEY (lesson, session)
    ) WITHOUT ROWID;
    CREATE TABLE lessons (
        id TEXT PRIMARY KEY, project TEXT NOT NULL, status TEXT NOT NULL, category TEXT NOT NULL,
        source TEXT NOT NULL, points INTEGER NOT NULL, sessions INTEGER NOT NULL, last_seen TEXT NOT NULL,
        advice TEXT NOT NULL, data BLOB NOT NULL
    );
    CREATE INDEX lessons_project ON lessons (project, status);
    CREATE INDEX lessons_status ON lessons (status);
    CREATE TABLE decisions (
        lesson TEXT NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (lesson, kind)
    ) WITHOUT ROWID;
    CREATE TABLE changes (
        id TEXT PRIMARY KEY, lesson TEXT NOT NULL, path TEXT NOT NULL, status TEXT NOT NULL,
        session TEXT NOT NULL, data BLOB NOT NULL
    );
    CREATE INDEX changes_lesson ON changes (lesson);
    CREATE INDEX changes_session ON changes (session);
    CREATE TABLE views (path TEXT PRIMARY KEY, owner TEXT NOT NULL, digest TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX views_owner ON views (owner);
    CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE stale (kind TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
    """,
    # The records changed too. `analyzer.upgrade` converts them in the same transaction.
    """
    CREATE TABLE former_ids (id TEXT PRIMARY KEY, lesson TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE clones (
        folder TEXT PRIMARY KEY, project TEXT NOT NULL, remote TEXT NOT NULL, first_commit TEXT NOT NULL,
        birthmark TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE turned_away (project TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (project, digest)) WITHOUT ROWID;
    CREATE TABLE watches (mark INTEGER NOT NULL, until TEXT, lesson TEXT NOT NULL);
    CREATE INDEX watches_mark ON watches (mark, until);
    CREATE INDEX watches_lesson ON watches (lesson);
    CREATE TABLE watched_documents (
        project TEXT NOT NULL, path BLOB NOT NULL, lesson TEXT NOT NULL, stamp TEXT NOT NULL,
        PRIMARY KEY (project, path, lesson)
    ) WITHOUT ROWID;
    CREATE INDEX watched_documents_path ON watched_documents (path);
    CREATE INDEX watched_documents_lesson ON watched_documents (lesson);
    CREATE TABLE compiled (lesson TEXT PRIMARY KEY, data BLOB NOT NULL);
    CREATE TABLE pruned (session TEXT PRIMARY KEY, until TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX transcripts_root ON transcripts (project, agent, root, started);
    CREATE INDEX decisions_kind ON decisions (kind, value);
    CREATE INDEX changes_path ON changes (path);
    CREATE INDEX lessons_regressions ON lessons (id) WHERE category = 'regression';
    """,
    """
    CREATE TABLE packed_sessions (data BLOB NOT NULL);
    CREATE TABLE packed_projects (
        project TEXT PRIMARY KEY, sessions INTEGER NOT NULL, ended TEXT NOT NULL, starts BLOB NOT NULL
    );
    CREATE INDEX packed_projects_ended ON packed_projects (ended);
    CREATE TABLE packed_findings (
        lesson TEXT NOT NULL, project TEXT NOT NULL, avoid TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (lesson, avoid)
    );
    CREATE INDEX packed_findings_form ON packed_findings (project, avoid);
    CREATE TABLE packed_uses (signature INTEGER NOT NULL, last TEXT NOT NULL, data BLOB NOT NULL);
    CREATE INDEX packed_uses_signature ON packed_uses (signature);
    CREATE TABLE packed_deliveries (lesson TEXT NOT NULL, project TEXT NOT NULL, data BLOB NOT NULL);
    CREATE INDEX packed_deliveries_lesson ON packed_deliveries (lesson);
    CREATE TABLE returned (alias TEXT PRIMARY KEY, name TEXT NOT NULL) WITHOUT ROWID;
    DELETE FROM watches WHERE until IS NULL;
    ALTER TABLE uses RENAME COLUMN mark TO signature;
    ALTER TABLE watches RENAME COLUMN mark TO signature;
    """,
]


def extend(db: sqlite3.Connection, since: int) -> None:
    """Take the steps after a version, inside the caller's transaction."""
    for step in STEPS[since:]:
        for statement in step.split(";"):
            db.execute(statement)
    db.execute(f"PRAGMA user_version = {len(STEPS)}")
