"""The published benchmark files: from the data folder or their pinned addresses, and always checked by SHA-256."""

import csv
import hashlib
import logging
from pathlib import Path
from typing import NamedTuple

from pointspectrum.errors import InputError
from pointspectrum.files import data_folder


class Source(NamedTuple):
    name: str
    file: str
    sha256: str
    url: str


def sources() -> list[Source]:
    with Path(__file__).with_name("sources.tsv").open(encoding="utf-8") as table:
        return [Source(**row) for row in csv.DictReader(table, delimiter="\t")]


def verified_files(wanted: list[Source]) -> dict[str, bytes]:
    """The content of one data set's files by name, downloading those that are missing."""
    folder = data_folder() / wanted[0].name
    missing = [source for source in wanted if not (folder / source.file).is_file()]
    try:
        for source in missing:
            _download(source, folder)
    except OSError as error:
        listing = "".join(f"\n  {s.file}  from  {s.url}" for s in missing if not (folder / s.file).is_file())
        raise InputError(
            f"Could not download {folder.name} ({type(error).__name__}). Put these files in {folder}, or set "
            f"POINTSPECTRUM_DATA to a folder that has them under {folder.name}/:{listing}"
        ) from error
    contents = {source.file: (folder / source.file).read_bytes() for source in wanted}
    for source in wanted:
        if hashlib.sha256(contents[source.file]).hexdigest() != source.sha256:
            raise InputError(
                f"{folder / source.file} is damaged: its SHA-256 checksum is not the published one. "
                f"Delete it to download it again from {source.url}"
            )
    return contents


def _download(source: Source, folder: Path) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(source.url, source.sha256, source.file, folder)
    except ValueError as error:
        raise InputError(
            f"The download of {source.url} is damaged: its SHA-256 checksum is not the published one. Try again."
        ) from error
