"""A draft as lines of a rule file, as words to click on, and as a sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent
from typing import Any

from rulekit.view.english.grammar import YOU, after_you, ordinal
from rulekit.view.wording import capitalised, listed
from rulekit.workbench.builder.phrases import (
    CHOICE,
    EACH,
    HOLE,
    LISTS,
    NAME,
    ONE_OR_MANY,
    OTHERWISE,
    Phrase,
    Piece,
    Surroundings,
    sort_of,
    unused,
)
from rulekit.workbench.request import Json

Place = tuple[str | int, ...]
BLANK = "…"
# What somebody has, in the words after `'s`.
_THING = re.compile(r".+?(?= (?:is|has|go|goes|becomes?)\b| ?$)")
# "a space, if the space is GOAL," is better said as "GOAL,", and "a card, if the card shows" with "that".
_NARROWED = re.compile(r"\b(an? (\w+)), if the \2 (?:is ((?:space )?\w+)|((?:shows|has) [^,]+?))(, | and )")
_AFTER_YOU = re.compile(r"\byou (\w+ly )?$")
_WORDS_IN_A_NAME = 6
_SMALL_WORDS = {"a", "an", "the", "and", "to", "of", "with", "from", "on", "your", "is", "are", "for", "by"}


class LineWriter:
    """Leaves out each statement and each test that still has an empty hole."""

    def __init__(self, choices: Iterable[str]) -> None:
        """The names of `choices` are taken."""
        self._choices = set(choices)

    def lines(self, piece: Piece, scope: Surroundings) -> str | None:
        """With a loop round it for each hole that stands for several."""
        several: dict[Phrase, str] = {}
        for found in piece.values():
            if found.phrase.each and found.phrase not in several:
                stem = found.filled.get(NAME) or ("p" if found.phrase.code == "players" else EACH)
                several[found.phrase] = unused(stem, scope, several.values(), piece.phrase.own_names)
        code = self._code(piece, scope, several)
        for phrase, name in reversed(several.items()) if code else ():
            items = _renamed(_own_code(phrase, {*scope, *several.values()}), EACH, name)
            loop = f"for {name} in {items}"
            code = (
                f"{loop}:\n{indent(code or '', '  ')}"
                if phrase.each == "for"
                else f"{phrase.each}({code} {loop})"
            )
        return code

    def _code(self, piece: Piece, scope: Surroundings, several: dict[Phrase, str]) -> str | None:
        if piece.phrase.each:
            return several[piece.phrase]
        code, texts = _own_code(piece.phrase, {*scope, *several.values()}), {}
        for hole, inner in piece.inner(scope):
            found, sort = piece.filled.get(hole), sort_of(hole)
            if hole == CHOICE:
                texts[hole] = found or unused(name_for(piece), self._choices)
                self._choices.add(texts[hole])
            elif hole == NAME:
                texts[hole] = piece.filled[hole]
            elif sort in LISTS:
                items = [*self._items(found or (), inner)]
                texts[hole] = _all_of(items) if sort == "tests" else "\n".join(items)
            elif not (
                text := found
                and (self.lines(found, inner) if sort == "test" else self._code(found, inner, several))
            ):
                return None
            else:
                is_bare = sort in ("event", "timing", "compare", "is", "test") or " " not in _outermost(text)
                texts[hole] = text if is_bare else f"({text})"
        if not texts.get(OTHERWISE):
            code = code.replace(f"\nelse:\n  {{{OTHERWISE}}}", "")
        if texts.get("tests") == "":
            if " if {tests}" not in code:
                return None
            code = code.replace(" if {tests}", "")
        lines = []
        for line in code.split("\n"):
            if (hole := line.strip()[1:-1]) in texts and sort_of(hole) in LISTS:
                lines.append(indent(texts[hole] or "nothing" * (hole[0] == "a"), line.partition("{")[0]))
            else:
                lines.append(_counted(HOLE.sub(lambda found: texts[found[1]], line)))
        return "\n".join(lines)

    def _items(self, pieces: Sequence[Piece], scope: Surroundings) -> Iterator[str]:
        for piece in pieces:
            if text := self.lines(piece, scope):
                yield text
            scope = piece.after(scope)


def _own_code(phrase: Phrase, taken: set[str]) -> str:
    code = phrase.code
    for name in taken.intersection(phrase.own_names) - phrase.needs.keys():
        code = _renamed(code, name, unused(name, taken))
    return code


def _renamed(code: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![.\w]){old}\b", new, code)


def _outermost(code: str) -> str:
    """Without what stands in brackets."""
    while (shorter := re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "_", code)) != code:
        code = shorter
    return code


def _all_of(tests: Sequence[str]) -> str:
    def is_loose(test: str) -> bool:
        return bool(re.search(r" if | or " if tests[1:] else " if ", _outermost(test)))

    return " and ".join(f"({test})" if is_loose(test) else test for test in tests)


def _counted(text: str, before: str = "") -> str:
    return ONE_OR_MANY.sub(
        lambda found: found[1 if (before + text[: found.start()]).split()[-1:] == ["1"] else 2], text
    )


def spoken(piece: Piece, at: Place = (), *, brief: bool = False) -> list[Json]:
    """Its words, each stretch with the place that a click on it changes. A list has its `items`.

    `brief` leaves out what is said of an empty list.
    """
    words = piece.phrase.words
    for found in re.finditer(r"\[([^\]]*)\]", words):
        is_needed = not brief or all(piece.filled.get(hole) for hole in HOLE.findall(found[1]))
        words = words.replace(found[0], found[1] * is_needed)
    said: list[Json] = []
    for number, text in enumerate(HOLE.split(words)):
        place, found_there = (*at, text), piece.filled.get(text)
        if number % 2 == 0:
            said.append({"text": text, "at": at, "sort": piece.phrase.sort})
        elif sort_of(text) in LISTS:
            items = [spoken(item, (*place, n), brief=brief) for n, item in enumerate(found_there or ())]
            said.append({"items": items, "at": place, "sort": LISTS[sort_of(text)]})
        elif found_there:
            said += spoken(found_there, place, brief=brief)
        else:
            said.append({"text": BLANK, "at": place, "sort": sort_of(text), "is_empty": True})
    return [stretch for stretch in said if stretch.get("text") != ""]


def agreeing(said: list[Json]) -> list[Json]:
    """With "you take" for "you ~takes", "your" for "you's" and "1 coin" for "1 coins"."""
    done: list[Json] = []
    for stretch in said:
        if "items" in stretch:
            done.append({**stretch, "items": [*map(agreeing, stretch["items"])]})
            continue
        text = stretch["text"]
        if text.startswith("'s") and done:
            owner, text = done.pop(), text[2:]
            thing = _THING.match(text)
            if thing and (owner["text"].count(" ") > 3 or owner["text"].startswith("whoever")):
                done += [{**stretch, "text": f"the{thing[0]} of "}, owner]
                text = text[thing.end() :]
            else:
                done.append({**owner, "text": "your" if owner["text"] == YOU else f"{owner['text']}'s"})
        if text.startswith("°") and done:
            number = done[-1]["text"]
            done[-1]["text"], text = ordinal(int(number)) if number.isdigit() else number, text[1:]
        before = "".join(earlier.get("text", " ") for earlier in done)
        head, *verbs = text.split("~")
        for rest in verbs:
            verb, gap, rest = rest.partition(" ")
            if verb == "their":
                verb = "your" if (before + head).startswith(f"{YOU} ") else verb
            elif _AFTER_YOU.search(before + head):
                verb = after_you(verb)
            head += verb + gap + rest
        done.append({**stretch, "text": _counted(head, before)})
    return done


def _flat(said: list[Json]) -> str:
    def told(stretch: Any) -> str:
        if "items" not in stretch:
            return str(stretch["text"])
        items = [*map(_flat, stretch["items"])]
        if stretch["sort"] in ("reaction", "promise"):
            return ". ".join(map(capitalised, items))
        return (" and ".join(items) if stretch["sort"] == "test" else listed(items)) or BLANK

    return " ".join("".join(map(told, said)).split())


def words_of(piece: Piece) -> str:
    return _flat(agreeing(spoken(piece, brief=True)))


def sentence_of(piece: Piece) -> str:
    text = re.sub(
        r"\b(you may): you (?!may)(are )?", lambda m: f"{m[1]} {'be ' * bool(m[2])}", words_of(piece)
    )
    text = _NARROWED.sub(
        lambda m: (m[3] or f"{m[1]} that {m[4]}") + (", if " if m[5] == " and " else ", "), text
    )
    return capitalised(text.replace(", then ", ", ")) + "."


def name_for(piece: Piece, *, lasting: bool = False) -> str:
    """From its first words, which a choice asks. A `lasting` one has no numbers, as those may change."""
    clause = re.split("[,;]", re.sub(r"^when |^[^,]* in a game, ", "", words_of(piece)))[0]
    # A choice among pawns is told as in "chooses pawn 4 as the pawn of choice".
    clause = re.sub(r"^[^:]*?\bchooses? one of (?:your|their) (\w+?)s\b.*", r"\1 of choice", clause)
    clause = re.sub(r"(space )?\b\d+\b", "", clause) if lasting else clause
    words = re.findall(r"[^\W_]+", clause.lower().replace("'s", ""))
    while words[:1] in ([YOU], ["your"], ["may"], ["the"]):
        words.pop(0)
    words = words[:_WORDS_IN_A_NAME]
    while words and words[-1] in _SMALL_WORDS:
        words.pop()
    name = "_".join(words)
    return name if name.isidentifier() and "_" in name else f"do_{name or 'it'}"
