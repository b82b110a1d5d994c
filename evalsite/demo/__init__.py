"""`evalsite demo`: a chain of ordinary jobs on real dialogues."""
