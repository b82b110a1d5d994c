"""Telling a text's emotion: classifiers, lexicons, and automatic labels for corpora that have none."""
