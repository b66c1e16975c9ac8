"""Writes small random rule files, which between them use the whole language.

All of them load. Most play to their end, and a few fault or break a law, so that this is compared too.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from attrs import evolve, frozen

from rulekit.loader.upgrade import upgrade

RANKS = ("low", "mid", "high", "peak")
SUITS = ("sun", "moon")
SINGLE = ("number", "yesno", "player", "card", "pile", "pawn", "space", "rank", "suit")
_MOVING = {"player": "player", "space": "space", "pawn": "pawn", "origin": "space", "steps": "number"}
EVENTS = {
    "setup": {},
    "player starts a turn": {"player": "player"},
    "player takes a turn": {"player": "player"},
    "player ends a turn": {"player": "player"},
    "round ends": {},
    "deck runs out": {},
    "player leaves space": _MOVING,
    "player enters space": _MOVING,
    "player overshoots": {"player": "player", "pawn": "pawn", "origin": "space", "spare": "number"},
    "player lands on space": _MOVING,
    "player scores amount": {"player": "player", "amount": "number"},
    "player shows shown": {"player": "player", "shown": "card"},
    "bell rings": {},
}

COMPONENTS = """\
game "Random {seed}"
players {fewest} to {most}
limit 30 turns
setting bonus = {bonus}
tokens coins = {coins}
kind rank: low, mid, high, peak
kind suit:
  | name | worth |
  | sun  | 2     |
  | moon | -1    |
die d4: 1 to 4
die sky: sun, sun, moon
cards pack: {packs} times every rank, suit
pile deck of pack face down
pile discards face up
pile shop showing front
track road 0 to 12{loops}:
  | space | name | gift | slide: space |
  | 2     |      | 2    |              |
  | 3     | FORK |      |              |
  | 5     |      | 1    | 9            |
  | 10    | INN  |      | 1            |
path lane 20 to 22 leaves 3{joins}:
  | space | gift |
  | 21    | 3    |
each player has:
  {pawns} on road
  pile hand seen by owner
  score = 0
  lucky = no
the game has:
  thief on road
  pot = 1
  fuel = 6
  trump: suit = none
  chief: player
  marked: card
each suit has:
  pile stock face up
  tally = 0
each space has:
  visits = 0
each pawn has:
  load = 0
event {{player}} scores {{amount: number}}
event {{player}} shows {{shown: card}}
event bell rings
define worth_of(c) = c.suit.worth + c.rank.number
define beats(a, b) = any(r > b.rank for r in rank if r <= a.rank)
define twice(x) = [x, x]
define upto(a, b) = a to b
"""

HOUSEKEEPING = """\
rule deal "Deal.":
  before setup:
    shuffle deck
    for p in players:
      draw 2 from deck onto p.hand
rule refuel "Only so much may be set off in a turn.":
  before player starts a turn:
    set fuel = 6
rule restock "Gather the cards.":
  when deck runs out:
    put all discards on deck
    if deck is empty: put all pack on deck
    shuffle deck
"""

WIDE_COMPONENTS = """\
setting handicap = 1
set handicap = 3 for seat 1
tokens chips = 3 * size(players)
track grid 31 to 36 in rows of 3
track comb 61 to 69 in rows of 3 as hexagons without b2
track isles 71 to 74 as a map:
  | space | x | y | links |
  | 71    | 0 | 0 | 72 73 |
  | 72    | 1 | 0 | 73    |
  | 73    | 0 | 1 | 74    |
  | 74    | 2 | 2 |       |
track ring 41 to 46 loops
route way{loops}:
  | seat | spaces                     |
  | 1    | 51, 41 to 46, 52           |
  | 2    | 53, 44 to 46, 41 to 43, 54 |
  | 3    | 42 to 45                   |
  | 4    | 55, 46, 41, 56, 57         |
dice cubes: 3 times d4
pile tray of cubes face up
each player has:
  runner on way
  pile cup seen by owner
  pile bag face down known to owner
  plan = 0 seen by owner
  marks for each suit = 0
  owes for each player = 0
  ships for each grid = no seen by owner
each card has:
  level = 0
  tired = no
"""


@frozen
class Scope:
    """`role` is rule, law, bot, report or define. `names` are (name, type); a list's type ends in `*`."""

    role: str
    event: str = ""
    names: tuple[tuple[str, str], ...] = ()
    settable: tuple[tuple[str, str], ...] = ()
    remembers: bool = False

    def having(self, name: str, of: str) -> "Scope":
        return evolve(self, names=(*self.names, (name, of)))


def random_game(seed: int) -> str:
    writer = _WideWriter if seed % 3 == 2 else _Writer
    text = "\n".join(writer(seed).file()) + "\n"
    return _with_secrets_shown(text) if _may_offer_secrets(text) else text


def _may_offer_secrets(text: str) -> bool:
    hidden = ["hand", "deck", "cup", "plan", "ships"]
    for name, value in re.findall(r"(?:let|define) (\w+)(.*)", text):
        hidden += [name] * any(word in value for word in hidden)
    return any(re.search(rf"\b({'|'.join(hidden)})\b", line) for line in re.findall(r"chooses? .* as ", text))


def _with_secrets_shown(text: str) -> str:
    """Options that hang on a secret need a `sees` before them."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "random.rules")
        path.write_text(text, encoding="utf-8")
        upgrade(str(path))
        return path.read_text(encoding="utf-8")


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class _Writer:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.random = Random(seed)
        self.aside = Random(-1 - seed)
        self.count = 0
        self.defines: list[tuple[str, str, str]] = []
        self.choices: list[tuple[str, str | None]] = []
        # Only such a game uses what may be none, 0 or missing without looking first.
        self.reckless = self.chance(0.15)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, *options):
        return options[int(self.random.random() * len(options))]

    def between(self, low: int, high: int) -> int:
        return self.pick(*range(low, high + 1))

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def at_times(self, share: float, template: str, scope: Scope) -> str:
        """The template filled in, or nothing. It leaves the rest of the game as it would be without."""
        self.random, self.aside = self.aside, self.random
        text = self.filled(template, scope, 1) if self.chance(share) else ""
        self.random, self.aside = self.aside, self.random
        return text

    def file(self) -> Iterator[str]:
        fewest = self.between(1, 3)
        yield COMPONENTS.format(
            seed=self.seed,
            fewest=fewest,
            most=fewest + self.between(0, 1),
            bonus=self.pick("1", "2 * 3 - 4", "7 mod 4"),
            coins=self.pick(4, 30),
            packs=self.pick(2, 3),
            loops=self.pick("", "", " loops"),
            joins=self.pick(" joins 8", " joins 8", ""),
            pawns=self.pick("pawn", "2 pawns"),
        )
        for _ in range(self.between(0, 2)):
            name, takes, gives = self.fresh("d"), self.pick("number", "player", "rank"), self.any_type()
            body = self.value(gives, Scope("define").having("arg", takes), 2)
            yield f"define {name}(arg) = {body}"
            self.defines.append((name, takes, gives))
        yield HOUSEKEEPING
        yield from self.main_rule()
        for _ in range(self.between(2, 5)):
            yield from self.rule()
        if self.chance(0.9):
            yield 'rule over "The end.":'
            yield f"  when player ends a turn if turn_number >= {self.between(4, 10)}:"
            yield f"    {self.ending(Scope('rule').having('player', 'player'))}"
        for _ in range(self.between(0, 2) if self.choices else 0):
            yield from self.bot()
        for _ in range(self.between(1, 3)):
            yield from self.law()
        for _ in range(self.between(1, 2)):
            yield f"report {self.fresh('r')} = {self.value(self.pick('number', 'yesno'), Scope('report'), 2)}"
        own = Scope("report").having("player", "player")
        yield self.at_times(0.5, 'shown score = <<number>> "Total"', own)
        yield self.at_times(
            0.5, f"shown extra = <<{SINGLE[self.seed % len(SINGLE)].replace('pile', 'card')}>>", own
        )

    # Declarations

    def main_rule(self) -> list[str]:
        scope = Scope("rule", "player takes a turn").having("player", "player").having("pips", "number")
        body = ["roll pips with d4", "move player.pawn by pips", *self.block(scope, 2)]
        return ['rule walk "Walk.":', "  when player takes a turn:", *_indented(_indented(body))]

    def rule(self) -> list[str]:
        event = self.pick(*EVENTS)
        scope = Scope("rule", event, tuple(EVENTS[event].items()))
        timing = self.pick("when", "when", "when", "before", "instead of")
        guard = self.guard(scope, 0.9 if timing == "instead of" else 0.4)
        if event == "player lands on space" and self.chance(0.3):
            scope = evolve(scope, names=tuple(pair for pair in scope.names if pair[0] != "space"))
            event, guard = f"player lands on {self.pick('INN', '4', 'lane', '(2 to 6)')}", ""
        elif event == "player lands on space" and self.chance(0.3):
            scope, event = scope.having("other", "player"), "player lands on another pawn"
        body = self.block(scope, 2)
        if timing == "instead of" and self.chance(0.5):
            body.append(self.filled("if <<yesno>> or times is 2: go on as usual", scope, 1))
        trigger = [f"{timing} {event}{guard}:", *_indented(body)]
        return [f'rule {self.fresh("rule")} "A rule.":', *_indented(trigger)]

    def guard(self, scope: Scope, share: float) -> str:
        if not self.chance(share):
            return ""
        test = self.value("yesno", scope, 2)
        if ("space", "space") in scope.names and self.chance(0.6):
            place = self.pick("space.gift > 0", "space is FORK", "space in 4 to 9", "space.slide is not none")
            test = self.pick(place, f"{place} and {test}", f"{test} and {place}", f"{place} or {test}")
        return f" if {test}"

    def bot(self) -> Iterator[str]:
        yield f'bot {self.fresh("bot")} "A bot.":'
        scope = Scope("bot").having("player", "player")
        for name, of in [choice for choice in self.choices if self.chance(0.7)] or self.choices[:1]:
            if self.chance(0.1):
                yield f"  at {name} decline"
            elif of is None:
                yield f"  at {name} accept if {self.value('yesno', scope, 2)}"
            else:
                # The option may be a hidden card or pile, and a look at that is a fault.
                inner = scope.having("option", of) if self.reckless or of not in ("card", "pile") else scope
                yield f"  at {name} choose option if {self.value('yesno', inner, 2)}"

    def law(self) -> list[str]:
        form, head = self.pick("always", "sometimes", "when", "after", "after"), self.fresh("law")
        if form in ("always", "sometimes"):
            return [f'law {head} "A law.":', f"  {form} {self.claim(Scope('law'))}"]
        event = self.pick(*EVENTS, "the game ends")
        scope = Scope("law", event, tuple(EVENTS.get(event, {}).items()), remembers=form == "after")
        body = [f"expect {self.claim(scope)}"]
        if self.chance(0.5):
            of, name = self.pick("player", "number", "card", "suit"), self.fresh("x")
            opening = f"for {name} in {self.value(of + '*', scope, 1)}:"
            body += [opening, f"  expect {self.claim(scope.having(name, of))}"]
        if self.chance(0.3):
            name = self.fresh("x")
            body += [f"let {name} = {self.value('number', scope, 1)}", f"if {name} > 1:"]
            body += [f"  expect {self.claim(scope.having(name, 'number'))}"]
        return [
            f'law {head} "A law.":',
            f"  {form} {event}{self.guard(scope, 0.3)}:",
            *_indented(_indented(body)),
        ]

    def claim(self, scope: Scope) -> str:
        claim = self.value("yesno", scope, 3)
        return self.pick(claim, f"{claim} or turn_number < {self.between(2, 12)}")

    # Statements

    def block(self, scope: Scope, depth: int) -> list[str]:
        lines = []
        for _ in range(self.between(1, 1 + depth)):
            kind = self.pick("plain", "plain", "raising", "binding", *["nesting", "nesting"] * (depth > 0))
            if kind == "binding":
                line, scope = self.binding(scope)
                lines.append(line)
            elif kind == "nesting":
                lines += self.nesting(scope, depth - 1)
            elif kind == "raising":
                lines += ["if fuel > 0:", "  subtract 1 from fuel", *_indented(self.raising(scope))]
            else:
                lines += self.plain(scope)
        return lines

    def filled(self, template: str, scope: Scope, depth: int) -> str:
        """Puts an expression in the place of each `<<type>>`. `<<type?>>` may be none."""
        head, *rest = template.split("<<")
        for piece in rest:
            of, tail = piece.split(">>")
            make = self.optional if of.endswith("?") else self.value
            head += make(of.removesuffix("?"), scope, depth) + tail
        return head

    def plain(self, scope: Scope) -> list[str]:
        where = self.pick("on", "on", "under")
        forms = [
            "set <<player>>.score = <<number>> mod 50",
            "add <<number>> mod 9 to <<player>>.score",
            "add 1 to random(players).score",
            "subtract <<number>> mod 5 from pot",
            "add 1 to <<space>>.visits",
            "subtract 1 from <<suit>>.tally",
            "set <<pawn>>.load = <<number>> mod 7",
            "set <<player>>.lucky = <<yesno>>",
            "set trump = <<suit?>>",
            "set chief = <<player?>>",
            "set marked = <<card?>>",
            "give abs(<<number>>) coins to <<player>>",
            "take 1 coin from <<player>>",
            "take all coins from <<player>> to <<player>>",
            "give 2 coins from <<player>> to <<player>>",
            f"put <<card>> {where} <<pile>>",
            f"put all <<pile>> {where} <<pile>>",
            f"put all <<card*>> {where} <<pile>>",
            "shuffle <<pile>>",
            self.pick("place <<pawn>> on <<space>>", "<<player>>.pawn swaps with <<pawn>>"),
            "turn passes to <<player>>",
            "<<player>> misses a turn\nnothing",
            self.pick("end turn afterwards", "nothing"),
            "if turn_number > 2 and <<yesno>>: <<player>> finishes",
            f"if turn_number > 3 and <<yesno>>: {self.ending(scope)}",
        ]
        for name, of in scope.settable:
            # What is set in a loop must not grow without bounds.
            forms += [f"add 1 to {name}" if of == "number" else f"set {name} = <<{of}>>"] * 4
        if scope.event in ("player leaves space", "player enters space"):
            forms += ["stop"] * 6 + ["if pawn.space is FORK and steps > 0: follow lane"] * 12
        return self.filled(self.pick(*forms), scope, 2).split("\n")

    def ending(self, scope: Scope) -> str:
        forms = ("<<player>> wins", "<<player*>> wins", "leaders(p.score for p in players) wins")
        return self.filled(self.pick(*forms, "nobody wins", "everybody wins"), scope, 1)

    def raising(self, scope: Scope) -> list[str]:
        """Statements that may set off more rules."""
        where, drawn = self.pick("onto", "onto", "under"), self.fresh("x")
        form = self.pick(
            "move <<pawn>> by (<<number>> mod 12 - 3)",
            "move <<pawn>> by <<number>> mod 30",
            "jump <<pawn>> to <<space>>",
            f"draw from deck {where} <<pile>>",
            f"draw (<<number>> mod 4) cards from deck {where} <<pile>>",
            f"draw {drawn} from deck {where} <<pile>>\nannounce current_player shows {drawn}",
            f"let {drawn} = <<pile>>\nif {drawn} is not empty: draw from {drawn} {where} <<pile>>",
            "announce (<<player>>) scores (<<number>>)",
            "announce (<<player>>) shows (<<card>>)",
            "announce bell rings",
            "go again where possible",
        )
        return self.filled(form, scope, 1).split("\n")

    def binding(self, scope: Scope) -> tuple[str, Scope]:
        name = self.fresh("x")
        if self.chance(0.3):
            die, of = self.pick(("d4", "number"), ("sky", "suit"))
            return f"roll {name} with {die}", scope.having(name, of)
        of = self.any_type()
        settable = (*scope.settable, (name, of)) if of in ("number", "yesno", "player") else scope.settable
        return f"let {name} = {self.value(of, scope, 2)}", evolve(scope.having(name, of), settable=settable)

    def nesting(self, scope: Scope, depth: int) -> list[str]:
        def body(inner: Scope = scope) -> list[str]:
            return _indented(self.block(inner, depth))

        def otherwise() -> list[str]:
            return ["else:", *body()] if self.chance(0.4) else []

        kind, name = self.pick("if", "for", "repeat", "while", "choice", "choice", "race"), self.fresh("x")
        if kind == "if":
            return [f"if {self.value('yesno', scope, 2)}:", *body(), *otherwise()]
        if kind == "repeat":
            return [f"repeat {self.value('number', scope, 1)} mod 4 times:", *body()]
        if kind == "while":
            test = f"while {name} < 3 and {self.value('yesno', scope, 1)}:"
            return [f"let {name} = 0", test, f"  add 1 to {name}", *body(scope.having(name, "number"))]
        if kind == "for":
            of = self.any_type()
            inner = scope.having(name, of)
            return [f"for {name} in {self.value(of + '*', scope, 1)}{self.filter(inner, 1)}:", *body(inner)]
        if kind == "choice":
            return [*self.choice(self.value("player", scope, 1), scope, body), *otherwise()]
        inner = scope.having(name, "player")
        racers = self.pick("players", self.value("player*", scope, 1))
        until = self.at_times(0.4, " until <<yesno>>", scope)
        flags = ("<<player>> sits out", "if <<player>>.sitting_out: <<player>> sits in")
        return [
            *filter(None, (self.at_times(0.4, flag, scope) for flag in flags)),
            f"race for {name} in {racers}{self.filter(inner, 1)}{until}:",
            *_indented(self.choice(name, inner, body)),
        ]

    def choice(self, who: str, scope: Scope, body: Callable[[Scope], list[str]]) -> list[str]:
        choice, name, of = self.fresh("choice"), self.fresh("x"), self.pick(*SINGLE, "card", None)
        self.choices.append((choice, of))
        if of is None:
            return [f"{who} may as {choice}{self.at_times(0.5, ' if <<yesno>>', scope)}:", *body(scope)]
        inner = scope.having(name, of)
        options = self.value(of + "*", scope, 1) + self.filter(inner, 1)
        return [
            f"{who} {self.pick('chooses', 'may choose')} {name} from {options} as {choice}:",
            *body(inner),
        ]

    # Expressions. Each is a name, a call or in brackets, so it can stand anywhere.

    def any_type(self) -> str:
        return self.pick(*SINGLE, "number", "number", "number*", "number*", "player*", "card*", "number**")

    def filter(self, scope: Scope, depth: int) -> str:
        return f" if {self.value('yesno', scope, depth)}" if self.chance(0.35) else ""

    def value(self, of: str, scope: Scope, depth: int) -> str:
        named = [name for name, found in scope.names if found == of]
        if named and self.chance(0.3 if depth else 0.7):
            return self.pick(*named)
        if depth <= 0 or self.chance(0.15):
            return self.leaf(of, scope)
        if scope.remembers and of != "pile" and self.chance(0.3):
            return f"old({self.value(of, evolve(scope, remembers=False), depth - 1)})"
        if of.endswith("*") and self.chance(0.3):
            return self.comprehension(of[:-1], scope, depth - 1)
        forms = self.list_forms(of) if of.endswith("*") else self.single_forms(of, scope)
        forms.append(f"(<<{of}>> if <<yesno>> else <<{of}>>)")
        if scope.role != "bot" or self.reckless:
            forms += [f"{name}(<<{takes}>>)" for name, takes, gives in self.defines if gives == of] * 3
        if scope.role == "rule" and of in SINGLE:
            forms.append(f"random([<<{of}>>] + <<{of}*>>)")
        if self.reckless and of in SINGLE and self.chance(0.03):
            forms = [f"<<{of}?>>"]
        form = self.pick(*forms)
        if "leaders" in form:
            name, subject = self.fresh("x"), of[:-1]
            score = self.value(self.pick("number", "rank", "yesno"), scope.having(name, subject), depth - 1)
            form = f"leaders({score} for {name} in <<{of}>>)"
        return self.filled(form, scope, depth - 1)

    def comprehension(self, of: str, scope: Scope, depth: int) -> str:
        clauses = ""
        for _ in range(self.pick(1, 1, 1, 2)):
            name, over = self.fresh("x"), self.pick(of, of, "player", "number", "card", "suit")
            source, scope = self.value(over + "*", scope, min(depth, 1)), scope.having(name, over)
            clauses += f" for {name} in {source}{self.filter(scope, min(depth, 1))}"
        return f"({self.value(of, scope, depth)}{clauses})"

    def optional(self, of: str, scope: Scope, depth: int) -> str:
        forms = [f"first(<<{of}*>>)", f"last(<<{of}*>>)", f"item(<<{of}*>>, <<number>>)"]
        forms += {
            "number": ["min(<<number*>>)", "max(<<number*>>)"],
            "rank": ["min(<<rank*>>)", "max(<<rank*>>)"],
            "card": ["top(<<pile>>)", "bottom(<<pile>>)", "item(<<pile>>, 2)"]
            + ["marked"] * (scope.role != "bot"),
            "player": ["chief", "<<pawn>>.owner", "(none if <<yesno>> else <<player>>)"],
            "space": ["<<space>>.slide"],
            "suit": ["trump"],
        }.get(of, [])
        return self.filled(self.pick(*forms), scope, max(0, depth - 1))

    def leaf(self, of: str, scope: Scope) -> str:
        sees_all = scope.role != "bot"
        me = "player" if ("player", "player") in scope.names else "current_player"
        judging = scope.role in ("law", "report")
        forms = {
            "number": [
                "0",
                "1",
                "2",
                "3",
                "(-2)",
                "bonus",
                "pot",
                "turn_number",
                "round_number",
                "box.coins",
            ],
            "yesno": ["yes", "no", f"{me}.lucky", "(turn_number mod 2 is 0)"] + ["game_over"] * judging,
            "player": [me, "current_player", "next_player", "seat(1)"],
            "card": ["first(pack)", "last(pack)", "item(pack, 5)"],
            "pile": ["discards", f"{me}.hand", "sun.stock"] + ["deck", "deck", "shop"] * sees_all,
            "pawn": [f"{me}.pawn", "thief", f"last({me}.pawns)"],
            "space": ["INN", "FORK", f"{me}.pawn.space", "first(lane)"],
            "rank": RANKS,
            "suit": SUITS,
            "number*": ["upto(1, 3)", "reversed(1 to 3)", "[1, 2, 3]", "[2, 0, 2]", "[0, 2 to 3]"],
            "player*": ["players"] * 3 + ["winners"] * judging,
            "card*": ["(c for c in discards)", f"reversed({me}.hand)"] + ["(shop + deck)", "pack"] * sees_all,
            "pawn*": [f"{me}.pawns"],
            "space*": ["lane", "[INN, FORK]"],
            "rank*": ["(every rank)", "reversed(mid to peak)"],
            "suit*": ["suit"],
        }.get(of)
        if forms is None:
            return f"[{self.leaf(of[:-1], scope)}, {self.leaf(of[:-1], scope)}]"
        return self.pick(*forms)

    def list_forms(self, of: str) -> list[str]:
        item = of[:-1]
        forms = [f"[<<{item}>>, <<{item}>>]", f"[<<{item}>>]", f"(<<{of}>> + <<{of}>>)", f"twice(<<{item}>>)"]
        forms += [f"reversed(<<{of}>>)", f"distinct(<<{of}>>)", "leaders"]
        return forms + {
            "number*": ["sorted(<<number*>>)", "upto(<<number>> mod 3, <<number>> mod 5)"] * 2,
            "rank*": ["sorted(<<rank*>>)", "upto(low, <<rank>>)"],
            "card*": ["distinct(<<pile>>)", "(<<pile>> + <<pile>>)"],
            "pawn*": ["<<player>>.pawns"],
        }.get(of, [])

    def single_forms(self, of: str, scope: Scope) -> list[str]:
        some, other = self.any_type(), self.pick("number", *SINGLE[2:])
        if scope.role == "bot" and not self.reckless:
            # A bot may read only the cards that it sees, so it keeps to those of its lists.
            some, other = (
                self.pick("number", "number*", "card*", "player"),
                self.pick("number", "suit", "space"),
            )
            cards = {
                "number": ["sum(worth_of(c) for c in <<card*>>)"],
                "yesno": ["any(beats(c, top(discards)) for c in player.hand if discards is not empty)"],
            }
        else:
            cards = {
                "number": ["worth_of(<<card>>)"],
                "yesno": ["(<<card>> in <<pile>>)", "beats(<<card>>, <<card>>)"],
                "rank": ["<<card>>.rank"] * 2,
                "suit": ["<<card>>.suit"] * 2,
            }
        divisor = "abs(<<number>>)" if self.reckless and self.chance(0.2) else self.pick("2", "3", "(-3)")
        how = (".space", ".itself")[self.count % 2] * (some == "pawn")
        return (
            cards.get(of, [])
            + {
                "number": [
                    *(f"(<<number>> {sign} <<number>>)" for sign in "+-*"),
                    *(f"(<<number>> {sign} {divisor})" for sign in ("/", "mod")),
                    *(f"<<player>>.{field}" for field in ("score", "coins", "seat", "place")),
                    *(f"<<space>>.{field}" for field in ("number", "gift", "visits")),
                    *(
                        "(-<<number>>)",
                        "abs(<<number>>)",
                        "sum(<<number*>>)",
                        "count(<<yesno*>>)",
                        "box.pack",
                    ),
                    *("min(<<number>>, <<number>>)", "max(<<number>>, <<number>>)", "size(<<pile>>)"),
                    *(f"size(<<{some}*>>)", "<<rank>>.number", "<<suit>>.worth", "<<suit>>.tally"),
                    *("<<pawn>>.load", "<<pawn>>.number", "distance(FORK, <<space>>)"),
                ],
                "yesno": [
                    *(f"(<<number>> {sign} <<number>>)" for sign in ("is", "is not", "<", "<=", ">", ">=")),
                    *(f"(<<{some}>>{how} {sign} <<{some}>>)" for sign in ("is", "is not")),
                    *(f"(<<{some}>>{how} {sign} <<{some}*>>)" for sign in ("in", "not in")),
                    *("(<<yesno>> and <<yesno>>)", "(<<yesno>> or <<yesno>>)", "(not <<yesno>>)"),
                    *("any(<<yesno*>>)", "all(<<yesno*>>)", "(<<rank>> < <<rank>>)", "(<<pawn>> in lane)"),
                    *("(<<number>> in <<number>> mod 2 to <<number>> mod 6)", "(<<space>> in 2 to 6)"),
                    *("(<<pile>> is empty)", f"(<<{some}*>> is not empty)", f"(<<{other}?>> is none)"),
                    *("<<player>>.finished", "<<player>>.missing_turn", "<<player>>.lucky"),
                    "(FORK in <<pawn*>>)",
                    "(<<pawn*>> is [INN, FORK])" if self.chance(0.5) else "(<<number**>> is <<number**>>)",
                ],
                "player": [
                    "next(<<player>>)",
                    "previous(<<player>>)",
                    "seat(1 + <<number>> mod size(players))",
                ],
                "card": [
                    "first(<<pile>> + pack)",
                    "last(pack + <<card*>>)",
                    "(top(deck) if size(deck) > 0 else first(pack))",
                ],
                "pile": ["<<suit>>.stock"] + ["<<player>>.hand"] * (scope.role != "bot"),
                "pawn": ["<<player>>.pawn", "last(<<player>>.pawns)"],
                "space": ["<<pawn>>.space", "(INN if <<yesno>> else <<number>> mod 13)"],
                "rank": ["max(<<rank>>, <<rank>>)", "min([peak] + <<rank*>>)"],
                "suit": ["(sun if trump is none else trump)"],
            }[of]
        )


class _WideWriter(_Writer):
    """Adds rows, routes, dice in piles, secrets, state for each, heaps of tokens and choices of several."""

    def file(self) -> Iterator[str]:
        components = super().file()
        yield next(components)
        yield WIDE_COMPONENTS.format(loops=self.pick("", " loops"))
        yield from components

    def plain(self, scope: Scope) -> list[str]:
        if self.chance(0.4):
            return super().plain(scope)
        form = self.pick(
            "add <<number>> mod 5 to <<player>>.marks(<<suit>>)",
            "subtract 1 from <<player>>.owes(<<player>>)",
            "set <<player>>.ships(31 + <<number>> mod 6) = <<yesno>>",
            "set <<player>>.plan = <<number>> mod 4",
            f"give 2 chips to {self.pick('game', '<<space>>', '<<suit>>', '<<player>>')}",
            f"take all chips from {self.pick('game', '<<space>>', '<<suit>>')} to <<player>>",
            f"roll {self.pick('tray', 'current_player.cup', 'cubes')}",
            "if tray is not empty: put top(tray) on <<player>>.cup",
            "put all <<player>>.cup on tray",
            f"for held in <<pile>>: {self.pick('add 1 to held.level', 'set held.tired = not held.tired')}",
            f"for held in <<pile>>: {self.pick('give 1 chip to held', 'take 1 chip from held to game')}",
            self.pick("put all <<player>>.hand on <<player>>.bag", "put all <<player>>.bag on deck"),
            f"{self.pick('<<player>>', '<<player*>>', 'everybody')} sees <<{self.pick('card', 'pile')}>>",
            f"<<player>> sees {self.pick('<<card*>>', '<<player>>.plan', '<<player>>.cup')}",
            self.pick("turn order reverses", "<<player>> misses no turn", "everybody returns"),
        )
        return [self.filled(form, scope, 1)]

    def raising(self, scope: Scope) -> list[str]:
        if self.chance(0.7):
            return super().raising(scope)
        return [self.filled("move <<player>>.runner by (<<number>> mod 9 - 2)", scope, 1)]

    def nesting(self, scope: Scope, depth: int) -> list[str]:
        if self.chance(0.6):
            return super().nesting(scope, depth)
        who, name, choice = self.fresh("x"), self.fresh("x"), self.fresh("choice")
        of, verb = self.pick("number", "card", "suit", "player"), self.pick("chooses", "may choose")
        self.choices.append((choice, of))
        # At most five options, as a condition is tried on every set of them.
        options = f"{self.value(of + '*', scope, 1)}"
        options = (
            f"(item({options}, n) for n in 1 to min(5, size({options})))" if "random" not in options else ""
        )
        options = options or self.leaf(of + "*", Scope("bot"))
        count = self.pick("2", "1 to 3", "(1 + turn_number mod 2) to 2")
        whole = self.pick("", "", f" so that size(distinct({name})) is not 2")
        if self.chance(0.25):
            head = f"{who} {verb} {count} {name} from {options} as {choice} in secret{whole}:"
            body = [f"set {who}.plan = size({name})"]
        else:
            head = f"{who} {verb} {count} {name} from {options} as {choice}{whole}:"
            body = self.block(scope.having(name, of + "*"), depth)
        return [f"let {who} = {self.value('player', scope, 1)}", head, *_indented(body)]

    def single_forms(self, of: str, scope: Scope) -> list[str]:
        square, me = "item(grid, 1 + <<number>> mod 6)", "player" if scope.role == "bot" else "<<player>>"
        linked = "item(comb + isles, 1 + <<number>> mod 12)"
        numbers = [
            *(f"{square}.{member}" for member in ("row", "column")),
            *("<<player>>.marks(<<suit>>)", "<<player>>.owes(<<player>>)", "<<player>>.handicap"),
            *("game.chips", "<<space>>.chips", "<<suit>>.chips", f"{me}.plan", "sum(d.number for d in tray)"),
            f"sum(size(line({square}, way, <<number>> mod 5)) for way in every direction if way.up > 0)",
            "distance(<<player>>.runner, 44)" if self.reckless else "size(<<player>>.way)",
            f"size(neighbours({self.pick(square, '<<space>>', linked)}))",
            f"last(reachable({linked}, [s for s in comb + isles if s.chips <= <<number>> mod 2])).number",
            f"size(reachable({square}, {self.pick('grid', 'neighbours(<<space>>)', '[32, 35, 36]')}))",
            "distance(item(isles, 1 + <<number>> mod 4), 74) + distance(62, item(comb, 8))",
            f"sum(c.level + c.chips for c in {me}.hand) + count(c.tired for c in {me}.hand)",
            f"count(c.suit is <<suit>> for c in {me}.bag)",
            "distance(seat(1).runner, seat(1).runner.space)",
        ]
        if scope.role in ("law", "bot"):
            numbers += [
                f"size(known({me}, {self.pick('deck', 'next_player.hand', 'discards', 'next_player.bag')}))"
            ] * 3
        claims = [f"{me}.ships({square})", "(ahead(<<player>>.runner, <<number>> mod 9) is none)"]
        claims += ["(ahead(<<pawn>>, <<number>> mod 5 - 1) is INN)", "any(d.face is 2 for d in tray)"]
        return super().single_forms(of, scope) + {"number": numbers, "yesno": claims}.get(of, [])
