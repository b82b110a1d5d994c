"""The test set of PandaLM (Wang et al. 2023): a record for each pair, with a column for each annotator."""

from evalsite.tables.table import Table

_PREFERRED = {"1": "a", "2": "b", "0": "tie"}


def recognises(table: Table) -> bool:
    return all(header in table for header in ("cmp_key", "instruction", "annotator1"))


def convert(table: Table) -> tuple[Table, list[str]]:
    pairs = [key.partition("_") for key in table["cmp_key"]]
    columns = {
        "post": list(map("\n".join, zip(table["instruction"], table.get("input"), strict=True))),
        "system_a": [pair[0] for pair in pairs],
        "system_b": [pair[2] for pair in pairs],
    }
    for header in filter(lambda header: header.startswith("annotator"), table.columns):
        columns[f"preference_{header}"] = [_PREFERRED.get(cell, cell) for cell in table[header]]
    return Table(table.name, columns, table.row_numbers), []
