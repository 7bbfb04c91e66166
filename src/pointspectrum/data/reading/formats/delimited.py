"""CSV, TSV and space-separated text. Arrow parses regular files; the csv module parses those with ragged rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pointspectrum.data.reading import cells, limits, usual_names
from pointspectrum.data.reading.formats import dialects, layout
from pointspectrum.data.reading.formats.contents import Contents
from pointspectrum.data.reading.formats.layout import Row
from pointspectrum.data.reading.options import Options
from pointspectrum.data.reading.table import Table, column_names, neighbour_lists
from pointspectrum.errors import InputError

_SAMPLE_BYTES = 1 << 21
_WIDE = 200  # a row of this many cells counts as several in the sample, so that wide files are quick
_LONGEST_CELL = 1 << 24


def read_text(contents: Contents, options: Options, is_edges: bool) -> Table:
    """Every row of the table as text, the header too if there is one."""
    name = contents.name
    data = contents.utf8(options.encoding)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data, separator = _dialect(data, options.separator, is_edges)
    sample = list(_sample(data, separator))
    rows = [row for _, row in sample]
    filled = [at for at, row in enumerate(rows) if any(row) and not layout.is_comment(row)]
    notes = []
    counts_line = sample[filled[0]][0] if len(filled) > 2 and options.header is None else None
    if counts_line and _holds_counts([rows[at] for at in filled], data, counts_line, is_edges):
        notes.append(f"{name}, line {counts_line}: skipped the counts ({' '.join(rows[filled[0]])}).")
        rows[filled.pop(0)] = []
    if is_edges and options.target is None and layout.are_neighbour_lists([rows[at] for at in filled]):
        raise neighbour_lists(name)
    start = layout.table_start(rows, is_edges)
    if start is None:
        raise InputError(f"{name} holds no rows.")
    line, first = sample[start]
    skipped = sum(map(len, islice(io.BytesIO(data), line - 1)))
    body = data[skipped:]
    if header := layout.commented_header(rows, start, is_edges):
        body, line = separator.join(header).encode() + b"\n" + body, line - 1
    elif _lacks_row_names(body, first, rows[start + 1 :]):
        body, first = b'""' + separator.encode() + body, ["", *first]
    n_lines = body.count(b"\n") + (not body.endswith(b"\n"))
    limits.check_table(name, n_lines, len(first))
    has_comments = any(mark[-1:] in body and mark in body for mark in (b"#", b"%", b"`", b"\n//"))
    if has_comments and b'"' not in body:  # as wide as the table, comments do not make a file ragged
        body = re.sub(rb"\n[#%]+ .*", lambda _: b"\n#" + separator.encode() * (len(first) - 1), body)
    if columns := _regular_columns(body, separator, len(first), n_lines):
        table = Table(name, column_names([""] * len(first)), columns, "line", np.arange(line, line + n_lines))
    else:
        table = layout.from_rows(name, "line", _rows(name, body, separator, line), len(first))
    table.decimal = options.decimal or _decimal_mark(rows[start:], separator)
    table.notes += notes
    table.two_types = data.startswith(b"% bip ") or None  # as KONECT marks two types
    return layout.tidied(table, rows[:start], has_comments, spaced=separator == " ")


def _lacks_row_names(body: bytes, header: Row, rows: list[Row]) -> bool:
    """Whether the header leaves out the column of row names, as R's write.table does."""
    from_r = body.startswith(b'"') or [row[0] for row in rows if row][: len(header)] == header[: len(rows)]
    return from_r and {len(row) for row in rows if row and row[-1]} == {len(header) + 1}


def _holds_counts(rows: list[Row], data: bytes, line: int, is_edges: bool) -> bool:
    """Whether the first row, on this line, counts the nodes and the edges below it, or word2vec's rows and columns."""
    if len(rows[0]) not in (2, 3) or not all(re.fullmatch("[0-9]{1,12}", cell) for cell in rows[0]):
        return False
    first, *_, last = map(int, rows[0])
    n_below = data.count(b"\n") - (len(tail := data[-1000:]) - len(tail.rstrip(b"\n"))) - line + 1
    if not is_edges:
        return (first, last) == (n_below, len(rows[1]) - 1) and len(rows[0]) != len(rows[1])
    ids = {cell for row in rows[1:] for cell in row[:2]}
    could_be_an_edge = n_below < 5 and set(rows[0]) <= ids and len(rows[0]) == len(rows[1])
    return last == n_below and first >= len(ids) and not could_be_an_edge


def _decimal_mark(rows: list[Row], separator: str) -> str | None:
    """The mark that the numbers prove, or else the one that goes with the separator."""
    numbers = [cell for row in rows for cell in row[:100] if ("," in cell or "." in cell) and layout.is_number(cell)]
    if proven := cells.decimal_mark(numbers):
        return proven
    if separator == ";" and not any("." in number for number in numbers):
        return ","
    return "." if separator == "," else None


def _dialect(data: bytes, separator: str | None, is_edges: bool) -> tuple[bytes, str]:
    """The separator, and the text with what particular programs add to it taken out."""
    if excel := re.match(rb'"?sep=([ -~\t])"?\n', data):
        return data[excel.end() - 1 :], separator or excel[1].decode()
    # The rule that Markdown and database shells draw below a header.
    data = re.sub(rb"\A(.*\n)[ |:+]*---[-|:+ ]*\n", rb"\1\n", data, count=1)
    if is_edges:
        data = dialects.without_additions(data)
    separator = separator or _separator(data, is_edges)
    if separator == " ":
        data = data.replace(b"\t", b" ")
        while b"  " in data and b'"' not in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
    return data, separator


def _separator(data: bytes, is_edges: bool) -> str:
    """The mark that splits the most rows into equally many cells. Names hold spaces, so spaces come last."""
    scores = {}
    for separator in "\t;,|":
        rows = _body_sample(data, separator)
        if separator == "\t" and all(row[0].endswith((",", ";")) for row in rows[len(rows) // 2 :]):
            continue  # the tabs only align the columns
        widths = [len(row) for row in rows]
        if widths and np.mean(np.array(widths[len(widths) // 2 :]) > 1) >= 0.5:
            split = Counter(width for width in widths if width > 1)
            scores[separator] = split.total() + max(split.values())
    rows = _body_sample(data, " ")
    if all(
        len(row) > 2 and "," not in row[0] + row[1] and all(map(layout.is_number, row[2:]))
        for row in rows[len(rows) // 2 :]
    ):
        scores.pop(",", None)  # a b 0,5
    if scores:
        best = max(scores, key=scores.__getitem__)
        # The mark is part of the ids, as in Paris,_Texas, if only spaces give two columns that share some.
        spaced = is_edges and len({len(row) for row in rows}) == 1 and _share_ids(rows)
        return " " if spaced and not _share_ids(_body_sample(data, best)) else best
    one_column = not is_edges and rows and len(rows[0]) == 1 and rows[0][0].casefold() in usual_names.HEADER_WORDS
    return "," if one_column else " "


def _share_ids(rows: list[Row]) -> bool:
    return bool({row[0] for row in rows} & {cell for row in rows for cell in row[1:2]})


def _body_sample(data: bytes, separator: str) -> list[Row]:
    return [row for _, row in _sample(data, separator) if any(row) and not layout.is_comment(row)]


def _sample(data: bytes, separator: str) -> Iterator[tuple[int, Row]]:
    """The first rows, trimmed, each with its line number. Comments do not count towards them."""
    head = data[: data.find(b"\n", _SAMPLE_BYTES, _LONGEST_CELL) + 1 or _LONGEST_CELL]
    reader = _reader(io.StringIO(head.decode(errors="ignore")), separator)
    line, wanted = 1, layout.SAMPLE_ROWS
    try:
        for row in reader:
            if separator == " " and row and re.match(layout.COMMENT, row[0]):
                row = [" ".join(row)]
            yield line, list(map(str.strip, row))
            line = reader.line_num + 1
            wanted -= (bool(row) and not layout.is_comment(row)) * min(1 + len(row) // _WIDE, 3)
            if wanted <= 0:
                break
    except csv.Error:
        return


def _reader(lines: Iterator[str], separator: str, strict: bool = False) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _regular_columns(body: bytes, separator: str, width: int, n_lines: int) -> list[pa.Array] | None:
    """The columns, if every line is one row of `width` cells."""
    if b'"' in body and separator.encode() + b' "' in body:
        return None
    if separator == " " and b'"' in body and b"  " in body:
        return None
    names = [str(position) for position in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, cells.TEXT),
                check_utf8=False,
                strings_can_be_null=True,
                null_values=[""],
            ),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != n_lines:
        return None
    pads = (pad for pad in (b" ", b"\t", b"\0") if pad != separator.encode() or b'"' in body)
    # Column names often hold spaces where no other row does.
    top = body[: body.find(b"\n") + 1]
    only_names = not any(cell != cell.strip(b' \t\0"') for cell in top[:-1].split(separator.encode()))
    padded = not body.isascii() or any(body.find(pad, len(top) * only_names) >= 0 for pad in pads)
    parts, columns = table.columns[::-1], []
    del table  # so that each column's chunks are freed as it is put together
    while parts:
        column = parts.pop().combine_chunks()
        columns.append(cells.trimmed(column) if padded else column)
        if column.nbytes > 1 << 26:
            pa.default_memory_pool().release_unused()
    return columns


def _rows(name: str, body: bytes, separator: str, line: int) -> Iterator[tuple[int, Row]]:
    spanned: list[str] = []

    def lines() -> Iterator[str]:
        for text in io.TextIOWrapper(io.BytesIO(body), "utf-8", newline="\n"):
            spanned.append(text)
            yield text

    try:
        for row in _reader(lines(), separator):
            # A stray quote would swallow the rows after it, so a cell of several lines must be quoted to the letter.
            if len(spanned) > 1:
                list(_reader(iter(spanned), separator, strict=True))
            yield line, row
            line += len(spanned)
            spanned.clear()
    except csv.Error as error:
        raise InputError(f"{name}, line {line}, opens a quote that is not closed. Close or remove it.") from error
