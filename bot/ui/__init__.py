"""Render game values as text, charts and buttons. No module here imports Discord or reads the database."""
