"""One report structure, and a renderer for each format. Nothing here needs Django."""
