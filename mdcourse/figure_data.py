"""A figure's plotted data in compact form, and the comparison of two such records.

Pixels cannot be compared: a library upgrade moves them more than a 1% error in a curve does.
"""

import base64
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, PathCollection, QuadMesh
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

MIME_TYPE = "application/vnd.mdcourse.figure+json"
# A longer series is stored as this many sums of neighbours. In a mean, one point's change would be diluted.
MOST_STORED = 10_000
# Other processors may move a value by this share of its series' range, plus this share of the largest value.
RANGE_TOLERANCE = 1e-4
SIZE_TOLERANCE = 2e-6
# Values are stored as whole numbers of steps, which pack well.
STEPS_IN_TOLERANCE = 4

Record = dict[str, dict[str, str]]


def figure_data(figure: Figure) -> Record:
    """The figure's words and numbers, each under a key such as `axes 0, line 1, y`."""
    words = {f"text {index}": text.get_text() for index, text in enumerate(figure.texts)}
    words |= {f"legend {i}": _joined(legend.get_texts()) for i, legend in enumerate(figure.legends)}
    numbers: dict[str, str] = {}
    for index, ax in enumerate(figure.axes):
        words |= {f"axes {index}, {key}": text for key, text in _words(ax) if text}
        numbers |= {f"axes {index}, {key}": _compact(values) for key, values in _numbers(ax)}
    return {"words": words, "numbers": numbers}


def _joined(texts: Any) -> str:
    return " | ".join(text.get_text() for text in texts)


def _words(ax: Axes) -> Iterator[tuple[str, str]]:
    yield "title", ax.get_title("left") + ax.get_title("center") + ax.get_title("right")
    for name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
        yield f"{name} label", axis.get_label_text()
        yield f"{name} scale", axis.get_scale()
        # Automatic tick labels depend on fonts and layout; chosen ones carry meaning.
        if type(axis.get_major_locator()).__name__ in ("FixedLocator", "StrCategoryLocator"):
            yield f"{name} ticks", _joined(axis.get_ticklabels())
    legend = ax.get_legend()
    yield "legend", _joined(legend.get_texts()) if legend else ""
    yield "texts", _joined(ax.texts)
    colours: list[Any] = [line.get_color() for line in ax.lines]
    colours += [patch.get_facecolor() for patch in ax.patches]
    colours += [c.get_facecolor()[0] for c in ax.collections if len(c.get_facecolor()) == 1]
    yield "colours", " ".join(dict.fromkeys(to_hex(colour) for colour in colours))


def _numbers(ax: Axes) -> Iterator[tuple[str, Any]]:
    shapes: dict[str, Any] = {"limits": ax.viewLim.get_points()}
    shapes |= {f"line {index}": line.get_xydata() for index, line in enumerate(ax.lines)}
    shapes |= {f"collection {index}": _points(each) for index, each in enumerate(ax.collections)}
    corners = [patch.get_patch_transform().transform(patch.get_path().vertices) for patch in ax.patches]
    shapes["patches"] = np.concatenate([np.empty((0, 2)), *corners])
    shapes["texts"] = np.reshape(
        [getattr(text, "xy", text.get_unitless_position()) for text in ax.texts], (-1, 2)
    )
    for key, points in shapes.items():
        for name, axis, values in zip("xy", (ax.xaxis, ax.yaxis), np.ma.filled(points, np.nan).T):
            if len(values):
                # As the eye sees them: on a log axis, small values matter as much as large ones.
                yield f"{key}, {name}", axis.get_transform().transform(values)
    for index, mappable in enumerate([*ax.images, *ax.collections]):
        if (shades := mappable.get_array()) is not None:
            yield f"shades {index}", np.ma.filled(shades.astype(float), np.nan)


def _points(collection: Collection) -> Any:
    """Scatter points, mesh nodes, or the outlines of bands, error bars and contours."""
    if isinstance(collection, PathCollection):
        return collection.get_offsets()
    if isinstance(collection, QuadMesh):
        return np.reshape(collection.get_coordinates(), (-1, 2))
    return np.concatenate([np.empty((0, 2)), *(path.vertices for path in collection.get_paths())])


def _compact(values: Any) -> str:
    """Its length and a checksum of where it has gaps; the size of a step; and the steps from value to value."""
    series = np.ravel(values).astype(float)
    is_finite = np.isfinite(series)
    shape = f"{len(series)} values" + f", gaps {zlib.crc32(is_finite.tobytes()):x}" * (not is_finite.all())
    finite = series[is_finite] if is_finite.any() else np.zeros(1)
    tolerance = RANGE_TOLERANCE * np.ptp(finite) + SIZE_TOLERANCE * np.abs(finite).max() + 1e-10
    step = float(f"{tolerance / STEPS_IN_TOLERANCE:.2g}")
    sums = np.add.reduceat(finite, np.arange(0, len(finite), -(-len(finite) // MOST_STORED)))
    moves = np.diff(np.rint(sums / step).astype(np.int64), prepend=0)
    packed = zlib.compress(" ".join(map(str, moves.tolist())).encode())
    return f"{shape}; {step}; {base64.b64encode(packed).decode()}"


def _expanded(compact: str) -> tuple[Any, float]:
    """The stored values, and their tolerance."""
    _, step, packed = compact.split("; ")
    moves = np.array(zlib.decompress(base64.b64decode(packed)).split(), dtype=np.int64)
    return np.cumsum(moves) * float(step), STEPS_IN_TOLERANCE * float(step)


def _change_of_words(stored: str, fresh: str) -> str:
    return "" if stored == fresh else f"was {stored[:120]!r}, is now {fresh[:120]!r}"


def _change_of_numbers(stored: str, fresh: str) -> str:
    if change := _change_of_words(stored.split(";")[0], fresh.split(";")[0]):
        return change
    (old, tolerance), (new, _) = _expanded(stored), _expanded(fresh)
    worst = np.argmax(np.abs(new - old))
    if abs(new[worst] - old[worst]) <= tolerance:
        return ""
    return f"stored value {worst + 1} of {len(old)} was {old[worst]:.6g}, is now {new[worst]:.6g}"


def differences(stored: Record, fresh: Record) -> list[str]:
    """One line for each thing that is drawn differently."""
    return [
        f"{key}: {change}"
        for kind, change_of in (("words", _change_of_words), ("numbers", _change_of_numbers))
        for key in stored[kind] | fresh[kind]
        if (change := change_of(stored[kind].get(key, "absent"), fresh[kind].get(key, "absent")))
    ]
