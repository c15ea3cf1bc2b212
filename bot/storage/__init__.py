"""The schema, its migrations and every query. The same code runs on SQLite and PostgreSQL."""
