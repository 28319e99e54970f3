"""Where related tables are kept: SQLite, PostgreSQL, and folders of table files."""
