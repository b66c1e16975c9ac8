"""Writes random games whose rules go through boards and hands again and again, as shortcuts expect."""

import re
from random import Random

COMPONENTS = """\
game "Wordy {seed}"
players 2 to 3
limit 12 turns
track board {first} to {last} in rows of {width}{shape}
kind rank: 1 to {ranks}
kind suit: sun, moon, star
kind piece:
  | name | worth | home: suit |
  | pawn_piece | 1 | sun |
  | rook | 5 | moon |
  | king | -2 | |
die d4: 1 to 4
cards pack: every rank, suit
pile deck of pack face down
pile table face up
each space has:
  stone: player
  unit: piece
  lit = no
  mark = 0
  heat = 0
each player has:
  pile hand {sight}
  shot for each board = no
  called for each suit: rank
the game has:
  total = 0
  trump: suit = sun
  chief: player
  spot: space
define lines = [line(s, d, 3) for s in board for d in [east, west] if size(line(s, d, 3)) is 3]
define around(s) = [item(line(s, d, 2), 2) for d in every direction if size(line(s, d, 2)) is 2]
define before_it(s) = item(board, s.number - {first})
rule deal "Deal.":
  when setup:
    shuffle deck
    for p in players:
      draw 3 from deck onto p.hand
    draw from deck onto table
    set chief = random(players)
    set spot = random(board)
    repeat size(board) times:
      set random(board).stone = random(players)
      set random(board).unit = random(every piece)
      set random(board).lit = random([yes, no])
      set random(board).mark = random(players).seat
      set random(players).shot(random(board)) = yes
    add 1 to random(board).heat
"""
# `<type>` is filled in. `<x=type>` is a new name `x`, which all that is marked `<type+>` may read.
FORMS = {
    "space": ["first(board)", "last(board)", "spot", "?before_it(<space>)", "?first(<space*>)"],
    "player": ["current_player", "chief", "next(<player>)", "seat(2)", "?<space>.stone"],
    "card": ["top(table)", "?top(<player>.hand)", "?first(<card*>)"],
    "suit": ["trump", "moon", "<card>.suit", "<card>.suit", "?<space>.unit.home"],
    "rank": ["<card>.rank"],
    "number": [
        *("2", "turn_number", "total mod 5", "<space>.row", "<space>.mark", "<space>.heat"),
        *("<card>.rank.number", "(<number> + <number>)", "max(<number>, <number>)", "?(6 / <number>)"),
        *("size(<ANY*>)", "size(<ANY*>)", "size(distinct(<ANY*>))", "count(<yesno+> for <x=ANY> in <LIST>)"),
        "sum(<number+> for <x=ANY> in <LIST> if <yesno+>)",
        "max([0] + [<number+> for <x=ANY> in <LIST>])",
        "?min(<number+> for <x=ANY> in <LIST> if <yesno+>)",
        "size([<number+> for <x=ANY> in <LIST> for <x=ANY> in <LIST+> if <yesno+>])",
        "count(<x=space> in <space*> for <same> in board)",
        "(<number> if <yesno> else <number>)",
    ],
    "yesno": [
        *("<space>.stone is <player>", "<space>.stone is none", "<space>.stone is not <space>.stone"),
        *("<space>.lit", "<space>.mark is <number>", "<space>.heat > 0", "<space>.unit in [rook, king]"),
        *("<player>.shot(<space>)", "<player>.called(<suit>) is <rank>", "<space> is <space>"),
        *("<card>.suit is <suit>", "<card>.rank >= <rank>", "<card>.rank.number < <number>"),
        *("<card> in <player>.hand", "<number> <= <number>", "<player> is not <player>"),
        *("<space> in <space*>", "<card> in <card*>", "<number> in <number*>", "<ANY*> is empty"),
        *("(<yesno> and <yesno>)", "(<yesno> and <yesno>)", "(<yesno> or <yesno>)", "(not <yesno>)"),
        *("any(<yesno+> for <x=ANY> in <LIST>)", "all(<yesno+> for <x=ANY> in <LIST> if <yesno+>)"),
        "any(<yesno+> for <x=ANY> in <LIST> for <x=ANY> in <LIST+>)",
        "any(<space> in <x=space*> and <yesno+> for <same> in lines)",
        "any(<x=space>.unit is not none and <same>.unit.worth > <number> for <same> in <space*>)",
        "any(<x=space> is first(board) or before_it(<same>).lit for <same> in <space*>)",
        "any(<x=space>.row is <x=number> and <yesno+> for <first> in board for <same> in 1 to 2)",
        "first(<x=space> for <same> in <space*> if <yesno+>) is <space>",
        "any(all(<x=space>.lit for <same> in <second>) for <x=space*> in lines)",
        "count(<x=card>.suit is <suit> or <same>.rank.number > 3 for <same> in current_player.hand) > 1",
        "?<space>.unit.worth > 0",
    ],
    "space*": [
        *("board", "board", "neighbours(<space>)", "around(<space>)", "line(<space>, west, 4)"),
        *("[<x=space> for <same> in <space*> if <yesno+>]", "[<x=space> for <same> in board if <yesno+>]"),
        *("reachable(<space>, [<x=space> for <same> in board if <yesno+>])", "reachable(<space>, <space*>)"),
        *("(<space*> if <yesno> else <space*>)", "distinct(<space*> + <space*>)", "reversed(board)"),
    ],
    "card*": ["table", "<player>.hand", "pack", *["[<x=card> for <same> in <card*> if <yesno+>]"] * 2],
    "player*": ["players", "[<x=player> for <same> in players if <yesno+>]"],
    "suit*": ["(every suit)", "sorted(distinct(<x=card>.suit for <same> in <card*>))"],
    "number*": ["(1 to 3)", "[5, 2, 9]", "(0 to <number> mod 4)", "[<number+> for <x=ANY> in <LIST>]"],
}
ITEMS = ("space", "space", "space", "card", "card", "player", "suit", "number")
SO_THAT = (
    "size(distinct(c.suit for c in cs)) is 1",
    "size(distinct(c.rank for c in cs)) <= 2 and <yesno>",
    "all(c.suit is first(cs).suit for c in cs)",
    "sum(c.rank.number for c in cs) is <number>",
    "not any(a.rank is b.rank and a is not b for a in cs for b in cs)",
    "count(c.suit is trump for c in cs) < 2",
    "size(cs) is 2 or <yesno>",
    "all(c.rank is first(cs).rank for c in cs) or (size(distinct(c.suit for c in cs)) is 1 and <yesno>)",
)
_MARK = re.compile(r"<(x=)?(\w+\*?)(\+?)>")


def wordy_game(seed):
    return "\n".join(_Writer(seed).file()) + "\n"


class _Writer:
    def __init__(self, seed):
        self.seed, self.random, self.count = seed, Random(seed), 0
        self.is_reckless = self.random.random() < 0.25
        self.forms = {of: [*forms] for of, forms in FORMS.items()}

    def fresh(self):
        self.count += 1
        return f"v{self.count}_"

    def value(self, of, names, depth):
        own = [name for name, type_ in names if type_ == of]
        if own and self.random.random() < (0.5 if of.endswith("*") or of == "number" else 0.85):
            return self.random.choice(own + own[-1:] * 2)
        forms = [form for form in self.forms[of] if self.is_reckless or form[0] != "?"]
        if depth <= 0:
            forms = [form for form in forms if not re.search(r"for|ANY|\*>|<yesno|<number", form)]
        if depth < -1:
            forms = [min(forms, key=lambda form: form.count("<"))]
        return self.filled(self.random.choice(forms).removeprefix("?"), names, depth - 1)

    def filled(self, form, names, depth):
        form = form.replace("<ANY*>", f"<{self.random.choice(ITEMS)}*>")
        binders = [found for found in _MARK.finditer(form) if found[1]]
        new = [(self.fresh(), b[2].replace("ANY", self.random.choice(ITEMS))) for b in binders]
        bound = []

        def fill(mark):
            if mark[1]:
                bound.append(new[len(bound)])
            if mark[1] or mark[2] == "same":
                return bound[-1][0]
            if mark[2] in ("first", "second"):
                return new[mark[2] == "second"][0]
            if mark[2] == "LIST":
                return self.value(f"{bound[-1][1]}*", [*names, *bound[:-1]], depth)
            return self.value(mark[2], [*names, *new] if mark[3] else names, depth)

        return _MARK.sub(fill, form)

    def file(self):
        pick = self.random.choice
        first, (width, rows) = pick([0, 1, 5]), pick([(3, 3), (4, 3), (5, 5), (8, 8), (7, 10), (13, 10)])
        yield COMPONENTS.format(
            seed=self.seed,
            first=first,
            last=first + width * rows - 1,
            width=width,
            shape=pick(["", " as hexagons"]),
            ranks=pick([5, 13, 25]),
            sight=pick(["face up", "face up", "seen by owner"]),
        )
        depth = 2 if width > 5 else 3
        for _ in range(4):
            name, gives = self.fresh(), pick(["yesno", "yesno", "number", "space*", "card*"])
            takes = [(self.fresh(), pick([*ITEMS, "space*"])) for _ in range(pick([1, 2]))]
            yield f"define {name}({', '.join(n for n, _ in takes)}) = {self.value(gives, takes, depth - 1)}"
            twice = f"{name}({', '.join(FORMS[of][0] for _, of in takes)})"
            self.forms["yesno"] += [f"{twice} is {twice}"] * ("<" not in twice)
            self.forms[gives] += [f"{name}({', '.join(f'<{of}>' for _, of in takes)})"] * 2
        names = [("player", "player"), ("pips", "number")]
        group = [*names, ("group", "space*")]
        steps = [
            ("roll pips with d4", names),
            ("let group = <space*>", names),
            ("player chooses s from board if <yesno> as place:", [*group, ("s", "space")]),
            ("  set s.stone = player\n      set s.lit = not s.lit\n      set spot = s", names),
            ("  set s.mark = 0\n      set s.unit = none\n      set player.shot(s) = no", names),
            ("player may choose c from player.hand if <yesno> as play:", [*names, ("c", "card")]),
            ("  put c on table\n      set trump = c.suit\n      set player.called(c.suit) = c.rank", names),
            (
                f"player may choose {pick([1, 2])} to 4 cs from player.hand as meld so that {pick(SO_THAT)}:",
                names,
            ),
            ("  put all cs under deck", names),
            ("if size(deck) > 2: draw 2 from deck onto player.hand", names),
            ("let grown = [spot]\n    repeat pips times:", names),
            (
                "  set grown = distinct(grown + [n for g in grown for n in around(g) if <yesno>])",
                [("n", "space")],
            ),
            *[("set total = (total * 7 + <number>) mod 1009", [*group, ("grown", "space*")])] * 2,
            *[("if <yesno>: add 1 to total", group)] * 2,
            ("for s in <space*>:\n      set total = (total * 7 + s.number) mod 1009", group),
            ("for c in <card*>:\n      set total = (total * 7 + c.rank.number) mod 1009", group),
            ("if turn_number is 6: player wins", names),
        ]
        yield 'rule turn "Play.":\n  when player takes a turn:'
        for step, known in steps:
            is_choice = step.startswith("player")
            yield "    " + (self.seen(step, known, depth) if is_choice else self.filled(step, known, depth))
        yield 'bot fussy "Thinks.":'
        for choice, of in (("place", "space"), ("play", "card"), ("meld", "card")):
            yield f"  at {choice} choose it if {self.seen('<yesno>', [names[0], ('it', of)], depth)}"
        yield f"report summed = {self.value('number', [], depth)}"

    def seen(self, form, names, depth):
        """Mostly it keeps off the hands, which may be hidden."""
        for _ in range(1 if self.is_reckless else 20):
            if (text := self.filled(form, names, depth)).count(".hand") == form.count(".hand"):
                break
        return text
