"""Published corpora whose files are not plain tables. Each module turns one layout into a table.

A module has `recognises(path) -> bool` and `read(path, encoding) -> (table, notes)`.
"""

CORPORA = ("evalsite.datasets.corpora.dailydialog", "evalsite.datasets.corpora.chitchat")
