"""SVG markup, colours, and text that fits its box. All text reaches a picture through `words`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from html import escape, unescape
from itertools import islice
from math import ceil, inf
from unicodedata import category, east_asian_width, normalize

from attrs import field, frozen

INK, FAINT_INK, PAPER, WHITE = "#2b2622", "#6f665c", "#fffaf0", "#ffffff"
AHEAD, BEHIND = "#2e8b47", "#d1402f"

_PALETTE = ("#e39a0b", "#2b78d0", "#8a4fc0", "#12958f", "#d9578f", "#8d5a34", "#6b8e23", "#5b6b7c")
_FONTS = "Arial, Helvetica, Liberation Sans, sans-serif"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_HEIGHT = 1.12
# Type gets smaller to keep words whole, and then to keep the text whole.
_SMALLEST_UNBROKEN, _SMALLEST_TEXT = 7.0, 4.5
_LONGEST_TEXT = 4_000
_WHOLE_OF_A_CUT_TEXT = re.compile(r"<title>(.*?)</title>", re.DOTALL)
_TYPE_SIZE = re.compile(r'<text [^>]*?font-size="([\d.]+)"')
# In ems. No usual font has a wider letter or sign.
_WIDEST_LETTER = 1.25
# In ems, for bold Arial and its look-alikes.
_LETTER_WIDTHS = {
    letter: width
    for letters, width in (
        ("ijlI .,'’/|", 0.28),
        ("ft-():;![]", 0.33),
        ("r*", 0.39),
        ('z"“”„', 0.5),
        ("aceksvxyJ0123456789#$€£_–", 0.56),
        ("bdghnopquFLTZß?+−×=<>", 0.61),
        ("EPSVXY", 0.67),
        ("ABCDHKNRU&", 0.72),
        ("wGOQ", 0.78),
        ("mM%", 0.87),
        ("W@…—", 0.97),
    )
    for letter in letters
}


@frozen
class Box:
    """A rectangle, by its centre."""

    x: float
    y: float
    width: float
    height: float

    def rows(self, weights: Iterable[float]) -> list["Box"]:
        shares = list(weights)
        top, rows = self.y - self.height / 2, []
        for share in shares:
            height = self.height * share / sum(shares)
            rows.append(Box(self.x, top + height / 2, self.width, height))
            top += height
        return rows

    def columns(self, count: int) -> list["Box"]:
        width = self.width / count
        return [Box(self.x + (n - (count - 1) / 2) * width, self.y, width, self.height) for n in range(count)]

    def tiles(self, count: int) -> list["Box"]:
        """Squares as large as fit, in centred rows."""
        across = max(range(1, count + 1), key=lambda n: min(self.width / n, self.height / ceil(count / n)))
        down = ceil(count / across)
        side = min(self.width / across, self.height / down)
        return [
            Box(
                self.x + (column - (min(across, count - row * across) - 1) / 2) * side,
                self.y + (row - (down - 1) / 2) * side,
                side,
                side,
            )
            for row, column in (divmod(n, across) for n in range(count))
        ]

    def scaled(self, share: float) -> "Box":
        return Box(self.x, self.y, self.width * share, self.height * share)


@frozen
class Picture:
    """`body` is drawn from the top left corner. `alt` says the same in words.

    A board tells where it has drawn its `spaces`, for a page that puts pawns and buttons on them.
    """

    body: str
    width: float
    height: float
    alt: str = ""
    spaces: Mapping[int, Box] = field(factory=dict, eq=False, repr=False)

    def document(self) -> str:
        size = f"0 0 {self.width:.0f} {self.height:.0f}"
        return tag(
            "svg",
            self.body,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=size,
            font_family=_FONTS,
            font_weight="bold",
            text_anchor="middle",
            stroke_linecap="round",
            stroke_linejoin="round",
        )


def tag(name: str, inside: str = "", /, **attributes: str | float) -> str:
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value) if isinstance(value, str) else f"{round(value, 2):g}"}"'
        for key, value in attributes.items()
    )
    return f"<{name}{written}>{inside}</{name}>" if inside else f"<{name}{written}/>"


def placed(body: str, x: float, y: float, *, scale: float = 1) -> str:
    return tag("g", body, transform=f"translate({x:.1f} {y:.1f}) scale({scale:.3g})")


def fitted(picture: Picture, box: Box) -> str:
    """Centred in the box, and as large as fits."""
    scale = min(box.width / picture.width, box.height / picture.height)
    return placed(
        picture.body, box.x - picture.width * scale / 2, box.y - picture.height * scale / 2, scale=scale
    )


def panel(box: Box, fill: str, *, radius: float = 10, **attributes: str | float) -> str:
    left, top = box.x - box.width / 2, box.y - box.height / 2
    return tag("rect", x=left, y=top, width=box.width, height=box.height, rx=radius, fill=fill, **attributes)


def line(path: str, colour: str, width: float, **attributes: str | float) -> str:
    return tag("path", d=path, fill="none", stroke=colour, stroke_width=width, **attributes)


@lru_cache(maxsize=4096)
def words(
    text: str, box: Box, size: float, *, colour: str = INK, halo: str = "", smallest: float = _SMALLEST_TEXT
) -> str:
    """Centred in the box: wrapped, then made smaller, and at last cut short, which `cut_texts` finds."""
    whole = _NOT_IN_XML.sub("", text)
    text, size = whole[:_LONGEST_TEXT], min(size, box.height)
    while size > smallest and not _fits(text, box, size):
        size = max(smallest, size * 0.93)
    lines, body = list(_wrapped(text, box.width / size)), ""
    most = min(_lines_in(box, size), len(lines))
    if is_cut := len(lines) > most > 0 or (most > 0 and text != whole):
        lines = [*lines[: most - 1], _cut_short(lines[most - 1], box.width / size)]
    first = box.y + size * (0.35 - (len(lines) - 1) * _LINE_HEIGHT / 2)
    edge: dict[str, str | float] = (
        {"stroke": halo, "stroke_width": min(5, size / 2), "paint_order": "stroke"} if halo else {}
    )
    for n, row in enumerate(lines):
        y, width = first + n * size * _LINE_HEIGHT, _fixed_width(row, box, size)
        body += tag("text", escape(row), x=box.x, y=y, font_size=size, fill=colour, **edge, **width)
    return tag("g", tag("title", escape(" ".join(text.split()))) + body) if is_cut else body


def cut_texts(body: str) -> list[str]:
    """The texts in a picture that had no room."""
    return [unescape(text) for text in _WHOLE_OF_A_CUT_TEXT.findall(body)]


def smallest_type(body: str) -> float:
    """In a picture that scales none of its words."""
    return min(map(float, _TYPE_SIZE.findall(body)), default=inf)


def text_height(text: str, width: float, size: float) -> float:
    return sum(1 for _ in _wrapped(text[:_LONGEST_TEXT], width / size)) * size * _LINE_HEIGHT + 0.1


def _cut_short(row: str, room: float) -> str:
    while row and text_width(f"{row}…") > room:
        row = row[:-1]
    return f"{row}…"


def _fixed_width(row: str, box: Box, size: float) -> dict[str, str | float]:
    """The font is the reader's, so a row that some font would make too wide is told how wide to be."""
    if len(row) * _WIDEST_LETTER * size <= box.width + 0.01:
        return {}
    return {"textLength": min(text_width(row) * size, box.width), "lengthAdjust": "spacingAndGlyphs"}


def text_width(text: str) -> float:
    """In ems."""
    return sum(_LETTER_WIDTHS.get(letter) or _unlisted_width(letter) for letter in text)


def _unlisted_width(letter: str) -> float:
    if category(letter) in ("Mn", "Me", "Cf"):
        return 0
    if east_asian_width(letter) in "WF":
        return 1 if letter.isalpha() else 1.2
    guess = 0.75 if letter.isupper() else 0.6 if letter.isalpha() else 0.85
    return _LETTER_WIDTHS.get(normalize("NFD", letter)[0], guess)


def _lines_in(box: Box, size: float) -> int:
    return max(1, int(box.height / size / _LINE_HEIGHT))


def _fits(text: str, box: Box, size: float) -> bool:
    room, most = box.width / size, _lines_in(box, size)
    if size > _SMALLEST_UNBROKEN and any(text_width(word) > room for word in text.split()):
        return False
    return next(islice(_wrapped(text, room), most, None), None) is None


def _wrapped(text: str, room: float) -> Iterator[str]:
    """A line break in the text is kept."""
    for paragraph in text.split("\n"):
        row, width = "", 0.0
        for word in paragraph.split():
            if row and width + text_width(f" {word}") > room:
                yield row
                row, width = "", 0
            for letter in f" {word}" if row else word:
                if row and width + text_width(letter) > room:
                    yield row
                    row, width = "", 0
                row, width = row + letter, width + text_width(letter)
        if row:
            yield row


def palette(index: int) -> str:
    return _PALETTE[index % len(_PALETTE)]


def tint(colour: str, strength: float) -> str:
    """Mixed with white, so that ink reads on it."""
    return _mixed(colour, 255, strength)


def readable(colour: str) -> str:
    """Darkened until it reads as text on paper."""
    red, green, blue = bytes.fromhex(colour[1:])
    lightness = 0.3 * red + 0.59 * green + 0.11 * blue
    return _mixed(colour, 0, min(1, 105 / (lightness or 1)))


def _mixed(colour: str, grey: int, strength: float) -> str:
    return "#" + bytes(round(grey + (part - grey) * strength) for part in bytes.fromhex(colour[1:])).hex()
