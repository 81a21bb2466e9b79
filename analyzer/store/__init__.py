"""SQLite is the record. Each module holds the queries of one table."""
