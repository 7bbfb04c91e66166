"""Where the table stands among the rows of a text file or a sheet: below titles, between comments and blank rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pointspectrum.data.reading import cells, limits, usual_names
from pointspectrum.data.reading.options import setting
from pointspectrum.data.reading.table import Table, column_names, counted, shortened, words
from pointspectrum.errors import InputError

Row = list[str]
SAMPLE_ROWS = 200
# A mark that touches a word, as in #python, may begin an id.
COMMENT = r"^\s*(?:[#%]+(?:[\s=*-]|$)|//\s|```)"
_NUMERIC = re.compile(r"[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?")
_MOST_TITLE_ROWS = 30
_BATCH_CELLS = 200_000


def is_number(cell: str) -> bool:
    return bool(_NUMERIC.fullmatch(cell))


def is_comment(row: Row) -> bool:
    """A lone # before other cells is no comment: it heads a column of row numbers."""
    return bool(row and re.match(COMMENT, row[0])) and not (row[0] == "#" and any(row[1:]))


def table_start(rows: Sequence[Row], is_edges: bool) -> int | None:
    """The first row of the table, be it a header or data. A row that could be data is never passed over."""
    body = [at for at, row in enumerate(rows) if any(row) and not is_comment(row)]
    if not body:
        return None
    later = [rows[at] for at in body[len(body) // 2 :]]
    width = Counter(len(row) for row in later).most_common(1)[0][0]
    filled = float(np.median([_filled(row) for row in later]))
    full_rows = [rows[at] for at in body if _filled(rows[at]) >= filled]
    seen = Counter(cell for at in body for cell in set(rows[at][:2]) if cell)

    def could_be_data(row: Row) -> bool:
        if _filled(row) < min(filled, 2) and (is_edges or len(row) != width):
            return False
        fits = [is_number(cell) or seen[cell] > 1 for cell in row[: 1 + is_edges]]
        return all(fits) or (len(row) == width and (fits[0] or (seen[row[1 % width]] > 1 and is_edges)))

    def is_remark(row: Row) -> bool:
        return row[0].endswith(":") or (row[0][:1] in ("#", "%") and all(is_number(other[0]) for other in later))

    candidates, passed_full_row = body[:_MOST_TITLE_ROWS], False
    for at in candidates:
        row = rows[at]
        wide_enough = _filled(row) >= min(filled, 2) and len(row) >= filled - 1
        # Further down a node table, ID is more likely Idaho or Indonesia than a header.
        in_place = is_edges or not passed_full_row or not any(rows[at - 1]) or row[0] in ("id", "Id", "Vertex")
        others = [other for other in full_rows if other is not row]
        if wide_enough and in_place and _names_columns(row, others, is_edges):
            return at
        if _filled(row) >= filled and not is_remark(row):
            passed_full_row = True
            if could_be_data(row):
                break
    for at in candidates:
        row = rows[at]
        full = _filled(row) >= min(filled, 2) and (len(row) == width or _filled(row) >= filled - 1 > 1)
        # Export details such as "Date,2024-05-01" stand in a block of their own, and are narrower than the table.
        apart = not all(any(other) for other in rows[at : at + 6]) and _filled(row) < filled
        if could_be_data(row) or (full and not apart and not is_remark(row)):
            return at
    return body[0]


def are_neighbour_lists(rows: Sequence[Row]) -> bool:
    """Whether rows without a header are of many lengths, because each holds the ids of one node's neighbours."""
    has_header = any(
        usual_names.HEADER_WORDS & set(words(cell)) and cell[-1].isalpha() for row in rows[:5] for cell in row[:1]
    )
    has_gaps = any(not cell and after for row in rows for cell, after in pairwise(row))
    rows = [[cell for cell in row if cell] for row in rows]
    lengths = {len(row) for row in rows}
    ids, further = {cell for row in rows for cell in row[:2]}, [cell for row in rows for cell in row[2:]]
    is_matrix = further.count("0") + further.count("1") > len(further) / 2 > 1
    if len(lengths) < 2 or has_header or has_gaps or is_matrix:
        return False
    if len(lengths) > 3 and len({is_number(cell) for cell in (*ids, *further)}) == 1:
        return True
    # With few lengths, the further cells may be weights that some edges lack, or a title's words.
    one_row_each = len({row[0] for row in rows}) == len(rows)
    known = sum(cell in ids for cell in further) > len(further) / 2
    return one_row_each and known


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _names_columns(row: Row, others: Sequence[Row], is_edges: bool) -> bool:
    if is_edges:
        named = [cell for cell in row[:3] if cell[-1:].isalpha()]
        for one, other in pairwise(named):  # user, film; or user_id, friend_id
            same_kind = usual_names.same_kind(one, other)
            if same_kind is False or (same_kind and one != other and words(one)[-1:] == ["id"]):
                return True
        return usual_names.surely_names_ends(row, (cell for other in others for cell in other[:3]))
    return usual_names.id_column(row) is not None


def commented_header(rows: Sequence[Row], start: int, is_edges: bool) -> Row | None:
    """Column names in the comment just above the data, as SNAP and numpy.savetxt write them."""
    row = next((row for row in reversed(rows[:start]) if any(row)), None)
    if row is None or row[0][:1] not in ("#", "%") or _names_columns(rows[start], rows[start + 1 :], is_edges):
        return None
    names = [row[0].lstrip("#% "), *row[1:]]
    names = names if len(names) > 1 else names[0].split()
    return names if len(names) == len(rows[start]) and _names_columns(names, rows[start:], is_edges) else None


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


def tidied(table: Table, above: Sequence[Row], has_comments: bool = True, spaced: bool = False) -> Table:
    """The table without blank rows, comments and empty margins, with a note on what was passed over."""
    blank = ~cells.present(table.columns[0])
    for column in table.columns[1:]:
        if blank.any():
            blank &= ~cells.present(column)
    comments = _comments(table, spaced) if has_comments else np.zeros(len(table), bool)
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


def ends_in_footer(table: Table) -> bool:
    """Whether the last row looks like totals, a count of rows, or a remark set apart below the table."""
    if len(table) < 2 or table.row_numbers is None:
        return False
    filled = [str(cell) for column in table.columns[:30] if (cell := column[len(table) - 1].as_py())]
    if not filled:
        return False
    apart = table.row_numbers[-1] - table.row_numbers[-2] > 1 and len(table.columns) > 1
    remark = apart and len(filled) == 1 and " " in filled[0]
    return remark or bool(re.fullmatch(r"(?i)(grand )?(totals?|sum):?|\(\d+ rows?( affected)?\)", filled[0]))


def without_footer(table: Table) -> Table:
    last = len(table) - 1
    table.notes.append(f"{table.place(last)}: skipped the footer ({shortened(next(filter(None, table.row(last))))}).")
    return table.without_rows([last])


def _comments(table: Table, spaced: bool) -> np.ndarray:
    first = table.columns[0]
    marked = pc.is_in(pc.utf8_slice_codeunits(first, 0, 1), pa.array(list("#%/`"), cells.TEXT))
    rows = np.flatnonzero(marked.to_numpy(zero_copy_only=False))
    comments = np.zeros(len(table), bool)
    comments[rows] = cells.matches(first.take(rows), COMMENT)
    if not spaced and len(table.columns) > 1:
        lone = cells.matches(first.take(rows), "^[#%]$") & cells.present(table.columns[1].take(rows))
        comments[rows[lone]] = False
    unclear = rows[~comments[rows] & cells.matches(first.take(rows), "^[#%]") & (rows > 0)]
    others = first.filter(pc.invert(marked)).slice(1, SAMPLE_ROWS).drop_null()
    if len(others) > len(unclear) and cells.matches(others, f"^{_NUMERIC.pattern}$").all():
        comments[unclear] = True
    elif 0 < len(unclear) < len(table) / 2:
        table.notes.append(
            f"{table.place(int(unclear[0]))}: {shortened(first[int(unclear[0])])} was read as data. "
            "A comment has a space after its mark."
        )
    return comments
