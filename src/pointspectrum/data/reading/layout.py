"""Where the table stands among the rows of a text file or a sheet: below titles, between comments and blank rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pointspectrum.data.reading import cells, limits, vocabulary
from pointspectrum.data.reading.options import setting
from pointspectrum.data.reading.table import Table, column_names, counted, shortened, words
from pointspectrum.errors import InputError

Row = list[str]
SAMPLE_ROWS = 200
# A mark that touches a word, as in #python, may begin an id.
COMMENT = r"^\s*(?:[#%]+(?:[\s=*-]|$)|//\s|```)"
_NUMERIC = r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?"
_MOST_TITLE_ROWS = 30
_BATCH_CELLS = 200_000


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(_NUMERIC, cell))


def is_comment(row: Row) -> bool:
    return bool(row and re.match(COMMENT, row[0]))


def table_start(rows: Sequence[Row], is_edges: bool) -> int | None:
    """The first row of the table, be it a header or data. A row that could be data is never passed over."""
    body = [at for at, row in enumerate(rows) if any(row) and not is_comment(row)]
    if not body:
        return None
    later = [rows[at] for at in body[len(body) // 2 :]]
    width = Counter(len(row) for row in later).most_common(1)[0][0]
    filled = float(np.median([_filled(row) for row in later]))
    seen = Counter(cell for at in body for cell in set(rows[at][:2]) if cell)

    def could_be_data(row: Row) -> bool:
        if _filled(row) < min(filled, 2) and is_edges:
            return False
        return is_number(row[0]) or seen[row[0]] > 1 or (is_edges and len(row) == width and seen[row[1 % width]] > 1)

    candidates = body[:_MOST_TITLE_ROWS]
    for at in candidates[:-1] or candidates:
        if _filled(rows[at]) >= min(filled, 2) and _names_columns(rows[at], is_edges) and len(rows[at]) >= filled - 1:
            return at
        if could_be_data(rows[at]) and _filled(rows[at]) >= filled:
            break
    for at in candidates:
        row = rows[at]
        full = _filled(row) >= min(filled, 2) and (len(row) == width or _filled(row) >= filled - 1 > 1)
        # Export details such as "Date:,2024-05-01" stand in a block of their own, and are narrower than the table.
        apart = not all(any(other) for other in rows[at : at + 6]) and _filled(row) < filled
        remark = row[0].endswith(":") or (row[0][:1] in ("#", "%") and all(is_number(other[0]) for other in later))
        if could_be_data(row) or (full and not apart and not remark):
            return at
    return body[0]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _names_columns(row: Row, is_edges: bool) -> bool:
    if not is_edges:
        return vocabulary.id_column(row) is not None
    ends = vocabulary.end_columns(row)
    return ends is not None and not {"1", "a", "u", "i"} & set(words(row[ends[0]]))


def commented_header(above: Sequence[Row], first: Row, is_edges: bool) -> Row | None:
    """Column names in the comment just above the data, as SNAP and numpy.savetxt write them."""
    row = next((row for row in reversed(above) if any(row)), None)
    if row is None or row[0][:1] not in ("#", "%") or _names_columns(first, is_edges):
        return None
    names = [row[0].lstrip("#% "), *row[1:]]
    names = names if names[0] else names[1:]
    names = names if len(names) > 1 else " ".join(names).split()
    return names if len(names) == len(first) and _names_columns(names, is_edges) else None


def from_rows(source: str, unit: str, rows: Iterable[tuple[int, Row]], width: int) -> Table:
    """A table from numbered rows of any length. Short rows end in empty cells."""
    numbers: list[np.ndarray] = []
    parts: list[pa.Array] = []
    flat: Row = []
    batch: list[int] = []

    def close_batch() -> None:
        numbers.append(np.array(batch, np.int64))
        parts.append(pa.array(flat, cells.TEXT))
        flat.clear()
        batch.clear()
        limits.check_table(source, sum(map(len, numbers)), width)

    for number, row in rows:
        if len(row) != width:
            if row and row[0].lstrip()[:1] in ("#", "%") and (len(row) == 1 or len(row) > width or is_comment(row)):
                row = ["#"]
            elif any(cell.strip() for cell in row[width:]):
                raise InputError(
                    f"{source}, {unit} {number}, has {len(row)} cells where the table has {width}. Put quotes around "
                    f"a value that holds the separator, or name the separator, such as {setting('separator', 'tab')}."
                )
            row = (row + [""] * width)[:width]
        flat += row
        batch.append(number)
        if len(flat) > _BATCH_CELLS:
            close_batch()
    close_batch()
    every = pa.concat_arrays(parts)
    columns = [cells.trimmed(every.take(np.arange(at, len(every), width))) for at in range(width)]
    return Table(source, column_names([""] * width), columns, unit, np.concatenate(numbers))


def tidied(table: Table, above: Sequence[Row], has_comments: bool) -> Table:
    """The table without blank rows, comments and empty margins, with a note on what was passed over."""
    blank = ~cells.present(table.columns[0])
    for column in table.columns[1:]:
        if blank.any():
            blank &= ~cells.present(column)
    comments = _comments(table) if has_comments else np.zeros(len(table), bool)
    titles = [row for row in above if any(row) and row[0][:1] not in ("#", "%") and not is_comment(row)]
    if titles:
        title = shortened(" ".join(filter(None, titles[0])))
        table.notes.append(f"{table.source}: skipped {counted(len(titles), table.unit)} above the table ({title}).")
    if count := int(comments.sum()) + sum(map(any, above)) - len(titles):
        table.notes.append(f"{table.source}: skipped {counted(count, 'comment line')}.")
    table = table.without_rows(np.flatnonzero(blank | comments))
    used = [at for at, column in enumerate(table.columns) if column.null_count < len(column)]
    if not used:
        raise InputError(f"{table.source} holds no rows.")
    table.columns = table.columns[used[0] : used[-1] + 1]
    table.names = column_names([""] * len(table.columns))
    return table


def _comments(table: Table) -> np.ndarray:
    first = table.columns[0]
    marked = pc.is_in(pc.utf8_slice_codeunits(first, 0, 1), pa.array(list("#%/`"), cells.TEXT))
    rows = np.flatnonzero(marked.to_numpy(zero_copy_only=False))
    comments = np.zeros(len(table), bool)
    comments[rows] = cells.matches(first.take(rows), COMMENT)
    # A lone # can also head a column of row numbers.
    comments[0] &= first[0].as_py() != "#"
    unclear = rows[~comments[rows] & cells.matches(first.take(rows), "^[#%]") & (rows > 0)]
    others = first.filter(pc.invert(marked)).slice(1, SAMPLE_ROWS).drop_null()
    if len(others) > len(unclear) and cells.matches(others, f"^{_NUMERIC}$").all():
        comments[unclear] = True
    elif 0 < len(unclear) < len(table) / 2:
        table.notes.append(
            f"{table.place(int(unclear[0]))}: {shortened(first[int(unclear[0])])} was read as data. "
            "A comment has a space after its mark."
        )
    return comments
