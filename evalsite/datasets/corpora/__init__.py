"""Published corpora whose files are not plain tables. Each module turns one layout into a table.

A module has `recognises(path, opening) -> bool`, where `opening` is the file's first few thousand characters,
and `read(path, reading) -> (table, notes)`. MELD, CPED and NLPCC's CSV are plain tables and need none.
"""

_MODULES = ("dailydialog", "chitchat", "goemotions", "nlpcc", "weibo_pairs", "turn_lists", "lccc", "lexicons")
CORPORA = tuple(f"{__name__}.{module}" for module in _MODULES)
