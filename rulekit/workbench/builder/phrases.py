"""A phrase is a template of rule text with its words. It serves to offer, to write and to read.

Both have the same holes. A hole such as `{player}` is named for the sort of phrase that fills it, and begins
with the likeliest one. One such as `{player#2}` begins empty, as does every `{number}`.

In words, `~takes` and `~their` agree with their subject, and a part in square brackets is left out of a
sentence while its list is empty. In both, `«coin|coins»` follows the number before it, and in words `°` makes
that an ordinal.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any

from attrs import Factory, define, field, frozen

from rulekit.loader.load import analyse
from rulekit.model.game import Game
from rulekit.model.types import Type
from rulekit.view.english.statements import StatementTeller
from rulekit.view.wording import OUT_OF_THE_GAME, Wording

HOLE = re.compile(r"\{([^{}]+)\}")
ONE_OR_MANY = re.compile(r"«([^|»]*)\|([^»]*)»")
# The holes that hold any number of phrases, with the sort of those.
LISTS = {"reactions": "reaction", "promises": "promise", "tests": "test", "actions": "action"}
# The holes that nobody sees: a name that the phrase gives, and the name of its choice.
NAME, CHOICE = "name", "choice"
OTHERWISE = "actions#2"
# What a scope has besides names. In the first two, a hole may stand for several players or pawns.
IN_ACTION, IN_TEST, IN_RULE, IN_INSTEAD = "@action", "@test", "@rule", "@instead"
IN_A_GO, IN_A_WALK = "@go", "@walk"
# That the event has rules to take the place of, and that a number here is read as a space or a value.
HAS_USUAL, IS_TYPED = "@usual", "@typed"
# Values of `once`. Nothing may follow the end of the game, and a count must see all other tests first.
COMES_LAST = ENDS_THE_GAME, COUNTS = "wins", "times"
AS_USUAL = "as usual"
# Before the code of the event that the rule is about.
ON_EVENT = "@on "
TURNS, MISSES_A_TURN = "Turns", "{player} misses a turn"
LAST_HEADINGS = ON_THE_TABLE, GAMES_OWN, MORE = "On the table", "The game's own terms", "More"
# In the list of a phrase that stands for several, each of them.
EACH = "other"
# The names of whoever the rule is about.
OWN = ("player", "pawn", "player.pawn")
_OF_AN_EVENT = {"player": "player", "space": "space", "pawn": "pawn", "origin": "space", "steps": "number"}


@frozen
class Named:
    """A name that is at hand. One with no sort is taken, and not offered."""

    sort: str = ""
    words: str = ""


Surroundings = Mapping[str, Named]


@frozen(slots=False, eq=False)
class Phrase:
    """It is offered under its `heading`. Without one, it is only read.

    It fits where all that it `needs` is at hand, each name with its sort. It is offered there if `only` is
    at hand too, and `unless` is not. It `gives`
    names to its block or, if it has none, to what follows. `names` is what its `{name}` is to be and to mean.
    With `each`, which is `for`, `any` or `all`, its code is a list, and it stands for every item of that.
    A block has one phrase at most of those that share `once`. One that is `single` acts on one player only.
    """

    sort: str
    code: str
    words: str
    heading: str = ""
    needs: Mapping[str, str] = {}
    only: str = ""
    unless: str = ""
    gives: Mapping[str, Named] = {}
    names: tuple[str, Named] | None = None
    each: str = ""
    once: str = ""
    single: bool = False
    hint: str = ""
    # The state that it needs, to be written with it.
    declares: str = ""

    @property
    def key(self) -> str:
        return f"{self.each} {self.code}".lstrip()

    @cached_property
    def holes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(HOLE.findall(self.words + self.code)))

    @cached_property
    def has_block(self) -> bool:
        return "actions" in self.holes

    @cached_property
    def own_names(self) -> list[str]:
        """Those that its code gives to the items of a list."""
        return re.findall(r"\bfor (\w+) in (?![^\n]*:)", self.code)

    def fits(self, scope: Surroundings) -> bool:
        return all(name in scope and scope[name].sort == sort for name, sort in self.needs.items())


@define(eq=False)
class Piece:
    """A phrase, and what is in its holes."""

    phrase: Phrase
    filled: dict[str, Any] = Factory(dict)

    def inner(self, scope: Surroundings) -> Iterator[tuple[str, Surroundings]]:
        """Each hole, with what is at hand in it. An event or a timing that is filled in meanwhile counts."""
        phrase = self.phrase
        if phrase.sort in LISTS.values():
            several = {"test": IN_TEST, "action": "" if phrase.single or phrase.has_block else IN_ACTION}
            scope = {name: named for name, named in scope.items() if name not in (IN_TEST, IN_ACTION)}
            scope |= {flag: Named()} if (flag := several.get(phrase.sort)) else {}
        if phrase.sort == "reaction":
            scope = {**scope, IN_RULE: Named()}
        for hole in phrase.holes:
            inner = {name: named for name, named in scope.items() if name != IS_TYPED}
            inner |= (
                self.given if hole == "actions" else {IS_TYPED: Named()} if hole[-2:] in ("#2", "#3") else {}
            )
            yield hole, inner
            if hole in ("event", "timing") and (found := self.filled.get(hole)):
                scope = {**scope, **found.given}

    @property
    def given(self) -> Surroundings:
        named = {self.filled[NAME]: self.phrase.names[1]} if self.phrase.names and NAME in self.filled else {}
        return {**self.phrase.gives, **named}

    def after(self, scope: Surroundings) -> Surroundings:
        return scope if self.phrase.has_block else {**scope, **self.given}

    def values(self) -> Iterator["Piece"]:
        """The pieces in its own line, at any depth."""
        for found in self.filled.values():
            if isinstance(found, Piece) and found.phrase.sort != "test":
                yield from (found, *found.values())


def sort_of(hole: str) -> str:
    return hole.partition("#")[0]


def sort_for(of: Type) -> str:
    if of.item:
        return f"list of {sort_for(of.item)}"
    return f"kind {of.name}" if of.is_kind else "test" if of.name == "yesno" else of.name


def hole_for(of: Type, mark: str = "") -> str:
    return f"{{{sort_for(of)}{mark}}}"


def unused(stem: str, *taken: Container[str]) -> str:
    names = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(name for name in names if not any(name in names_in_use for names_in_use in taken))


def plain(text: str) -> str:
    """A game's own words must not be taken for a part of a template."""
    return " ".join(re.sub(r"[{}\[\]«»|~°]", "", text).split())


class Phrasebook:
    """The phrases of one game, the likeliest first."""

    def __init__(self, game: Game) -> None:
        self.game, self.parts, self.words = game, game.parts, Wording(game)
        self.teller = StatementTeller(self.words)
        self.events: dict[int, Phrase] = {}
        self._phrases: dict[str, dict[str, Phrase]] = defaultdict(dict)

    @cached_property
    def probed(self) -> Game:
        """The game with a use of `leader` and of each define, as only what is used gets a type."""
        game, player = self.game, "first(players)"
        samples = {"player": player, "p": player, "pawn": f"first({player}.pawns)"}
        for name, lists in (("card", self.parts.card_sets), ("space", self.parts.tracks)):
            samples |= {name: f"first({next(iter(lists))})"} if lists else {}
        uses = ["leader"]
        for (sort, name), (span, *_) in game.declarations.items():
            parameters = re.findall(r"\w+", span.text.lower().partition("=")[0].partition("(")[2])
            if sort == "define" and {*parameters} <= samples.keys():
                uses.append(name + f"({', '.join(samples[each] for each in parameters)})" * bool(parameters))
        laws = "".join(f'law probe_{n} "":\n  always {use} is {use}\n' for n, use in enumerate(uses))
        return _with_laws(_ByText(tuple(file.text for file in game.files), game), laws)

    def add(self, sort: str, code: str, words: str, heading: str = "", *flags: str, **more: Any) -> Phrase:
        """It needs the `flags`, and whatever its code reads of an event."""
        read = (
            re.findall(r"(?<![.\w])\w+", HOLE.sub("", code))
            if sort.split()[0] not in ("event", "slot")
            else ()
        )
        needs = {name: _OF_AN_EVENT[name] for name in read if name in _OF_AN_EVENT} | dict.fromkeys(flags, "")
        phrase = Phrase(sort, code, words, heading, **{"needs": needs, **more})
        return self._phrases[sort].setdefault(phrase.key, phrase)

    def label(self, name: str) -> str:
        return plain(self.words.label(name).rpartition("/")[2]).removeprefix("the ")

    def pile(self, name: str) -> str:
        label = self.label(name)
        return f"the pile {label}" if label == OUT_OF_THE_GAME else f"the {label}"

    def fitting(self, sort: str, scope: Surroundings) -> list[Phrase]:
        """Names at hand come first, the newest first."""
        named = [
            found for name in reversed([*scope]) for found in _about(name, scope[name]) if found.sort == sort
        ]
        named.sort(key=lambda found: found.code not in (*OWN, "space"))
        return named + [found for found in self._phrases[sort].values() if found.fits(scope)]

    def offered(self, sort: str, scope: Surroundings) -> list[Phrase]:
        fitting = (found for found in self.fitting(sort, scope) if found.heading)
        return [found for found in fitting if found.unless not in scope and found.only in ("", *scope)]

    def find(self, sort: str, key: str, scope: Surroundings) -> Phrase | None:
        if takes_numbers(sort) and re.fullmatch(r"0|[1-9][0-9]{0,8}", key):
            return Phrase(sort, key, key)
        return next((found for found in self.fitting(sort, scope) if found.key == key), None)


@frozen
class _ByText:
    texts: tuple[str, ...]
    game: Game = field(eq=False)


@lru_cache(maxsize=2)
def _with_laws(loaded: _ByText, laws: str) -> Game:
    """Kept, as each click on a draft would load it again."""
    game = loaded.game
    return analyse(game.reference, game.overrides, addition=laws, sources=game.sources).checked or game


def takes_numbers(sort: str) -> bool:
    return sort == "number" or (sort.startswith("slot ") and sort.endswith(" number"))


def _about(name: str, named: Named) -> Iterator[Phrase]:
    if not named.sort:
        return
    here = "What has just happened"
    yield Phrase(named.sort, name, named.words, here)
    if named.sort == "pawn" and name not in OWN:
        yield Phrase("player", f"{name}.owner", f"{named.words}'s owner", here)
    if named.sort == "number" and name != "steps":
        yield Phrase("test", f"{name} {{is}} {{number}}", f"{named.words} {{is}} {{number}}", here)
        yield Phrase(
            "test", f"{name} {{compare}} {{number}}", f"{named.words} is {{compare}} {{number}}", here
        )
    elif named.sort.startswith("kind "):
        other = f"{{is}} {{{named.sort}#2}}"
        yield Phrase("test", f"{name} {other}", f"{named.words} {other}", here)
