"""The pages that annotators see. A personal link is the only credential."""
