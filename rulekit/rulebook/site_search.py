"""Tunes the theme's search: which page comes first, what else finds it, and how its excerpts read."""

import json
import re
from collections.abc import Mapping
from html import unescape
from unicodedata import combining, normalize
from urllib.parse import unquote

from rulekit.rulebook.chapter import Chapter
from rulekit.rulebook.outline import Stage

INDEX = "search/search_index"
# The last two fields are searched but never shown.
_FIELD_BOOSTS = {"title": 10, "text": 1, "title_aliases": 10, "text_aliases": 1}
# A variant repeats most of its game, and the manual quotes it: any match in the game outweighs theirs.
_GAME_BOOST, _MANUAL_BOOST, _VARIANT_BOOST = 300, 1, 0.5
# A game that has variants on the site is one of its main games.
_MAIN_GAME_BOOST = 2
SEPARATOR = r"""(?:&#?\w+;|[\s\-–—·,.:;!?=/|`"“”„«»()\[\]{}])+"""

_STAGE_ALIASES = {
    Stage.READY: "setup set setting preparation preparing prepare start starting begin",
    Stage.PLAY: "gameplay playing turns",
    Stage.WINNING: "winning winner victory ending",
}
_HEADING_ALIASES = {
    "Object": "goal aim objective",
    "Contents": "components pieces materials equipment",
    "Questions and answers": "faq rulings clarifications",
    "Numbers you can change": "settings options",
}
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
# Letters that Unicode does not take apart into a plain letter and its marks.
_PLAIN = str.maketrans("øłđð\u0131’", "olddi'") | str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"})
_END_OF_A_PART = re.compile(
    r"(<pre\b.*?</pre>)|</(?:t[dh]|d[td]|div|figcaption|summary)>|<br>|</(?:span|a|b)>(?=<\w)", re.DOTALL
)
# Unicode's invisible separator.
_BREAK = "\u2063"


def mark_breaks(html: str, **_: object) -> str:
    """The index drops most tags, which would run cells and captions together."""
    html = html.replace("<thead>", '<thead data-search-exclude="1">')
    return _END_OF_A_PART.sub(lambda found: found[1] or found[0] + _BREAK, html)


def unmark_breaks(html: str, **_: object) -> str:
    """For the page itself, once it is in the index."""
    return html.replace(_BREAK, "")


def _with_breaks(text: str) -> str:
    """A dot parts two pieces of text, unless a block or a sentence ends there."""
    joined, *rest = (part.strip() for part in text.split(_BREAK))
    for part in filter(None, rest):
        parted = re.search(r"(^|[.!?:]|</?(p|pre|li|ol|ul)>)$", joined[-6:]) or re.match(
            "</?(p|li|ol|ul)", part
        )
        joined += f" {part}" if parted else f" · {part}"
    return joined.strip()


def index_files(built: bytes, chapters: Mapping[str, Chapter]) -> dict[str, bytes]:
    """The index that the theme `built`, tuned. `chapters` are by the address of their page."""
    index = json.loads(built)
    index["config"]["fields"] = {"tags": {}} | {name: {"boost": n} for name, n in _FIELD_BOOSTS.items()}
    with_variants = {chapter.family for chapter in chapters.values() if chapter.is_variant}
    for entry in index["docs"]:
        page, _, anchor = unquote(entry["location"]).partition("#")
        entry["title"], entry["text"] = _with_breaks(entry["title"]), _with_breaks(entry["text"])
        title, chapter = _plain_text(entry["title"]), chapters.get(page)
        aliases = _spellings(title)
        if chapter:
            aliases += _section_aliases(chapter, title) if anchor else [chapter.name]
        entry["boost"] = _MANUAL_BOOST if not chapter else _VARIANT_BOOST
        if chapter and not chapter.is_variant:
            entry["boost"] = _GAME_BOOST * (_MAIN_GAME_BOOST if chapter.family in with_variants else 1)
        entry["title_aliases"] = " ".join(aliases)
        entry["text_aliases"] = " ".join(_spellings(_plain_text(entry["text"])))
    text = json.dumps(index, separators=(",", ":"))
    # A page opened from a folder may not fetch the first, and loads the second as a script.
    return {f"{INDEX}.json": text.encode(), f"{INDEX}.js": f"var __index = {text}".encode()}


def _section_aliases(chapter: Chapter, heading: str) -> list[str]:
    stages = (stage for own, stage in chapter.stages.items() if own.split() == heading.split())
    return [_HEADING_ALIASES.get(heading, ""), *(_STAGE_ALIASES.get(stage, "") for stage in stages)]


def _plain_text(html: str) -> str:
    return unescape(re.sub(r"<[^>]*>", " ", html)).strip()


def _spellings(text: str) -> list[str]:
    """How its words are typed on a keyboard without their letters: käfer as kafer and as kaefer."""
    words = (word for word in re.split(SEPARATOR, text.lower()) if not word.isascii())
    return [
        spelling
        for word in words
        for spelling in sorted(
            {_unmarked(word), _unmarked(normalize("NFC", word).translate(_SPELT_OUT))} - {word}
        )
    ]


def _unmarked(word: str) -> str:
    return "".join(letter for letter in normalize("NFKD", word) if not combining(letter)).translate(_PLAIN)
