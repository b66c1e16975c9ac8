"""The players, pawns, spaces, cards, piles and numbers that a game has to offer."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from rulekit.loader.components.cards import spelling
from rulekit.loader.components.cells import value_name
from rulekit.model import logic
from rulekit.model.components import Variable
from rulekit.model.game import SCORE, Bot, Rule
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PILE, PLAYER, SPACE, YESNO, Type, kind_type
from rulekit.view.english.grammar import after_you, indented_lines, plural
from rulekit.view.english.rules import terms_in_words
from rulekit.view.english.statements import StatementTeller
from rulekit.view.wording import Wording, capitalised, is_plural, seat_name, spaced
from rulekit.workbench.builder.phrases import (
    GAMES_OWN,
    IN_ACTION,
    IN_RULE,
    IN_TEST,
    IS_TYPED,
    Phrasebook,
    hole_for,
    plain,
    sort_for,
)

_MOST_SPACES = 200
_PLAYERS, _BY_WHAT, _OF_THE_GAME = "Players", "By what they have", "In this game"


@frozen
class Measure:
    """A number that each player has. `code` has `{}` for the player. One with a `unit` counts things."""

    code: str
    noun: str
    unit: str = ""

    def most(self, sign: str) -> str:
        if self.unit or is_plural(self.noun.partition(" ")[0]):
            return f"the {'fewest' if sign else 'most'} {self.noun}"
        return f"the {'lowest' if sign else 'highest'} {self.noun}"

    def leaders(self, sign: str) -> str:
        return f"leaders({sign}{self.code.format('p')} for p in players)"


def measures(book: Phrasebook) -> Iterator[Measure]:
    game, parts = book.game, book.parts
    for shown in game.shown:
        if shown.player is not None and shown.value.type == NUMBER and not shown.is_repeat:
            code = _shown_code(book, shown.name, shown.value)
            yield from [Measure(code, plain(shown.label.lower() or spaced(shown.name)))] if code else ()
    for name in parts.tokens:
        yield Measure(f"{{}}.{name}", plain(book.teller.token_nouns(name)[1]), token_words(book, name))
    for name in piles_of(book, PLAYER):
        one = plain(book.teller.noun(CARD))
        where = f" in {book.label(name)}" if book.label(name) == "hand" else f" in the {book.label(name)}"
        yield Measure(f"size({{}}.{name})", plural(one) + where, f"«{one}|{plural(one)}»{where}")
    for state in states(book):
        if (state.holder, state.type, state.each) == (PLAYER, NUMBER, None):
            yield Measure(f"{{}}.{state.name}", book.label(state.name))


def _shown_code(book: Phrasebook, name: str, value: logic.Expr) -> str:
    """State of the same name hides a shown value, and a score may be one that nobody declared."""
    if ("shown", name) in book.game.declarations and all(
        state.name != name for state in book.parts.variables
    ):
        return f"{{}}.{name}"
    locals_read = {
        part.span.text for part in value.walk() if isinstance(part, logic.LocalName) and part.type == PLAYER
    }
    if name != SCORE or len(locals_read) != 1 or not re.fullmatch(r"[\w.()]+", value.span.text):
        return ""
    return re.sub(rf"(?<![.\w]){re.escape(*locals_read)}\b", "{}", value.span.text)


def token_words(book: Phrasebook, name: str) -> str:
    return "«{}|{}»".format(*map(plain, book.teller.token_nouns(name)))


def states(book: Phrasebook) -> list[Variable]:
    """Those that a file declares, and that everybody may see."""
    declared = {name.rpartition(".")[2] for _, name in book.game.declarations}
    return [v for v in book.parts.variables if not (v.tokens or v.secret) and v.name in declared]


def state_of(book: Phrasebook, state: Variable) -> tuple[str, str]:
    """Its code and its words, with holes for its holder and its cell."""
    code, words = state.name, book.label(state.name)
    if state.each:
        code, words = f"{code}({hole_for(state.each, '#3')})", f"{words} for {hole_for(state.each, '#3')}"
    if state.holder == GAME:
        return code, f"the {words}"
    return f"{hole_for(state.holder)}.{code}", f"{hole_for(state.holder)}'s {words}"


def piles_of(book: Phrasebook, holder: Type) -> list[str]:
    return [
        *dict.fromkeys(pile.name for pile in book.parts.piles if pile.holder == holder and not pile.is_box)
    ]


def has_standing(book: Phrasebook) -> bool:
    """Whether the game can tell who is in the lead."""
    return any(define.is_built_in and define.name == "leader" for define in book.probed.defines)


def own_pawns(book: Phrasebook) -> list[str]:
    """The name of each pawn that one player has."""
    return [pawn.name for pawn in book.parts.pawns if pawn.owner == 0]


def constants(book: Phrasebook, of: Type) -> Iterator[tuple[str, str, str]]:
    """The code, the words and the heading of each value that is known on loading."""
    parts = book.parts
    if of.is_kind:
        for value in range(len(parts.kinds[of.name].values)):
            yield spelling(parts, of, value), plain(book.words.value(of, value)), "Which"
    elif of == PILE:
        yield from ((name, book.pile(name), "Piles") for name in piles_of(book, GAME))
    elif of == SPACE:
        names = [value_name(space.name) for space in parts.spaces.values()]
        for name, space in zip(names, parts.spaces.values(), strict=True):
            if name and names.count(name) == 1:
                yield name.upper(), plain(spaced(space.name)), "Named spaces"
        for number in list(parts.spaces)[:_MOST_SPACES]:
            words = plain(book.words.space(number))
            yield words if re.fullmatch(r"[a-z]\d+", words) else str(number), words, "All spaces"


def add_values(book: Phrasebook) -> None:
    _add_players(book)
    _add_pawns_and_spaces(book)
    _add_cards(book)
    _add_numbers(book)
    for of in (*map(kind_type, book.parts.kinds), PILE, SPACE):
        for code, words, heading in constants(book, of):
            book.add(sort_for(of), code, words, heading, needs={}, only=IS_TYPED * code.lstrip("-").isdigit())
    for state in states(book):
        if state.type != YESNO:
            # Any other may be `none`, which can be compared but not used.
            is_safe = state.type == NUMBER or state.type.is_kind or state.initial is not None
            book.add(sort_for(state.type), *state_of(book, state), _OF_THE_GAME * is_safe)
    for name, setting in book.parts.settings.items():
        code = f"{{player}}.{name}" if setting.by_seat else name
        words = f"{{player}}'s {book.label(name)}" if setting.by_seat else f"the {book.label(name)}"
        if setting.type != YESNO:
            book.add(sort_for(setting.type), code, words, "Settings", hint=plain(setting.sentence))
    for of in (CARD, SPACE):
        for name, column in book.parts.columns_of(of).items():
            if column.type == NUMBER or column.type.innermost.is_kind:
                book.add(
                    sort_for(column.type),
                    f"{hole_for(of)}.{name}",
                    f"{hole_for(of)}'s {spaced(name)}",
                    _OF_THE_GAME,
                )
    for of, code, words, hint in defines(book):
        if of != YESNO:
            book.add(sort_for(of), code, words, GAMES_OWN, hint=hint, needs={})


def _add_players(book: Phrasebook) -> None:
    groups = [
        ("players", "everybody", _PLAYERS),
        ("players if other is not player", "everybody else", _PLAYERS),
    ]
    ones = [
        ("next(player)", "the next player", _PLAYERS),
        ("previous(player)", "the player before you", _PLAYERS),
    ]
    ranked = []
    if has_standing(book):
        ranked += [
            ("leaders", "leader", "the leader", _PLAYERS),
            ("stragglers", "straggler", "whoever is last", _PLAYERS),
        ]
    for measure in measures(book):
        for sign in ("", "-"):
            words = f"whoever has {measure.most(sign)}"
            ranked.append((measure.leaders(sign), f"first({measure.leaders(sign)})", words, _BY_WHAT))
    for code, words, heading in groups:
        book.add("player", code, words, heading, IN_ACTION, each="for")
        book.add("player", code, words.replace("every", "some"), heading, IN_TEST, each="any")
        book.add("player", code, words, heading, IN_TEST, each="all")
    for code, one, words, heading in ranked:
        book.add("player", code, words, heading, IN_ACTION, each="for", hint="If several tie, each of them.")
        book.add("player", one, words, heading, unless=IN_ACTION)
    for code, words, heading in ones:
        book.add("player", code, words, heading)
    book.add("player", "next_player", "whoever plays next")
    book.add("player", "current_player", "the player whose turn it is", _PLAYERS)
    for seat in range(book.game.players[0]):
        book.add("player", f"seat({seat + 1})", seat_name(seat), "By seat")
    book.add("player", "last(players)", "the player in the last seat", "By seat")
    book.add("player", "{pawn}.owner", "{pawn}'s owner")


def _add_pawns_and_spaces(book: Phrasebook) -> None:
    names, noun = own_pawns(book), plain(book.teller.noun(PAWN))
    for name in (name for name in names if names.count(name) == 1):
        label = book.label(name)
        book.add("pawn", f"player.{name}", f"your {label}", "Pawns", unless="pawn" * (len(names) == 1))
        if has_standing(book):
            book.add("pawn", f"leader.{name}", f"the leader's {label}", "Pawns")
            book.add("pawn", f"straggler.{name}", f"the last player's {label}", "Pawns")
        book.add("pawn", f"{{player#4}}.{name}", f"{{player#4}}'s {label}", "Pawns")
    if len(names) > 1:
        for each, word, flag in (
            ("for", "each", IN_ACTION),
            ("any", "one", IN_TEST),
            ("all", "each", IN_TEST),
        ):
            book.add("pawn", "player.pawns", f"{word} of your {plural(noun)}", "Pawns", flag, each=each)
        book.add("pawn", "{player#4}.pawn", f"{{player#4}}'s first {noun}", "Pawns")
    for pawn in book.parts.pawns:
        if pawn.owner is None and not pawn.ordinal:
            book.add("pawn", pawn.name, f"the {book.label(pawn.name)}", "Pawns")
    if book.parts.pawns:
        book.add("space", "{pawn}.space", "the space of {pawn}", "Where a pawn is")


def _add_cards(book: Phrasebook) -> None:
    noun = plain(book.teller.noun(CARD))
    for holder in dict.fromkeys(pile.holder for pile in book.parts.piles if pile.holder != GAME):
        for name in piles_of(book, holder):
            book.add(
                "pile", f"{hole_for(holder)}.{name}", f"{hole_for(holder)}'s {book.label(name)}", "Piles"
            )
            if holder == PLAYER:
                book.add("pile", f"{{player#4}}.{name}", f"{{player#4}}'s {book.label(name)}", "Piles")
    if book.parts.cards:
        for end in ("top", "bottom"):
            book.add("card", f"{end}({{pile#2}})", f"the {end} {noun} of {{pile#2}}", "Cards")


def dice_piles(book: Phrasebook) -> list[str]:
    """The shared piles that begin with dice which show numbers."""
    parts = book.parts
    numbered = {
        name
        for name, cards in parts.card_sets.items()
        if cards.faces and parts.dice[parts.faces[cards.faces[0]].die].type == NUMBER
    }
    return [
        pile.name
        for pile in parts.piles
        if pile.holder == GAME and not pile.is_box and pile.starts_with in numbered
    ]


def _add_numbers(book: Phrasebook) -> None:
    for measure in measures(book):
        words = f"{{player}}'s {'number of ' * bool(measure.unit)}{measure.noun}"
        book.add("number", measure.code.format("{player}"), words, _OF_THE_GAME)
    for name in dice_piles(book):
        book.add("number", f"sum(d.number for d in {name})", "the total of the dice", _OF_THE_GAME)
    for name in piles_of(book, GAME):
        words = f"the number of {plural(plain(book.teller.noun(CARD)))} in {book.pile(name)}"
        book.add("number", f"size({name})", words, _OF_THE_GAME)
    for name in book.parts.tokens:
        many = plain(book.teller.token_nouns(name)[1])
        if book.parts.heap(SPACE, name) is not None:
            book.add("number", f"{{space}}.{name}", f"the number of {many} on {{space}}", _OF_THE_GAME)
        book.add("number", f"box.{name}", f"the number of {many} in the box", _OF_THE_GAME)
        book.add("number", f"game.{name}", f"the number of {many} in the pot", _OF_THE_GAME)
    if book.parts.pawns:
        book.add("number", "{pawn}.number", "the number of {pawn}'s space", _OF_THE_GAME)
    book.add("number", "times_this_turn", "how often it has happened in this turn", _OF_THE_GAME, IN_RULE)
    book.add("number", "times", "how often it has happened", _OF_THE_GAME, IN_RULE)
    book.add("number", "round_number", "the number of the round", _OF_THE_GAME)
    book.add("number", "size(players)", "the number of players", _OF_THE_GAME)
    for code, words in (
        ("2 * {number}", "twice {number}"),
        ("{number} / 2", "half of {number}"),
        ("{number} + {number#2}", "{number} plus {number#2}"),
        ("{number} * {number#2}", "{number} times {number#2}"),
    ):
        book.add("number", code, words, "Sums")
    book.add("number", "{number} - {number#2}", "{number} minus {number#2}")
    book.add("number", "-{number}", "minus {number}")


def _claim(name: str, holes: list[str]) -> str:
    """A test of one thing is named for what that does or is, as in `fits`, `can move` and `walled in`."""
    if len(holes) != 1:
        return f"“{name}” is true" + " for " * bool(holes) + " and ".join(holes)
    first = name.partition(" ")[0]
    is_verb = first in ("can", "may", "must") or after_you(first) != first
    return f"{holes[0]} ~{name}" if is_verb else f"{holes[0]} ~is {name}"


def defines(book: Phrasebook) -> Iterator[tuple[Type, str, str, str]]:
    """The type, code, words and meaning of each, but for those that only bots use."""
    game, teller = book.probed, StatementTeller(Wording(book.probed))

    def used_by(owners: Iterable[Rule | Bot]) -> set[str]:
        parts = game.with_defines(part for owner in owners for part in owner.expressions())
        return {game.defines[part.define].name for part in parts if isinstance(part, logic.UseDefine)}

    left_out = used_by(game.bots) - used_by(game.rules) | {"standing"}
    for number, define in enumerate(game.defines):
        types = {part.number: part.type for part in define.body.walk() if isinstance(part, logic.LocalName)}
        is_usable = all(local in types and not types[local].item for local in define.parameters)
        if define.name in left_out or ("define", define.name) not in game.declarations or not is_usable:
            continue
        holes: list[str] = []
        for local in define.parameters:
            hole = hole_for(types[local])
            holes.append(hole_for(types[local], f"#1{len(holes)}") if hole in holes else hole)
        code = define.name + f"({', '.join(holes)})" * bool(holes)
        name = spaced(define.name.removesuffix("_of"))
        about = " for " * bool(holes) + " and ".join(holes)
        if define.body.type == YESNO:
            words = _claim(name, holes)
        else:
            words = f"{holes[0]}'s {name}" if len(holes) == 1 else f"“{name}”{about}"
        meaning = " ".join(indented_lines([next(terms_in_words(evolve(teller, terms=[number])))]))
        yield define.body.type, code, words, capitalised(" ".join(meaning.split()).removeprefix("Here, "))
