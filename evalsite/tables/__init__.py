"""The one reader and the one writer of tables. Nothing here needs Django."""
