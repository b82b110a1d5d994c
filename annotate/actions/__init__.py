"""The `study` commands, which are also pages and endpoints."""
