"""The cells of a student's notebook, whatever an editor has done to it."""

import json
import re
from typing import Any, NamedTuple

from mdcourse.intake.files import Unusable
from mdcourse.storage import digest

MOST_CELLS = 2000
MOST_CHARACTERS = 2_000_000
# Colab pastes an image into the text itself.
INLINE_IMAGE = re.compile(r"data:image/[a-z0-9.+-]{1,20};base64,[A-Za-z0-9+/=]+")
VERDICT = re.compile(r"^[✓✗○] \w+: .*", re.MULTILINE)
# In the metadata of a passed check's output: digests of the cells that it judged.
STAMP = "mdcourse_passed"


class Cell(NamedTuple):
    is_code: bool
    source: str
    mark: str  # its nbgrader id, or else its cell id
    id: str
    images: dict[str, str]  # each a data: address, by the name that the text knows it by
    verdicts: list[str]  # what the checks last said here. They may be forged, so they never earn a mark
    stamps: list[str]


def read_cells(content: bytes) -> list[Cell]:
    if not content.strip():
        raise Unusable("is an empty file")
    try:
        stored = json.loads(content)["cells"]
    except UnicodeError:
        raise Unusable("is not UTF-8 text, as a notebook must be") from None
    except (ValueError, RecursionError) as error:
        raise Unusable(f"is not valid JSON, and may be cut short ({str(error)[:100]})") from None
    except (KeyError, TypeError):
        raise Unusable("is JSON, but not a Jupyter notebook") from None
    try:
        cells = [_cell(cell) for cell in stored[: MOST_CELLS + 1]]
    except (AttributeError, KeyError, TypeError):
        raise Unusable("is JSON, but not a Jupyter notebook") from None
    if len(cells) > MOST_CELLS or sum(len(cell.source) for cell in cells) > MOST_CHARACTERS:
        raise Unusable(f"has more than {MOST_CELLS:,} cells or {MOST_CHARACTERS:,} characters in them")
    return cells


def _text(value: Any) -> str:
    return ("".join(value) if isinstance(value, list) else value).encode("utf-8", "replace").decode()


def _images(bundle: dict[str, Any]) -> list[str]:
    pictures = {
        kind: "".join(_text(data).split()) for kind, data in bundle.items() if kind.startswith("image/")
    }
    addresses = (f"data:{kind};base64,{data}" for kind, data in pictures.items())
    return [address for address in addresses if INLINE_IMAGE.fullmatch(address)][:1]


def _cell(cell: dict[str, Any]) -> Cell:
    metadata, is_code = cell.get("metadata") or {}, cell["cell_type"] == "code"
    own_id = str(cell.get("id") or metadata.get("id", ""))
    mark = str((metadata.get("nbgrader") or {}).get("grade_id") or own_id)
    source, outputs = _text(cell.get("source", "")).replace("\r\n", "\n"), cell.get("outputs") or []
    bundles = (cell.get("attachments") or {}) | {
        i: output.get("data", {}) for i, output in enumerate(outputs)
    }
    images = {str(name): address for name, bundle in bundles.items() for address in _images(bundle)}

    def attach(match: re.Match[str]) -> str:
        images[name := f"pasted-{digest(match[0])[:8]}"] = match[0]
        return f"attachment:{name}"

    said = "\n".join(_text(output.get("text") or output.get("evalue") or "") for output in outputs)
    source = source if is_code else INLINE_IMAGE.sub(attach, source)
    stamps = [str(stamp) for output in outputs for stamp in (output.get("metadata") or {}).get(STAMP, [])]
    return Cell(is_code, source, mark, own_id, images, VERDICT.findall(said)[:100], stamps)
