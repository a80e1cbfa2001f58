"""Results as an SVG bar chart."""

from collections.abc import Sequence
from html import escape

from .model import Table
from .programs import JOBS
from .report import figure

WIDTH, LEFT, BARS, LINE = 720, 170, 480, 20


def svg(tables: Sequence[Table]) -> str:
    """One panel, on its own scale, for each table that times several programs."""
    shapes, y = [], 0
    for table in tables:
        entries = sorted((e for e in table.entries if e.measured), key=lambda e: e.seconds)
        if len({entry.program for entry in entries}) < 2:
            continue
        y += LINE + 8
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{escape(table.title)}</text>')
        for entry in entries:
            y += LINE
            width = max(1, round(BARS * entry.seconds / entries[-1].seconds))
            colour = "#d9480f" if entry.program is JOBS else "#868e96"
            shapes += [
                f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{escape(entry.label)}</text>',
                f'<rect x="{LEFT}" y="{y - 12}" width="{width}" height="15" fill="{colour}"/>',
                f'<text x="{LEFT + width + 6}" y="{y}">{figure(entry.seconds)} s</text>',
            ]
    size = f'width="{WIDTH}" height="{y + LINE}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])
