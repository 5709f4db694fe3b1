"""Marks from any file that can hold them."""

import zipfile
import zlib
from pathlib import Path
from typing import cast

from keepsight.core.atomic import PathLike
from keepsight.formats.cvat_marks import read_cvat
from keepsight.formats.mot import LABELS_FILE, read_mot
from keepsight.project.marks import MAX_FILE_BYTES, Marks

_MOT_SUFFIXES = (".txt", ".csv", ".tsv")


def read_marks(path: PathLike) -> Marks:
    """Read a marks file (.json), CVAT for video (.xml), MOT (.txt, .csv), or CVAT's .zip of one."""
    path = Path(path)
    if path.suffix.lower() == ".json":
        return Marks.load(path)
    if path.suffix.lower() != ".zip":
        return _read_annotations(path, path.stat().st_size)
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.infolist()
                if Path(member.filename).name in ("annotations.xml", "gt.txt")
            ]
            if len(members) != 1:
                raise ValueError(
                    f"{path}: expected one annotations.xml or gt.txt inside, found {len(members)}"
                )
            inside = cast(Path, zipfile.Path(archive, members[0].filename))
            return _read_annotations(inside, members[0].file_size)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise ValueError(f"{path}: cannot be unzipped: {error}") from None


def files_read_for(marks: Path) -> list[Path]:
    """The files that `read_marks` may read."""
    is_mot = marks.suffix.lower() in _MOT_SUFFIXES
    return [marks, marks.with_name(LABELS_FILE)] if is_mot else [marks]


def _read_annotations(path: Path, size: int) -> Marks:
    suffix = path.suffix.lower()
    if suffix not in (".xml", *_MOT_SUFFIXES):
        raise ValueError(
            f"{path}: marks come from a marks file (.json), CVAT (.xml), MOT (.txt, .csv) or a .zip"
        )
    if size > MAX_FILE_BYTES:
        raise ValueError(f"{path}: a file of marks may have {MAX_FILE_BYTES // 10**6} MB at most")
    return read_cvat(path) if suffix == ".xml" else read_mot(path)
