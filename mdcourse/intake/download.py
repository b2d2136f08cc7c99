"""Who sent each file of a download: the LMS says so, or else the name of its folder or its own."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from mdcourse.errors import CourseError
from mdcourse.intake.files import File, list_files
from mdcourse.intake.lms import lms_claims
from mdcourse.intake.names import person_in, stem
from mdcourse.intake.sender import Claim, Sender

# With fewer names than this in it, a lone folder could be a class, or one student's versions of their work.
SURELY_A_CLASS = 4
Entries = dict[str, list[File]]


@dataclass
class Download:
    claims: list[Claim] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


def read_download(source: Path) -> Download:
    files, refused = list_files(source)
    download = Download(refused=refused)
    _read_folder(files, 0, person_in(source.resolve().name), download)
    if not download.claims:
        remarks = (download.refused + download.ignored)[:5]
        raise CourseError(" ".join([f"There are no submissions in {source}.", *remarks]))
    return download


def _entries(files: list[File], depth: int) -> Entries:
    entries = defaultdict(list)
    for file in files:
        if len(file.path.parts) > depth:
            entries[file.path.parts[depth]].append(file)
    return entries


def _with_notebooks(entries: Entries) -> Entries:
    return {name: files for name, files in entries.items() if any(file.is_notebook for file in files)}


def _people(entries: Entries) -> set[str]:
    return {person_in(name) for name in _with_notebooks(entries)} - {""}


def _read_folder(
    files: list[File], depth: int, around: str, download: Download, is_guess: bool = False
) -> None:
    """`around` is the nearest enclosing name that could be a person's."""
    entries = _entries(files, depth)
    by_lms = lms_claims(entries)
    download.claims += [claim._replace(depth=depth) for claim in by_lms.values()]
    entries = {name: own for name, own in entries.items() if name not in by_lms}
    inside = {name: inner for name, own in entries.items() if (inner := _entries(own, depth + 1))}
    loose = {name: own for name, own in entries.items() if name not in inside}
    from_lms = {name for name in inside if lms_claims(inside[name])}
    only_folders = not by_lms and not _with_notebooks(loose)
    is_lone = only_folders and len(inside) == 1

    def credit(name: str, own: list[File], other_name: str = "") -> None:
        download.claims.append(
            Claim(Sender(name, other_name=other_name, is_guess=is_guess), own, depth=depth + 1)
        )

    has_names = by_lms or _people(entries) or any(_people(inner) for inner in inside.values()) or from_lms
    if around and not has_names and _with_notebooks(entries) and not any(map(person_in, inside)):
        return credit(around, files)
    for name, inner in inside.items():
        person, people = person_in(name), _people(inner)
        holds_folders = any(
            _entries(own, depth + 2) for entry, own in inner.items() if person_in(entry) in people
        )
        # Beside other students, one who puts an LMS's names inside their own folder must not speak for others.
        if (only_folders and from_lms == set(inside)) or (
            not person and (is_lone or people or name in from_lms)
        ):
            _read_folder(entries[name], depth + 1, person or around * is_lone, download)
        elif is_lone and (len(people) > 1 or holds_folders):
            _read_folder(entries[name], depth + 1, person, download, len(people) < SURELY_A_CLASS)
        else:
            credit(person or stem(name), entries[name], around * (is_guess or is_lone))
    people = _people(loose)
    for name, own in loose.items():
        is_notebook = own[0].is_notebook
        person = person_in(name if is_notebook else f"{own[0].path.stem}.ipynb")
        if person in people:
            credit(person, own, around * (is_guess or len(people) == 1))
        elif is_notebook:
            download.refused.append(f"{own[0].path}: refused, because nothing in its path says whose it is.")
        else:
            download.ignored.append(
                f"{own[0].path}: ignored, because it is no notebook and in no student's folder."
            )
