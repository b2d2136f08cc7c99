"""The files in a folder or a zip, and in the zips inside. Nothing is extracted or changed."""

import io
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from mdcourse.errors import CourseError

MOST_BYTES = 100_000_000
MOST_FILES = 100_000
MOST_FOLDERS_DEEP = 50
# For a zip inside the download.
MOST_ZIPS_DEEP, MOST_INNER_FILES, MOST_INNER_BYTES = 2, 5000, 1_000_000_000
LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
# Browsers add .json or .txt, and then a second download is numbered before that.
NOTEBOOK = re.compile(r"\.ipynb(?:( ?\(\d+\)|-\d+)?\.(?:json|txt))?$", re.IGNORECASE)
READING_ERRORS = (OSError, RuntimeError, EOFError, ValueError, zipfile.BadZipFile, zlib.error)


class Unusable(Exception):
    """A file cannot be graded. The message says why."""


class File(NamedTuple):
    path: PurePosixPath
    saved: str  # an ISO date and time, so that later sorts later
    open: Callable[[], IO[bytes]]
    refusal: str = ""

    @property
    def is_notebook(self) -> bool:
        return bool(NOTEBOOK.search(self.path.name))

    def read(self) -> bytes:
        if self.refusal:
            raise Unusable(self.refusal)
        try:
            with self.open() as stream:
                # In pieces, since asking for the limit at once would set that much memory aside.
                content = bytearray()
                while len(content) <= MOST_BYTES and (piece := stream.read(2**20)):
                    content += piece
        except READING_ERRORS as error:
            raise Unusable(f"cannot be read ({error})") from None
        if len(content) > MOST_BYTES:
            raise Unusable(f"is larger than the limit of {MOST_BYTES // 10**6} MB")
        return bytes(content)


def list_files(source: Path) -> tuple[list[File], list[str]]:
    """The files, and a line for each that was refused."""
    if not source.exists():
        raise CourseError(f"{source} does not exist.")
    if source.is_dir():
        found = _folder(source)
    elif NOTEBOOK.search(source.name):
        found = iter([_on_disk(source.resolve(), source.name)])
    else:
        try:
            found = _entries(_zip(source))
        except zipfile.BadZipFile as error:
            raise CourseError(
                f"{source} is neither a folder, a notebook nor a whole zip ({error})."
            ) from None
    files, refused = [], []
    for count, file in enumerate(inner for outer in found for inner in _unpacked(outer)):
        if count >= MOST_FILES:
            raise CourseError(f"{source} holds more than {MOST_FILES:,} files.")
        if file.path.is_absolute() or ".." in file.path.parts or re.match(r"[A-Za-z]:/", str(file.path)):
            refused.append(f"{file.path}: refused, because it points outside the zip")
        elif len(file.path.parts) > MOST_FOLDERS_DEEP:
            refused.append(
                f"{str(file.path)[:200]}: refused, because it is over {MOST_FOLDERS_DEEP} folders deep"
            )
        elif not _is_litter(file.path):
            files.append(file)
    return sorted(files, key=lambda file: file.path), refused


def _is_litter(path: PurePosixPath) -> bool:
    return not path.parts or any(part.startswith(".") or part in LITTER for part in path.parts)


def _tidy(name: str) -> PurePosixPath:
    readable = name.encode("utf-8", "replace").decode().replace("\\", "/")
    return PurePosixPath(unicodedata.normalize("NFC", re.sub(r"[\x00-\x1f\x7f]", " ", readable)))


def _on_disk(path: Path, name: str) -> File:
    refusal = "is a link or a special file" if path.is_symlink() or not path.is_file() else ""
    saved = datetime.fromtimestamp(path.lstat().st_mtime).isoformat(timespec="microseconds")
    return File(_tidy(name), saved, lambda: path.open("rb"), refusal)


def _folder(root: Path) -> Iterator[File]:
    def refuse(error: OSError) -> None:
        raise CourseError(f"{error.filename} cannot be read ({error.strerror}).")

    for parent, folders, names in os.walk(root, onerror=refuse):
        here = Path(parent)
        folders[:] = [name for name in folders if not _is_litter(PurePosixPath(name))]
        if here.parent == root and not folders and not names:
            # An empty folder is still a student, who must not vanish from the grades.
            yield File(_tidy(f"{here.name}/an empty folder"), "", io.BytesIO)
        for path in (here / name for name in names + folders if name in names or (here / name).is_symlink()):
            yield _on_disk(path, path.relative_to(root).as_posix())


def _zip(source: Path | IO[bytes]) -> zipfile.ZipFile:
    try:
        # macOS writes UTF-8 names without saying so.
        return zipfile.ZipFile(source, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(source)


def _entries(archive: zipfile.ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        if not entry.is_dir():
            yield File(_tidy(entry.filename), _date(entry), partial(archive.open, entry))


def _date(entry: zipfile.ZipInfo) -> str:
    return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.000000".format(*entry.date_time)


@lru_cache(MOST_ZIPS_DEEP)
def _inner_zip(file: File) -> zipfile.ZipFile:
    """Opened again when it is needed, so that a class's zips are never all in memory."""
    return _zip(io.BytesIO(file.read()))


def _open_inside(outer: File, entry: zipfile.ZipInfo) -> IO[bytes]:
    return _inner_zip(outer).open(entry)


def _unpacked(file: File, depth: int = 0) -> Iterator[File]:
    """A zip's files, as if it were a folder; or else the file itself."""
    if file.path.suffix.lower() != ".zip" or _is_litter(file.path):
        yield file
        return
    try:
        if depth == MOST_ZIPS_DEEP:
            raise Unusable(f"is inside {MOST_ZIPS_DEEP} other zips, which is the limit")
        entries = [
            e for e in _inner_zip(file).infolist() if not e.is_dir() and not _is_litter(_tidy(e.filename))
        ]
        if len(entries) > MOST_INNER_FILES or sum(entry.file_size for entry in entries) > MOST_INNER_BYTES:
            raise Unusable(f"holds over {MOST_INNER_FILES:,} files or {MOST_INNER_BYTES // 10**6:,} MB")
        if not entries:
            raise Unusable("is an empty zip")
    except (Unusable, *READING_ERRORS) as cause:
        refusal = str(cause) if isinstance(cause, Unusable) else f"is not a whole zip ({cause})"
        # As a notebook in a folder: it may hold one, and its name may be the student's.
        yield file._replace(path=file.path / f"{file.path.stem}.ipynb", refusal=f"is in a zip that {refusal}")
        return
    for entry in entries:
        # A student can set the dates inside their own zip, so those only break a tie.
        path, saved = _tidy(f"{file.path}/{entry.filename}"), f"{file.saved} {_date(entry)}"
        yield from _unpacked(File(path, saved, partial(_open_inside, file, entry)), depth + 1)
