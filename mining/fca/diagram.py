"""A lattice's line diagram, as SVG. Each attribute is written once, where it first appears."""

from collections.abc import Sequence
from html import escape

import numpy as np
from numpy.typing import NDArray

from ontomine.base.text import printable
from ontomine.mining.fca.lattice import Lattice, depths
from ontomine.mining.fca.rows import Counts

MOST_DRAWN = 60  # more cannot be read
_LETTER, _LINE, _GAP, _MARGIN, _MOST_LINES, _MOST_LETTERS = 6.6, 14, 22, 24, 4, 32
_STYLE = (
    "text{font:12px system-ui,sans-serif;text-anchor:middle;fill:#1c2530}"
    ".name{paint-order:stroke;stroke:#fff;stroke-width:4px;stroke-linejoin:round}"
    ".count{font-size:10px}.new+.count{fill:#fff}line{stroke:#aab4c0}"
    "rect.concept{fill:#fff;stroke:#1f5fa8}rect.new{fill:#1f5fa8}"
)


def diagram(lattice: Lattice, labels: Sequence[str]) -> str:
    """The largest concepts. One has every attribute written at it or on a way up from it."""
    assert lattice.edges is not None
    size = min(len(lattice.counts), MOST_DRAWN)
    edges = lattice.edges[lattice.edges[:, 1] < size]
    intents = lattice.rows.members(lattice.intents[:size]).to_pylist()
    new = [set(intent) for intent in intents]
    for upper, lower in edges.tolist():
        new[lower].difference_update(intents[upper])
    names = [_lines([labels[a] for a in sorted(attributes)]) for attributes in new]
    counts = [f"{count:,}" for count in lattice.counts[:size].tolist()]
    widths = np.array(
        [_LETTER * max(map(len, [*n, c])) for n, c in zip(names, counts, strict=True)]
    )

    depth = depths(size, edges)
    levels = [np.flatnonzero(depth == level) for level in range(depth.max(initial=-1) + 1)]
    x = _positions(levels, edges, widths + _GAP)
    heights = [_LINE * max(len(names[c]) for c in level) + 64 for level in levels]
    y = np.cumsum(heights)[depth] - _MARGIN
    width = max(float((x + widths / 2).max(initial=0)) + _MARGIN, 360)
    height = sum(heights) + _MARGIN

    shapes = [
        f'<line x1="{x[a]:.0f}" y1="{y[a]}" x2="{x[b]:.0f}" y2="{y[b]}"/>'
        for a, b in edges.tolist()
    ]
    for c in range(size):
        intent = ", ".join(labels[a] for a in intents[c]) or "everyone"
        shapes.append(_concept(x[c], y[c], counts[c], names[c], intent))
    if size < len(lattice.counts):
        note = f"The {size} largest of {len(lattice.counts):,} concepts"
        shapes.append(f'<text x="{width / 2:.0f}" y="{height - 8}">{note}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        f'viewBox="0 0 {width:.0f} {height}" role="img"><title>Concept lattice</title>'
        f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def _lines(names: list[str]) -> list[str]:
    if len(names) > _MOST_LINES:
        names = [*names[: _MOST_LINES - 1], f"and {len(names) - _MOST_LINES + 1:,} more"]
    return [n if len(n) <= _MOST_LETTERS else n[: _MOST_LETTERS - 1] + "…" for n in names]


def _concept(x: float, y: int, count: str, names: list[str], intent: str) -> str:
    half = 3 * len(count) + 8
    lines = "".join(
        f'<text class="name" y="{-14 - _LINE * up}">{escape(printable(name))}</text>'
        for up, name in enumerate(reversed(names))
    )
    return (
        f'<g transform="translate({x:.0f} {y})"><title>{escape(printable(intent))}</title>'
        f'<rect class="concept{" new" * bool(names)}" x="{-half}" y="-9" width="{2 * half}" '
        f'height="18" rx="9"/><text class="count" y="3.5">{count}</text>{lines}</g>'
    )


def _positions(
    levels: list[Counts], edges: Counts, widths: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Pull each concept towards its neighbours, level by level, leaving room for the labels."""
    linked = np.eye(len(widths)) * 0.01
    linked[edges[:, 0], edges[:, 1]] = linked[edges[:, 1], edges[:, 0]] = 1
    x = np.zeros(len(widths))
    for level in (levels + levels[::-1]) * 12:
        wanted = linked[level] @ x / linked[level].sum(axis=1)
        order = np.argsort(wanted, kind="stable")
        packed = np.cumsum(widths[level[order]]) - widths[level[order]] / 2
        slack = wanted[order] - packed  # may only grow from left to right
        rising = np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]
        x[level[order]] = packed + rising / 2
    return np.asarray(x - (x - widths / 2).min(initial=np.inf) + _MARGIN)
