"""How large an input may be. Sizes that a file merely declares are checked before anything is allocated."""

from pointspectrum.errors import InputError

FILE_BYTES = 2_000_000_000  # after decompression
MARKUP_BYTES = 1_000_000_000  # GraphML, GEXF, Pajek and the XML inside a workbook
GML_BYTES = 200_000_000  # GML and JSON, whose parsers hold the whole file as Python objects
NODES = 20_000_000  # that a file only declares, or whose rows it holds packed
ROWS = 100_000_000  # of anything but a mapped .npy file, which takes as much disk as it declares
COLUMNS = 100_000
FEATURES = 10_000_000  # of a sparse features file
CELLS = 500_000_000
SHEET_CELLS = 50_000_000


def check(source: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"{source} is too large: the limit is {limit:,} {unit}.")


def check_table(source: str, rows: int, columns: int) -> None:
    check(source, rows, ROWS, "rows")
    check(source, columns, COLUMNS, "columns")
    check(source, rows * columns, CELLS, "cells")
