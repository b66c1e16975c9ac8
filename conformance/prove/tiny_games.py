"""Writes games small enough to play out in every way, and full of what merging positions can get wrong.

Each game takes a few themes. Its rules, bots, laws and reports are drawn from those, so that they meet.
"""

from random import Random

from attrs import frozen

_HEAD = """\
game "Tiny"
players {players}
limit {limit} turns
die coin: 0 to 1
cards pack:
  | copies | {side}pips |
{rows}
cards extra:
  | {side}pips |
  | {extra} |
dice cubes: 1 times coin
pile deck of pack {deck}
pile table {table}
pile away face down
pile spare of extra face up
pile cup of cubes {cup}
track road 0 to 4
each player has:
  pawn on road
  score = 0
{private}the game has:
  last = 0
  points = 0
  fuel = {fuel}
{marked}event {{player}} scores
event {{player}} mixes {{card}}
"""
_ROWS = (
    "  | 1 | 1 |\n  | 1 | 2 |\n  | 1 | 3 |",
    "  | 2 | 1 |\n  | 1 | 2 |",
    "  | 1 | 1 |\n  | 1 | 2 |",
    "  | 2 | 1 |",
)
# In any part, WIN stands for one of these, and TEST for one of the game's tests.
_OUTCOMES = (
    *["player wins", "add 1 to player.score"] * 3,
    "nobody wins",
    "set last = 1",
    "add 2 to points",
    "next(player) wins",
)


@frozen
class Theme:
    """`tests` are for rules, laws and reports. `views` are conditions for bots, at any choice."""

    statements: tuple[str, ...]
    tests: tuple[str, ...] = ()
    views: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()


_ALWAYS = Theme(
    (
        "if TEST: WIN",
        "player may as dare:\n  WIN\nelse: set last = 1",
        "player chooses n from 0 to 1 as number:\n  if n is last: WIN",
        "player may as dare if last is 0: WIN",
        "roll n with coin\nset last = n",
        "if player.score is 1: next(player) misses a turn",
    ),
    ("last is 0", "player.score > 0", "player.score < 2", "turn_number < 2", "size(winners) < 2"),
    ("last is 0", "player.score > 0", "yes", "no"),
)
_REFILL = "when deck runs out:\n  put all table on deck\n  put all away on deck\n  shuffle deck"
_CARD_TESTS = (
    "deck is empty or top(deck).pips is 1",
    "size(deck) > 1 and bottom(deck).pips is 2",
    "size(deck) < 2 or top(deck).pips <= bottom(deck).pips",
    "any(k.pips is 2 for k in table)",
    "size(table) < 2",
)
_GUESS = "player chooses n from 1 to 2 as number:\n  if n is {}.pips: WIN"
_HOLDING = "if deck is not empty:\n  let c = END(deck)\n  shuffle deck\n  "
_THEMES = {
    "cards": Theme(
        (
            "shuffle deck",
            "draw c from deck onto table\nif c.pips is 2: WIN",
            "draw c from deck onto away\n" + _GUESS.format("c"),
            "draw c from deck under table\n" + _GUESS.format("c"),
            "draw min(2, size(deck)) from deck onto table",
            "shuffle deck\nput all deck on away\nput all away on deck",
            "put all deck on away\nplayer chooses n from 1 to 2 as number:\n"
            "  if away is not empty and top(away).pips is n: WIN",
            "player chooses n from 1 to 2 as number:\n  draw c from deck onto table\n  if c.pips is n: WIN",
            "put all table under deck",
            "put all deck on table",
            "put all spare on deck",
            "shuffle table",
            "player may choose c from table as card: put c under deck",
            "player chooses c from deck as card:\n  if c.pips is 2: WIN",
        ),
        _CARD_TESTS,
        ("deck is empty or top(deck).pips is 1", "any(k.pips is 2 for k in table)", "size(deck) > 1"),
        (_REFILL,),
    ),
    "changing": Theme(
        (
            "if deck is not empty: add 1 to END(deck).level\nshuffle deck",
            "if deck is not empty: set END(deck).level = 1",
            "set first(pack).level = 1",
            "draw c from deck onto table\nif c.level > 0: WIN\nset c.level = 1",
            "draw c from deck onto away\nadd 1 to c.level\n" + _GUESS.format("c"),
            "player may choose c from table as card:\n  if c.level > 0: WIN\n  set c.level = 1",
            "player chooses c from deck as card:\n  if c.level > 0: WIN",
            "if deck is not empty: give 1 wound to END(deck)",
            "give 1 wound to last(pack)",
            "draw c from deck onto table\nif c.wounds > 0: WIN\ngive 1 wound to c",
            "shuffle deck\nif box.wounds is 2: WIN",
            "draw from deck onto player.bag\nshuffle player.bag\nplayer may as dare: WIN",
            "put all deck on player.bag\ndraw min(1, size(player.bag)) from player.bag onto away\n"
            "player may as dare: WIN",
            "put all player.bag on deck\nshuffle deck",
        ),
        (
            "deck is empty or top(deck).level is 0",
            "sum(k.level for k in pack) < 2",
            "all(k.wounds is 0 for k in deck)",
            "box.wounds > 0",
            "LAW all(k.pips is 1 for k in known(seat(1), seat(1).bag))",
        ),
        (
            "any(k.pips is 2 for k in player.bag)",
            "any(k.level > 0 for k in table)",
            "any(k.wounds > 0 for k in deck)",
        ),
        ("when deck runs out:\n  put all pack on deck\n  shuffle deck",),
    ),
    "held": Theme(
        (
            _HOLDING + "if c is top(deck): WIN",
            _HOLDING + "player may choose x from [c] as card: WIN",
            _HOLDING + "put all deck on table\n  player chooses x from table as card:\n    if x is c: WIN",
            _HOLDING + "put c on away",
            _HOLDING + _GUESS.format("c").replace("\n", "\n  "),
            "if deck is not empty: announce player mixes (END(deck))",
            "set marked = END(deck)\nshuffle deck",
            "if marked is not none:\n  player may choose x from [marked] as card: WIN",
            "if marked is not none: put marked on table",
            "draw c from deck onto table\nif c is marked: WIN",
            "player may choose c from pack as card:\n  if c is top(deck): WIN",
            "let c = random(pack)\nplayer chooses x from pack as card:\n  if x is c: WIN",
            "put all pack on table\nlet c = random(table)\n"
            "player chooses x from table as card:\n  if x is c: WIN",
            "for c in deck:\n  shuffle deck\n  if c is top(deck): add 1 to player.score",
            "if first(pack) is top(deck): WIN",
            "roll k with coin\nput item(pack, k + 1) on away\n" + _GUESS.format("top(away)"),
            "if size(deck) > 1:\n  let c = top(deck)\n  let d = item(pack, 2)\n  shuffle deck\n"
            "  player chooses x from [c, d] as card:\n    if x.pips is 2: WIN",
            "player chooses c from pack as card:\n  put c on away\n"
            "  next(player) chooses n from 1 to 2 as number:\n    if n is c.pips: WIN",
        ),
        (*_CARD_TESTS, "marked is none or marked in table", "marked is not top(deck)"),
        ("deck is empty or top(deck).pips is 1",),
        (_REFILL, "when player mixes card:\n  shuffle deck\n  player may choose x from [card] as card: WIN"),
    ),
    "known": Theme(
        (
            _HOLDING + "for e in spare:\n    put e under deck\n    player sees e\n  put c on away\n"
            "  player may as dare: WIN",
            _HOLDING + "player sees c\n  player may as dare: WIN",
            "if deck is not empty: player sees END(deck)\nplayer may as dare: WIN",
            "everybody sees deck",
            "shuffle deck\nput all deck on away\nput all away on table\nput all table on deck\n"
            "player may as dare:\n  if deck is not empty and top(deck).pips is 1: WIN",
            "draw from deck onto away",
            "draw from deck onto table\nplayer may as dare: WIN",
            "shuffle deck",
        ),
        ("LAW size(known(seat(1), deck)) < 1", "LAW size(known(seat(1), deck)) < 2", *_CARD_TESTS[:1]),
        ("size(known(player, deck)) > 0", "any(k.pips is 1 for k in known(player, deck))") * 2,
        (_REFILL,),
    ),
    "shown": Theme(
        (_HOLDING + "player sees c\n  set last = top(deck).pips mod 2\n  player may as dare: player wins",),
        tuple(f"LAW all(k.pips {test} for k in known(seat(1), deck))" for test in ("is 1", "> 1")),
        tuple(f"any(k.pips is {pips} for k in known(player, deck))" for pips in (1, 2)) * 2,
    ),
    "counters": Theme(
        (
            "add 5 to points",
            "add 1 to points\nadd random(0 to 1) to points",
            "subtract 1 from points\nif deck is not empty: add top(deck).pips to points",
            "shuffle deck\nadd 3 to points\nif TEST: player wins",
            "add 2000000 to points\nroll n with coin\nsubtract n from points",
            "add 1 to points\nadd 1 to random(players).score",
        )
    ),
    "several": Theme(
        (
            "player chooses 2 ns from [0, 2, 3] as numbers so that sum(ns) is 5: WIN",
            "player may choose 1 to 2 ns from 0 to 2 as numbers so that sum(ns) > last + 1:\n"
            "  if size(ns) is 2: WIN",
            "player chooses 1 to 2 ns from 1 to 2 as numbers:\n  if sum(ns) is 2: WIN",
            "player may choose 1 to 2 cs from pack as cards so that sum(c.pips for c in cs) is 2:\n"
            "  put all cs on table",
        )
    ),
    "loops": Theme(
        (
            "roll n with coin\nif n is 1: go again",
            "subtract 1 from fuel\nif fuel > 0: go again",
            "subtract 1 from fuel\nif fuel is 0: player wins",
            "subtract random(1 to 2) from fuel\nif fuel is 0: player wins\n"
            "if fuel < 0 and fuel > -3: go again",
            "subtract random(1 to 2) from fuel\nif fuel is 0: player wins\nif fuel < 0: go again",
            "player may as dare:\n  add 1 to points\n  go again",
            "while random([yes, no]): add 1 to points",
            "if last is 1: end turn afterwards",
            "if random(0 to 1) is 1: set fuel = 0\nif fuel > 0: player wins",
        ),
        ("fuel > 0", "fuel >= 0"),
    ),
    "work": Theme(
        (
            "repeat 2 times:\n  roll n with coin\n  repeat 70000 times: nothing",
            "repeat 3 times:\n  roll n with coin\n  repeat 70000 * n times: nothing",
            "player may as dare:\n  repeat 110000 times: nothing",
            "roll n with coin\nrepeat 110000 times: nothing\nif n is 1: go again",
            "repeat 110000 times: nothing",
        )
    ),
    "faults": Theme(
        (
            "if TEST: add 1 / last to player.score",
            "player chooses n from [1, 0] as number: set last = 1 / n\nplayer wins",
            "player may as dare: player wins\nroll n with coin\nif player.score > 0: set last = 1 / n",
            "if TEST: draw from away onto table",
            "if top(table).pips is 1: WIN",
        ),
        ("1 / (2 - player.score) >= 0",),
        ("1 / (1 - last) > 0",),
    ),
    "secrets": Theme(
        (
            "set player.code = random(0 to 1)",
            "let k = random(0 to 1)\nset next(player).code = k",
            "player chooses n from 0 to 1 as number in secret: set player.code = n",
            "player chooses n from 0 to 1 as number:\n  if n is next(player).code: WIN",
            "let k = random(0 to 1)\nset random(players).code = k / 2\n"
            "player chooses n from 0 to 1 as number:\n  if n is k: WIN",
            "draw from deck onto player.hand",
            "player chooses c from player.hand as card:\n  if c.pips is 2: WIN\n  put c on table",
        ),
        ("player.code is 0",),
        ("player.code is 0", "next(player).code is 0", "any(k.pips is 1 for k in player.hand)"),
        (_REFILL,),
    ),
    "dice": Theme(
        (
            "roll cup",
            "roll cup\nplayer chooses n from 0 to 1 as number:\n  if any(d.number is n for d in cup): WIN",
            "player may as dare: roll cup",
            "roll cubes\nput all cubes on table",
            "put all cubes on cup",
        ),
        ("all(d.number is 0 for d in cup)",),
        ("any(d.number is 1 for d in cup)",),
    ),
    "races": Theme(
        (
            "race for racer in players:\n  racer may as dare:\n"
            "    add 1 + last to racer.score\n    set last = 1",
            "race for racer in players:\n  racer chooses n from 0 to 1 if n > racer.score - last as number:\n"
            "    add 1 to racer.score\n    set last = 1 - last",
            "race for racer in players:\n  racer may choose c from spare as card:\n    put c on table\n"
            "    racer wins",
            "race for racer in players:\n"
            "  racer chooses n from 0 to 1 if racer.seat is last + 1 as number: set last = n",
            "race for racer in players until last is 1:\n  racer may as dare:\n"
            "    set last = 1\n    add 1 to racer.score",
            "if TEST: player sits out\nrace for racer in players:\n  racer may as dare: racer wins",
            "race for racer in players:\n  racer may as dare if racer.score < 1 + last:\n"
            "    add 1 to racer.score",
        )
    ),
    "track": Theme(
        (
            "roll n with coin\nmove player.pawn by 1 + n",
            "player chooses n from 1 to 2 as number: move player.pawn by n",
            "for p in players if p.score > 0: announce p scores",
            "if TEST: player finishes",
            "if TEST: turn passes to player",
        ),
        ("player.pawn.number < 3", "not player.finished"),
        ("player.pawn.number > 0",),
        (
            "when player lands on 3: WIN",
            "when player lands on 2 if TEST: jump pawn to 4",
            "when player lands on 4 if last is 1: jump pawn to 2",
            "when player scores:\n  roll n with coin\n  add n to player.score",
        ),
    ),
}
_WEIGHTS = {
    "cards": 3,
    "changing": 3,
    "held": 4,
    "known": 3,
    "counters": 2,
    "several": 2,
    "loops": 2,
    "work": 0.5,
}
# What a bot may say of the option itself.
_CHOICES = {
    "dare": ("accept if", ()),
    "number": ("choose n if", ("n > 0", "n is last", "2 mod n is 0")),
    "numbers": ("choose n if", ("n > 0", "6 mod n is 0", "n < 3")),
    "card": ("choose c if", ("c.pips > 1", "c.pips is 1")),
    "cards": ("choose c if", ("c.pips is 1",)),
}
_LAWS = (
    "always TEST",
    "always TEST or TEST",
    "always points < 6",
    "sometimes not (TEST)",
    "sometimes TEST and TEST",
    "when player takes a turn:\n    expect TEST",
    "after player takes a turn:\n    expect old(TEST) or TEST",
    "after player takes a turn:\n    expect player.score <= old(player.score) + 1",
    "after player takes a turn:\n    expect old(top(deck)) is top(deck)",
    "after player ends a turn if TEST:\n    expect TEST",
    "when the game ends:\n    expect size(winners) is 1 or TEST",
)
_REPORTS = (
    *["points"] * 3,
    "sum(p.score for p in players)",
    "seat(1).score",
    "TEST",
    "sum(c.pips for c in [top(deck)] if c is not none)",
)
_ENDINGS = (
    *["when round ends: leaders(p.score for p in players) wins"] * 2,
    *["when round ends:\n  if seat(1).score > 0: seat(1) wins\n  else: nobody wins"] * 4,
    "when player ends a turn if turn_number is 2:\n  if TEST: player wins\n  else: nobody wins",
    "when player ends a turn if random(0 to 1) is 1:\n  if TEST: player wins\n  else: nobody wins",
    "when player ends a turn if TEST: player wins",
)


def tiny_game(seed):
    random = Random(seed)
    names = random.choices(
        [*_THEMES], [_WEIGHTS.get(name, 1) for name in _THEMES], k=random.choice([1, 2, 2])
    )
    themes = [_THEMES[name] for name in dict.fromkeys(names)]

    def pool(field):
        return [*getattr(_ALWAYS, field), *(one for theme in themes for one in getattr(theme, field) * 2)]

    def filled(text, *, is_rule):
        tests = [test.removeprefix("LAW ") for test in pool("tests") if not (is_rule and "LAW" in test)]
        tests = [test for test in tests if not (is_rule and "winners" in test)]
        if not text.startswith(("when player", "after player")):
            tests = [test.replace("player.", "seat(1).") for test in tests]
        for mark, options in ("WIN", _OUTCOMES), ("TEST", tests), ("END", ("top", "bottom")):
            while mark in text:
                text = text.replace(
                    mark, f"({random.choice(options)})" if mark == "TEST" else random.choice(options), 1
                )
        return text

    def on(event, statement):
        return f"when player {event} a turn:\n  " + statement.replace("\n", "\n  ")

    reactions = ["when setup: shuffle deck"] * (
        random.random() < 0.5 and any(theme.rules for theme in themes)
    )
    statements = [random.choice(theme.statements) for theme in themes]
    statements += random.choices(pool("statements"), k=random.choice([0, 1, 1, 2]))
    random.shuffle(statements)
    for statement in statements:
        may_end = "go again" not in statement and "end turn" not in statement and random.random() < 0.15
        reactions.append(on("ends" if may_end else "takes", statement))
    reactions += dict.fromkeys(rule for theme in themes for rule in theme.rules)
    reactions.append(random.choice(_ENDINGS))
    if not any("announce player mixes" in found for found in reactions):
        reactions = [found for found in reactions if "player mixes" not in found]
    lines = [
        f'rule r{n} "A rule.":\n  ' + filled(found, is_rule=True).replace("\n", "\n  ")
        for n, found in enumerate(reactions)
    ]
    choices = [name for name in _CHOICES if any(f" as {name}{end}" in "".join(lines) for end in ": ")]
    for bot in ["one", "two"][: random.choice([0, 1, 1, 1, 2])] if choices else ():
        lines.append(f'bot {bot} "A bot.":')
        for name in choices:
            words, own = _CHOICES[name]
            conditions = own if own and random.random() < 0.7 else pool("views")
            lines.append(f"  at {name} {words} {random.choice(conditions)}")
    lines += (
        f'law l{n} "A law.":\n  {filled(law, is_rule=False)}' for n, law in enumerate(random.sample(_LAWS, 3))
    )
    reports = random.sample(_REPORTS, random.choice([0, 1, 2, 2]))
    lines += (f'report f{n} = {filled(found, is_rule=False)} "A figure."' for n, found in enumerate(reports))
    body = "\n".join(lines) + "\n"
    head = _HEAD.format(
        players=random.choice([1, 1, 2] if "races" not in names else [1, 2, 2, 2]),
        limit=random.choice([2, 3, 4, 4]),
        side=random.choice(["", "", "", "back "]),
        rows=random.choice(_ROWS),
        extra=random.choice([1, 9, 9]),
        deck=random.choice(
            ["face down", "face down", "showing front", "showing front", "showing back", "face up"]
        ),
        table=random.choice(["face up", "face up", "face up", "showing front"]),
        cup=random.choice(["face up", "face down"]),
        fuel=random.choice([1, 2, 3]),
        private="  code = 0 seen by owner\n  pile hand seen by owner\n" * ("secrets" in names),
        marked="  marked: card\n" * ("marked" in body),
    )
    if "changing" in names:
        head += (
            "tokens wounds = 2\neach card has:\n  level = 0\neach player has:\n  pile bag known to owner\n"
        )
    if "dice" not in names:
        head = "".join(line for line in head.splitlines(keepends=True) if "cubes" not in line)
    return head + body
