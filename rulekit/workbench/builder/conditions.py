"""The conditions that a game has to offer."""

from rulekit.model import logic
from rulekit.model.components import Column, Variable
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PLAYER, SPACE, YESNO, Type, kind_type
from rulekit.view.english.conditions import marked
from rulekit.view.english.grammar import plural
from rulekit.view.wording import spaced
from rulekit.workbench.builder.phrases import (
    COUNTS,
    GAMES_OWN,
    IN_RULE,
    MORE,
    ON_THE_TABLE,
    Phrasebook,
    hole_for,
    plain,
)
from rulekit.workbench.builder.values import (
    defines,
    dice_piles,
    has_standing,
    measures,
    own_pawns,
    piles_of,
    state_of,
    states,
)

_HAVE, _WHO, _HOW_OFTEN = "What a player has", "Who it is", "How often"
_SIGNS = {
    ">=": "at least",
    "is": "exactly",
    "<=": "at most",
    ">": "more than",
    "<": "less than",
    "is not": "not",
}


def add_tests(book: Phrasebook) -> None:
    for sign, words in _SIGNS.items():
        book.add("compare", sign, words, "Compare")
    book.add("is", "is", "~is", "Compare")
    book.add("is", "is not", "~is not", "Compare")
    _about_cards(book)
    _about_spaces(book)
    _about_dice(book)
    _about_players(book)
    _about_time(book)
    _about_the_table(book)
    for of, code, words, hint in defines(book):
        if of == YESNO:
            book.add("test", code, words, GAMES_OWN, hint=hint, needs={})
        elif of == NUMBER:
            _compared(book, code, words, GAMES_OWN, hint)
    book.add("test", "{test} or {test#2}", "either {test} or {test#2}", MORE)
    book.add("test", "not ({test})", "it is not so that {test}", MORE)
    book.add("test", "{number} {compare} {number#2}", "{number} is {compare} {number#2}", MORE)
    book.add("test", "{number} mod 2 is 0", "{number} is even", MORE)
    book.add("test", "{number} mod 2 is 1", "{number} is odd", MORE)
    for name in book.parts.kinds:
        one, other = hole_for(kind_type(name), "#2"), hole_for(kind_type(name), "#3")
        book.add("test", f"{one} {{is}} {other}", f"{one} {{is}} {other}")


def _compared(book: Phrasebook, code: str, words: str, heading: str, hint: str = "") -> None:
    book.add(
        "test", f"{code} {{compare}} {{number#9}}", f"{words} is {{compare}} {{number#9}}", heading, hint=hint
    )


def _about_columns(book: Phrasebook, of: Type, heading: str) -> None:
    columns = book.parts.columns_of(of).values()
    for column in sorted(columns, key=lambda column: column.type != YESNO):
        _about_column(book, of, column, heading)
    for column in (column for column in columns if column.type == NUMBER):
        _about_column(book, of, column, heading, exactly=True)


def _about_column(book: Phrasebook, of: Type, column: Column, heading: str, *, exactly: bool = False) -> None:
    thing, look = hole_for(of), book.words.column_look(column.name)
    cell, label = (
        f"{thing}.{column.name}",
        look.label or spaced(column.name) + " {n}" * (column.type == NUMBER),
    )

    def add(code: str, words: str) -> None:
        book.add("test", code, words, heading)

    def shows(text: str, number: str = "") -> str:
        words = plain(text.replace("{n}", "\0") if number else text.replace("+{n}", "").replace("{n}", ""))
        return f"{thing} shows " + (
            words.replace("\0", number) if "\0" in words else f"{words} {number}".strip()
        )

    if exactly:
        add(f"{cell} is {{number}}", shows(label, "{number}"))
        if look.negative_label:
            add(f"{cell} is -{{number}}", shows(look.negative_label, "{number}"))
    elif column.type == YESNO:
        add(cell, shows(label))
        book.add("test", f"not {cell}", shows(label).replace(" shows ", " does not show ", 1))
    elif column.type == NUMBER:
        add(f"{cell} > 0", shows(f"any {label}"))
        if any(cells[column.name] < 0 for cells in book.parts.rows_of(of).values() if column.name in cells):
            add(f"{cell} < 0", shows(f"any {look.negative_label or spaced(column.name) + ' below 0'}"))
    elif column.type == SPACE:
        add(f"{cell} is not none", f"{thing} has a {spaced(column.name)}")
    elif column.type.is_kind:
        value = hole_for(column.type, "#2")
        add(f"{cell} {{is}} {value}", f"{thing}'s {book.label(column.name)} {{is}} {value}")
    elif column.type.item and column.type.item.is_kind:
        value = hole_for(column.type.item, "#2")
        words = (
            f"{thing} shows {value}"
            if column.side == "front"
            else f"{thing}'s {spaced(column.name)} has {value}"
        )
        add(f"{value} in {cell}", words)


def _about_cards(book: Phrasebook) -> None:
    _about_columns(book, CARD, "The card")
    for pile in book.parts.piles:
        for column in book.parts.card_columns.values() if (pile.holder, pile.sight) == (GAME, "up") else ():
            if column.type.is_kind and not pile.is_box:
                value, top = hole_for(column.type, "#2"), f"the top card of {book.pile(pile.name)}"
                code = f"top({pile.name}).{column.name} is {value}"
                book.add("test", code, f"{top} has the {book.label(column.name)} {value}", ON_THE_TABLE)
    for column in book.parts.card_columns.values():
        for name in piles_of(book, PLAYER) if column.type.is_kind else ():
            value = hole_for(column.type, "#2")
            code = f"any(c.{column.name} is {value} for c in {{player}}.{name})"
            words = f"{{player}}'s {book.label(name)} has a card whose {book.label(column.name)} is {value}"
            book.add("test", code, words, MORE)


def _about_spaces(book: Phrasebook) -> None:
    if not book.parts.spaces:
        return
    here, noun = "The space", plain(book.teller.noun(PAWN))
    book.add("test", "{space} {is} {space#2}", "{space} {is} {space#2}", here)
    _about_columns(book, SPACE, here)
    for name in book.parts.tokens:
        if book.parts.heap(SPACE, name) is not None:
            many = plain(book.teller.token_nouns(name)[1])
            book.add(
                "test",
                f"{{space}}.{name} {{compare}} {{number}}",
                f"{{space}} has {{compare}} {{number}} {many}",
                here,
            )
    _compared(book, "{space}.number", "the number of {space}", here)
    for name in book.parts.tracks if len(book.parts.tracks) + len(book.parts.routes) > 1 else ():
        book.add("test", f"{{space}} in {name}", f"{{space}} is on the {book.label(name)}", here)
    if not own_pawns(book):
        return
    book.add(
        "test",
        "other_pawns is not empty",
        f"another player's {noun} is there",
        here,
        needs={"origin": "space"},
    )
    book.add(
        "test", "other_pawns is empty", f"no other player's {noun} is there", here, needs={"origin": "space"}
    )
    move = "The move"
    book.add("test", "steps > 0", "the move goes forwards", move)
    book.add("test", "steps < 0", "the move goes backwards", move)
    book.add("test", "steps {compare} {number}", "the move is {compare} {number} «step|steps» long", move)
    book.add("test", "{pawn}.space {is} {space#2}", "{pawn} {is} on {space#2}", ON_THE_TABLE)
    book.add(
        "test",
        "distance({space#2}, {pawn}) > 0",
        "{pawn} is beyond {space#2}",
        ON_THE_TABLE * (not book.parts.routes),
    )
    for name in book.parts.routes if len(own_pawns(book)) > 1 else ():
        for place, words in ((1, "is where it began"), (2, "is on the first space of its own way")):
            book.add(
                "test", f"{{pawn}}.space is item({{pawn}}.owner.{name}, {place})", f"{{pawn}} {words}", here
            )
    if len(own_pawns(book)) > 1:
        code = "count(q.space is {space} for q in {player}.pawns) {compare} {number}"
        book.add(
            "test", code, f"{{player}} ~has {{compare}} {{number}} «{noun}|{plural(noun)}» on {{space}}", here
        )


def _about_dice(book: Phrasebook) -> None:
    for name in dice_piles(book):
        alike = f"max(count(d.number is e.number for e in {name}) for d in {name})"
        book.add("test", f"{alike} {{compare}} {{number}}", "{compare} {number} dice are alike", "The dice")
        code = f"count(d.number is {{number#2}} for d in {name}) {{compare}} {{number}}"
        book.add("test", code, "{compare} {number} «die shows|dice show» a {number#2}", "The dice")
        _compared(book, f"sum(d.number for d in {name})", "the total of the dice", "The dice")


def _about_players(book: Phrasebook) -> None:
    for measure in measures(book):
        code = measure.code.format("{player}")
        if measure.unit:
            book.add(
                "test",
                f"{code} {{compare}} {{number}}",
                f"{{player}} ~has {{compare}} {{number}} {measure.unit}",
                _HAVE,
            )
            book.add("test", f"{code} is 0", f"{{player}} ~has no {measure.noun}", _HAVE)
        else:
            _compared(book, code, f"{{player}}'s {measure.noun}", _HAVE)
    for state in states(book):
        code, words = state_of(book, state)
        heading = _HAVE if state.holder == PLAYER else ON_THE_TABLE
        if state.type == NUMBER:
            _compared(book, code, words, heading)
        elif state.type != YESNO:
            value = hole_for(state.type, "#2")
            book.add("test", f"{code} {{is}} {value}", f"{words} {{is}} {value}", heading)
        for holds in (True, False) if state.type == YESNO else ():
            book.add("test", "not " * (not holds) + code, marked_in_words(book, state, holds=holds), heading)
    if has_standing(book):
        for code, words in (("leaders", "in the lead"), ("stragglers", "last")):
            book.add(
                "test",
                f"{{player}} in {code}",
                f"{{player}} ~is {words}",
                _WHO,
                hint="Alone, or with others.",
            )
            book.add("test", f"{{player}} not in {code}", f"{{player}} ~is not {words}", MORE)
    book.add("test", "{player}.seat is {number}", "{player} ~is Player {number}", _WHO, hint="For one child.")
    hint = "For all but one child."
    book.add("test", "{player}.seat is not {number}", "{player} ~is not Player {number}", _WHO, hint=hint)
    book.add("test", "{player} {is} {player#2}", "{player} {is} {player#2}", _WHO)
    for measure in measures(book):
        for sign in ("", "-"):
            book.add(
                "test",
                f"{{player}} in {measure.leaders(sign)}",
                f"{{player}} ~has {measure.most(sign)}",
                _WHO,
            )
    if any(isinstance(found, logic.Finish) for found in book.game.statements()):
        book.add("test", "{player}.finished", "{player} ~has finished", _WHO)
    book.add("test", "{player} in winners", "{player} ~has won", _WHO, unless=IN_RULE)
    book.add("test", "game_over", "the game is over", _HOW_OFTEN, unless=IN_RULE)


def marked_in_words(book: Phrasebook, state: Variable, *, holds: bool) -> str:
    if state.holder == GAME or state.each:
        return f"{state_of(book, state)[1]} is {'yes' if holds else 'no'}"
    told = marked("one", book.label(state.name), "", is_player=state.holder == PLAYER, holds=holds)
    return f"{hole_for(state.holder)} ~{told.predicate}"


def _about_time(book: Phrasebook) -> None:
    for code, words in (
        ("times is {number}", "it is the {number}° time for you"),
        ("times >= {number}", "it is at least the {number}° time for you"),
        ("times is 1", "it is the first time for you"),
        ("times_this_turn is {number}", "it is the {number}° time in this turn"),
        ("times_this_turn <= {number}", "it is one of the first {number} times in this turn"),
        ("times <= {number}", "it is one of your first {number} times"),
        ("times mod {number} is 0", "it is every {number}° time for you"),
    ):
        book.add("test", code, words, _HOW_OFTEN, needs={IN_RULE: "", "player": "player"}, once=COUNTS)
    book.add("test", "round_number {is} {number}", "it {is} round {number}", _HOW_OFTEN)
    _compared(book, "round_number", "the number of the round", _HOW_OFTEN)


def _about_the_table(book: Phrasebook) -> None:
    one = plain(book.teller.noun(CARD))
    for name in piles_of(book, GAME):
        words = f"{book.pile(name)} has {{compare}} {{number}} «{one}|{plural(one)}»"
        book.add("test", f"size({name}) {{compare}} {{number}}", words, ON_THE_TABLE)
    if book.parts.cards:
        book.add("test", "{pile#2} {is} empty", "{pile#2} {is} empty", ON_THE_TABLE)
    _compared(book, "size(players)", "the number of players", ON_THE_TABLE)
    for name, setting in book.parts.settings.items():
        if setting.type == YESNO and not setting.by_seat:
            book.add("test", name, f"“{book.label(name)}” is switched on", ON_THE_TABLE)
