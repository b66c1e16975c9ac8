"""Draws estimates as SVG: a row for each game or option, and a panel for each thing that was measured."""

from collections.abc import Collection, Sequence
from math import ceil, floor, isfinite, log10
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from attrs import frozen

from rulekit.stats.estimates import Estimate, share
from rulekit.stats.options import CAUTION
from rulekit.stats.simulation import Simulation
from rulekit.syntax.decoding import printable
from rulekit.view.wording import spaced

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_INK, _FAINT, _GRID, _BAND = "#222222", "#666666", "#dddddd", "#f1f1f1"
_MARGIN, _TOP, _PANEL, _GAP, _LETTER, _LANE = 20, 84, 250, 60, 7.5, 9
_LONGEST_NAME = 48
_MOST_TICKS = 5


@frozen
class _Panel:
    """`rows` has each game's estimates: one, or one a seat, or none."""

    title: str
    rows: Sequence[Sequence[Estimate]]
    is_share: bool


def chart(games: Sequence[tuple[str, Simulation]], baselines: Collection[int], about: str) -> str:
    found = [simulation for _, simulation in games]
    panels = [
        _Panel("Turns, on average", [[one.turns] if one.turns else [] for one in found], False),
        _Panel("Wins or shares, by seat", [one.wins for one in found], True),
    ]
    if any(one.unfinished for one in found):
        panels.append(_Panel("Unfinished games", [[share(one.unfinished, one.games)] for one in found], True))
    note = "Lines are 95% intervals. Turns and wins are of finished games. The yardstick is in bold."
    return _drawn("Length and fairness", about, [name for name, _ in games], baselines, panels, note)


def options_chart(found: Simulation, about: str) -> str:
    options = found.options
    panels = [
        _Panel("Offered, in a game", [[one.offered] for one in options], False),
        _Panel("Taken, when offered", [[one.taken] for one in options], True),
        _Panel("Its taker wins", [[one.taker_wins] if one.taker_wins else [] for one in options], True),
    ]
    names = [f"{spaced(one.choice)}: {one.option}" for one in options]
    return _drawn("Options", about, names, (), panels, f"Lines are 95% intervals. {CAUTION}")


def _drawn(
    title: str, about: str, names: Sequence[str], bold: Collection[int], panels: Sequence[_Panel], note: str
) -> str:
    names = [name if len(name) <= _LONGEST_NAME else f"…{name[1 - _LONGEST_NAME :]}" for name in names]
    row_height = max(26, _LANE * max((len(row) for panel in panels for row in panel.rows), default=0) + 12)
    left = 2 * _MARGIN + _LETTER * max(map(len, names), default=0)
    width, bottom = left + len(panels) * (_PANEL + _GAP), _TOP + row_height * len(names)
    height = bottom + 64
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width:g} {height}", role="img")
    svg.attrib |= {"width": f"{width:g}", "font-family": "sans-serif", "font-size": "13"}
    _add(svg, "title", title)
    _add(svg, "rect", width=width, height=height, fill="white")
    _add(svg, "text", title, x=_MARGIN, y=30, font_size=18, font_weight="bold", fill=_INK)
    _add(svg, "text", about[: int((width - 2 * _MARGIN) / _LETTER)], x=_MARGIN, y=50, fill=_FAINT)
    for row, name in enumerate(names):
        top, weight = _TOP + row * row_height, "bold" if row in bold else "normal"
        if row % 2 == 0:
            _add(svg, "rect", x=_MARGIN - 8, y=top, width=width - 24, height=row_height, fill=_BAND)
        _add(svg, "text", name, x=_MARGIN, y=top + row_height / 2 + 4, font_weight=weight, fill=_INK)
    for place, panel in enumerate(panels):
        _draw(svg, panel, left + place * (_PANEL + _GAP), row_height)
    _add(svg, "text", note, x=_MARGIN, y=bottom + 48, font_size=12, fill=_FAINT)
    indent(svg)
    return tostring(svg, encoding="unicode") + "\n"


def _draw(svg: Element, panel: _Panel, left: float, row_height: int) -> None:
    ends = [end for row in panel.rows for e in row for end in (e.low, e.value, e.high) if isfinite(end)]
    # Lengths are drawn from 0, so that a small change looks small.
    ticks = _ticks(min(ends, default=0) if panel.is_share else 0, max(ends, default=1))
    bottom = _TOP + row_height * len(panel.rows)

    def x_of(value: float) -> float:
        return left + _PANEL * min(1, max(0, (value - ticks[0]) / (ticks[-1] - ticks[0])))

    _add(svg, "text", panel.title, x=left, y=_TOP - 10, font_weight="bold", fill=_INK)
    for tick in ticks:
        label = f"{100 * tick:g}%" if panel.is_share else f"{tick:,g}"
        _add(svg, "line", x1=x_of(tick), x2=x_of(tick), y1=_TOP, y2=bottom + 4, stroke=_GRID)
        _add(svg, "text", label, x=x_of(tick), y=bottom + 18, text_anchor="middle", font_size=12, fill=_FAINT)
    for row, estimates in enumerate(panel.rows):
        for lane, estimate in enumerate(estimates):
            y = _TOP + (row + 0.5) * row_height + (lane - (len(estimates) - 1) / 2) * _LANE
            colour = _COLOURS[lane % len(_COLOURS)] if len(estimates) > 1 else _INK
            low, high = x_of(estimate.low), x_of(estimate.high)
            _add(svg, "line", x1=low, x2=high, y1=y, y2=y, stroke=colour, stroke_width=2)
            _add(svg, "circle", cx=x_of(estimate.value), cy=y, r=3.5, fill=colour)
            figure = f"{estimate.value:.1%}" if panel.is_share else f"{estimate.value:,.1f}"
            label = str(lane + 1) if len(estimates) > 1 else figure
            _add(svg, "text", label, x=high + 7, y=y + 3.5, font_size=10, fill=colour)


def _ticks(low: float, high: float) -> list[float]:
    """Round values that take in both ends."""
    span = (high - low) or 1
    unit = 10.0 ** floor(log10(span / _MOST_TICKS))
    step = next(unit * digit for digit in (1, 2, 5, 10, 20) if span / (unit * digit) <= _MOST_TICKS)
    first = floor(low / step)
    return [round(n * step, 10) for n in range(first, max(first + 1, ceil(high / step)) + 1)]


def _add(parent: Element, tag: str, text: str = "", **attributes: object) -> None:
    spelt = {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    # XML cannot hold every character that a file's name can.
    shown = "".join(letter if letter.isprintable() else "?" for letter in printable(text))
    SubElement(parent, tag, spelt).text = shown or None
