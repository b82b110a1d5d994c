"""A whole installation in one zip file, which any later release restores into SQLite or PostgreSQL."""
