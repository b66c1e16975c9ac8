"""What a rule of a game can be made to do."""

import re

from rulekit.model import logic
from rulekit.model.game import Slot
from rulekit.model.types import CARD, GAME, NUMBER, PAWN, PLAYER, SPACE, YESNO, kind_type
from rulekit.view.english.grammar import plural
from rulekit.view.english.statements import event_in_words
from rulekit.view.wording import OUT_OF_THE_GAME, capitalised, indefinite, is_plural
from rulekit.workbench.builder.conditions import marked_in_words
from rulekit.workbench.builder.phrases import (
    AS_USUAL,
    ENDS_THE_GAME,
    IN_A_GO,
    IN_A_WALK,
    IN_INSTEAD,
    MISSES_A_TURN,
    MORE,
    TURNS,
    Named,
    Phrasebook,
    hole_for,
    plain,
    sort_for,
)
from rulekit.workbench.builder.values import (
    constants,
    dice_piles,
    has_standing,
    measures,
    own_pawns,
    piles_of,
    state_of,
    states,
    token_words,
)

_CHOICES, _WINNING = "You may, or luck", "Winning"
_BLOCK = ":\n  {actions}"
_ELSE = "\nelse:\n  {actions#2}"
_IF_NOT = "{actions}[; if not, {actions#2}]"


def add_actions(book: Phrasebook) -> None:
    hint = "What would have happened does not."
    book.add("action", "nothing", "nothing happens", "Instead", only=IN_INSTEAD, hint=hint, once="nothing")
    _tokens(book)
    _moves(book)
    _cards(book)
    _turns(book)
    _state(book)
    _choices(book)
    _endings(book)
    _events(book)
    book.add(
        "action", f"if {{tests}}{_BLOCK}{_ELSE}", "if {tests}, then {actions}[; otherwise {actions#2}]", MORE
    )
    book.add("action", "go on as usual", "it goes on as usual", "Instead", IN_INSTEAD, once=AS_USUAL)
    each = ("each", Named("player", "that player"))
    book.add("action", f"for {{name}} in players{_BLOCK}", "for each player: {actions}", MORE, names=each)
    code = f"for {{name}} in players if {{name}} is not player{_BLOCK}"
    book.add("action", code, "for each other player: {actions}", MORE, names=each)


def _written(name: str) -> str:
    """The name of some tokens, for one and for several."""
    one = (
        name[:-2]
        if name.endswith("sses")
        else name[:-3] + "y"
        if name.endswith("ies")
        else name.removesuffix("s")
    )
    return f"«{one}|{name}»"


def _tokens(book: Phrasebook) -> None:
    for name in book.parts.tokens:
        many = plain(book.teller.token_nouns(name)[1])
        some, told = f"{{number}} {_written(name)}", f"{{number}} {token_words(book, name)}"
        on_spaces = [
            (
                f"give all {name} from {{space}} to {{space#2}}",
                f"all the {many} on {{space}} go to {{space#2}}",
            ),
            (f"give {some} from {{space}} to {{space#2}}", f"{told} «goes|go» from {{space}} to {{space#2}}"),
            (f"give {some} to {{space}}", f"{{space}} gets {told} from the box"),
        ]
        for code, words in (
            *(on_spaces if book.parts.heap(SPACE, name) is not None else ()),
            (f"give {some} to {{player}}", f"{{player}} ~gets {told}"),
            (f"take {some} from {{player}}", f"{{player}} ~loses {told}"),
            (f"take {some} from {{player#2}} to {{player}}", f"{{player}} ~takes {told} from {{player#2}}"),
            (f"give {some} from {{player}} to {{player#2}}", f"{{player}} ~gives {told} to {{player#2}}"),
            (f"take all {name} from {{player}}", f"{{player}} ~loses all {many}"),
            (f"give {some} from {{player}} to game", f"{{player}} ~puts {told} in the pot"),
            (f"give all {name} from game to {{player}}", f"{{player}} ~takes all the {many} in the pot"),
        ):
            book.add("action", code, words, capitalised(many))


def _moves(book: Phrasebook) -> None:
    if not book.parts.pawns:
        return

    def add(code: str, words: str, *flags: str, hint: str = "") -> None:
        book.add("action", code, words, "Moving", *flags, hint=hint, single="swaps" in code)

    add("move {pawn} by {number}", "{pawn} moves ahead {number} «space|spaces»")
    add("move {pawn} by -{number}", "{pawn} moves back {number} «space|spaces»")
    for track in dict.fromkeys(pawn.track for pawn in book.parts.pawns):
        if track in book.parts.routes:
            add(f"place {{pawn}} on first({{pawn}}.owner.{track})", "{pawn} goes back to where it began")
        else:
            start = book.parts.tracks[track].spaces[0]
            name = book.parts.spaces[start].name
            code, words, _ = next(
                c for c in constants(book, SPACE) if c[0] == str(start) or (name and c[1] == name)
            )
            add(f"place {{pawn}} on {code}", f"{{pawn}} goes back to {words}")
    add("{pawn} swaps with {pawn#2}", "{pawn} swaps places with {pawn#2}")
    add("jump {pawn} to {space#2}", "{pawn} jumps to {space#2}", hint="That space then does what it does.")
    add("place {pawn} on {space#2}", "{pawn} is put on {space#2}", hint="That space does nothing.")
    add("place pawn on origin", "the move is taken back")
    add("stop", "the move stops here", IN_A_WALK)
    for name, path in book.parts.tracks.items():
        if path.leaves is not None:
            add(f"follow {name}", f"the move goes on along the {book.label(name)}", IN_A_WALK)


def _cards(book: Phrasebook) -> None:
    parts, one = book.parts, plain(book.teller.noun(CARD))
    if not parts.cards:
        return
    some, heading = f"{{number}} «{one}|{plural(one)}»", capitalised(plural(one))
    refilled = {
        part.span.text.lower()
        for _, reaction in book.game.reactions()
        if book.game.events[reaction.event].builtin == "runs_out" and reaction.guard
        for part in reaction.guard.walk()
    }

    def add(code: str, words: str) -> None:
        book.add("action", code, words, heading, single="{card}" in code)

    # How the game itself keeps from drawing more than there is.
    draws = [found for found in book.game.statements() if isinstance(found, logic.Draw)]
    limits = {
        draw.source.span.text.lower(): part.span.text
        for draw in draws
        if draw.count.span.text.lower().startswith("min(")
        for part in draw.count.walk()
        if isinstance(part, logic.UseDefine) and not part.arguments
    }

    def drawn(source: str) -> str:
        if source in refilled and source not in limits:
            return f"draw {{number}} from {source}"
        return f"draw min({limits.get(source, f'size({source})')}, {{number}}) from {source}"

    for name in dice_piles(book):
        add(f"roll {name}", "all the dice are rolled again")
    shared = piles_of(book, GAME)
    decks = [name for name in shared if any(draw.source.span.text.lower() == name for draw in draws)]
    for place, name in enumerate(piles_of(book, PLAYER)):
        own, label = f"{{player}}.{name}", book.label(name)
        # A player's first pile goes without saying.
        onto, out_of, theirs = (
            (f" onto ~their {label}", f" from ~their {label}", f"'s {label}") if place else ("", "", "")
        )
        for deck in decks:
            words = f"{{player}} ~draws {some} from {book.pile(deck)}{onto}"
            add(f"{drawn(deck)} onto {own}", words)
            book.add("action", f"draw {{number}} from {deck} onto {own}", words)
        add(f"put {{card}} on {{player#2}}.{name}", f"{{card}} goes to {{player#2}}{theirs}")
        other = f"{{player#2}}.{name}"
        add(f"{drawn(other)} onto {own}", f"{{player}} ~takes {some} from {{player#2}}{theirs}")
        add(f"{drawn(own)} onto {other}", f"{{player}} ~gives {some}{out_of} to {{player#2}}")
        for pile in shared:
            where = (
                "out of the game" if book.label(pile) == OUT_OF_THE_GAME else f"under the {book.label(pile)}"
            )
            add(f"{drawn(own)} under {pile}", f"{{player}} ~puts {some}{out_of} {where}")
        swap = f"let {{name}} = [c for c in {own}]\n"
        swap += f"put all [c for c in {other} if c not in {{name}}] on {own}\nput all {{name}} on {other}"
        words = f"{{player}} ~swaps {label if is_plural(label) else plural(label)} with {{player#2}}"
        book.add("action", swap, words, heading, single=True, names=("swapped", Named()))
        if any(pile.name == name and pile.sight == "owner" for pile in parts.piles):
            add(f"everybody sees {own}", f"everybody sees {{player}}'s {label}")
    add("put {card} on {pile#2}", "{card} goes on {pile#2}")
    add("put {card} under {pile#2}", "{card} goes under {pile#2}")
    add("put all {pile#2} on {pile#3}", "all of {pile#2} goes on {pile#3}")
    add("shuffle {pile#2}", "{pile#2} is shuffled")


def _turns(book: Phrasebook) -> None:
    book.add("action", "go again", "you go again", TURNS, IN_A_GO, once="go")
    book.add("action", MISSES_A_TURN, "{player} ~misses a turn", TURNS)
    if any(isinstance(found, logic.RaceFor) for found in book.game.statements()):
        book.add("action", "{player} sits out", "{player} ~sits out the next race", TURNS)
    book.add("action", "end turn", "your turn ends", TURNS, IN_A_GO, once="go")
    book.add("action", "turn passes to {player}", "{player} ~takes the next turn", TURNS, single=True)
    book.add("action", "turn order reverses", "play goes round the other way", TURNS)
    book.add("action", "{player} misses no turn", "{player} ~does not miss a turn after all", TURNS)


def _state(book: Phrasebook) -> None:
    heading = "Scores and marks"
    for state in sorted(states(book), key=lambda state: (state.holder != PLAYER, bool(state.each))):
        code, words = state_of(book, state)
        if state.type == YESNO:
            for holds in (True, False):
                told = marked_in_words(book, state, holds=holds)
                book.add("action", f"set {code} = {'yes' if holds else 'no'}", f"from now on {told}", heading)
            continue
        goes, becomes = ("go", "become") if is_plural(book.label(state.name)) else ("goes", "becomes")
        if state.type == NUMBER:
            book.add("action", f"add {{number}} to {code}", f"{words} {goes} up by {{number}}", heading)
            book.add(
                "action", f"subtract {{number}} from {code}", f"{words} {goes} down by {{number}}", heading
            )
        value = hole_for(state.type, "#2")
        book.add("action", f"set {code} = {value}", f"{words} {becomes} {value}", heading)


def _choices(book: Phrasebook) -> None:
    def add(code: str, words: str, names: tuple[str, Named] | None = None) -> None:
        book.add("action", code, words, _CHOICES, names=names)

    add(f"{{player}} may as {{choice}}{_BLOCK}{_ELSE}", f"{{player}} may: {_IF_NOT}")
    for name in book.parts.tokens:
        code = f"{{player}} may as {{choice}} if {{player}}.{name} >= {{number}}:\n"
        code += f"  take {{number}} {_written(name)} from {{player}}\n  {{actions}}{_ELSE}"
        add(code, f"{{player}} may pay {{number}} {token_words(book, name)}, and then {_IF_NOT}")
    used = "{player}.{name}"
    code = f"{{player}} may as {{choice}} if {used} < {{number}}:\n  add 1 to {used}\n  {{actions}}{_ELSE}"
    words = f"{{number}} «time|times» in a game, {{player}} may: {_IF_NOT}"
    declares = "each player has:\n  {name} = 0"
    book.add("action", code, words, _CHOICES, names=("jokers_used", Named()), declares=declares)
    offers = [("players if {name} is not {player}", "another player", "chosen", "player", "player")]
    if len(own_pawns(book)) > 1:
        noun = plain(book.teller.noun(PAWN))
        words = f"one of ~their {plural(noun)}"
        offers.append(("{player}.pawns", words, "chosen_pawn", "pawn", noun))
        for route in book.parts.routes:
            source = f"{{player}}.pawns if {{name}}.space is not first({{player}}.{route})"
            offers.append((source, f"{words} that has set out", "chosen_pawn", "pawn", noun))
    for name in piles_of(book, PLAYER):
        if all(pile.sight in ("owner", "up") for pile in book.parts.piles if pile.name == name):
            noun = plain(book.teller.noun(CARD))
            offers.append(
                (
                    f"{{player}}.{name}",
                    f"{indefinite(noun)} from the {book.label(name)}",
                    "chosen_card",
                    "card",
                    noun,
                )
            )
            for column in (column for column in book.parts.card_columns.values() if column.type.is_kind):
                value = hole_for(column.type, "#2")
                source = f"{{player}}.{name} if {{name}}.{column.name} is {value}"
                words = f"{indefinite(noun)} whose {book.label(column.name)} is {value}"
                offers.append((source, words, "chosen_card", "card", noun))
    for name in book.parts.kinds:
        noun = plain(book.teller.noun(kind_type(name)))
        offers.append((f"every {name}", indefinite(noun), f"chosen_{name}", sort_for(kind_type(name)), noun))
    for source, words, stem, sort, noun in offers:
        names, code = (
            (stem, Named(sort, f"the chosen {noun}")),
            f"{{name}} from {source} as {{choice}}{_BLOCK}{_ELSE}",
        )
        add(f"{{player}} may choose {code}", f"{{player}} may choose {words}, and then {_IF_NOT}", names)
        if sort != "card" or " if " not in source:
            told = f"{{player}} ~chooses {words}, and then {{actions}}[; with none, {{actions#2}}]"
            add(f"{{player}} chooses {code}", told, names)
    for name, die in book.parts.dice.items():
        is_spun = book.words.is_spinner(name)
        words = (
            f"the {book.label(name)} is spun"
            if is_spun
            else "a die is rolled"
            if len(book.parts.dice) == 1
            else f"the {book.label(name)} is rolled"
        )
        add(
            f"roll {{name}} with {name}",
            words,
            ("thrown", Named(sort_for(die.type), f"the new {'spin' if is_spun else 'roll'}")),
        )
    if not book.parts.dice:
        add("let {name} = random(1 to 6)", "a die is rolled", ("thrown", Named("number", "the roll")))


def _endings(book: Phrasebook) -> None:
    def add(code: str, words: str) -> None:
        book.add("action", code, words, _WINNING, once=ENDS_THE_GAME, single=True)

    add("{player} wins", "{player} ~wins")
    if has_standing(book):
        add("leaders win", "whoever is in the lead wins")
    for sign in ("", "-"):
        for measure in measures(book):
            add(f"{measure.leaders(sign)} wins", f"whoever has {measure.most(sign)} wins")
    add("everybody wins", "everybody wins")
    add("nobody wins", "the game ends, and nobody wins")
    book.add("action", "{player} finishes", "{player} ~is out, and the others play on", _WINNING)


def _events(book: Phrasebook) -> None:
    for event in (event for event in book.game.events if not event.builtin):
        holes: dict[Slot, str] = {}
        for slot in event.slots:
            hole = hole_for(slot.type)
            holes[slot] = hole_for(slot.type, f"#{len(holes) + 1}") if hole in holes.values() else hole
        code = " ".join(holes[part] if isinstance(part, Slot) else part for part in event.phrase)
        words = event_in_words(event, [*holes.values()])
        words = re.sub(r"^(\{[^}]*\} (?:\w+ly )?)(?=\w)", r"\1~", words)
        book.add(
            "action",
            f"announce {code}",
            words,
            "What the game does",
            hint="The game's rules for that are followed.",
            needs={},
        )
