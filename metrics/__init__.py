"""Automatic scores, agreement and tests, and the emotion classifier and lexicon."""
