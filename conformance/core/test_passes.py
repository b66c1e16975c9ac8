"""The optimiser changes no result, no fault and no count of work."""

from itertools import product
from random import Random
from unittest.mock import patch

import pytest

from conformance.random_games import random_game
from rulekit import load
from rulekit.base import limits
from rulekit.base.errors import LimitReached, RuleFault
from rulekit.core import nodes as core
from rulekit.core.lowering import games
from rulekit.core.nodes import Binary, Const, Local, Unary
from rulekit.core.passes.fold import OPERATORS
from rulekit.core.passes.ranges import ArrayRanges, Ranges, decided
from rulekit.core.state import Lifetime
from rulekit.engine.bots.seeded import Seat, Seeded
from rulekit.engine.machine import Machine, prepare
from rulekit.loader.library import shipped_games

BATCH, QUICK, ALL = 10, 30, 3_000
HEAD = 'game "Small"\nplayers 2\nlimit 3 turns\nthe game has:\n  n = 3\n'


def unoptimised(game, **mode):
    with patch.object(games, "optimiser", lambda function, *_: function):
        return prepare(game, **mode)


def course(machine, seed, *, starved):
    """All the state after each step. A `starved` game is now and then left with almost no work."""
    game, arrays, lots = machine.game, machine.state.arrays, Random(seed)
    bots = [game.bot_names[(seed + seat) % len(game.bot_names)] for seat in machine.seats]
    machine.reset(Seeded(machine, seed, [Seat(bot) for bot in bots]))
    changing = [a.name for a in machine.program.arrays.values() if a.lifetime is not Lifetime.CONSTANT]
    seen = []

    def look():
        # It is of no account how far below nothing the work fell.
        arrays["law_work"][0] = max(-1, arrays["law_work"][0])
        now = {name: repr(arrays[name]) for name in changing}
        # Sites are numbered as they are lowered, and the optimiser has its own order.
        for name in ("again", "late_go", "trail"):
            numbers = arrays[name][0] if name == "trail" else arrays[name]
            now[name] = [machine.program.sites[number] for number in numbers]
        seen.append(now)

    try:
        while not machine.over and len(seen) < 40:
            if starved and lots.random() < 0.3:
                arrays[lots.choice(["work", "law_work"])][0] = lots.randrange(lots.choice([40, 400, 2000]))
            machine.run("step")
            look()
        ending = machine.reports()
    except RuleFault as fault:
        ending, arrays["work"][0] = str(fault), 0
        look()
    return seen, ending, [(found.site, found.turn, found.values, found.problem) for found in machine.breaches]


def compare(game, seed):
    mode = {"laws": True, "coverage": True, "seeded": seed % 2 == 0}
    players = game.players[seed % len(game.players)]
    fast, plain = (Machine(make(game, **mode), players) for make in (prepare, unoptimised))
    for number in range(seed, seed + 12):
        starved = number > seed + 1
        assert course(fast, number, starved=starved) == course(plain, number, starved=starved), seed


@pytest.mark.parametrize("name", shipped_games())
def test_a_shipped_game_plays_alike(name):
    compare(load(name), 0)


@pytest.mark.parametrize(
    "start", [pytest.param(n, marks=[pytest.mark.slow] * (n >= QUICK)) for n in range(0, ALL, BATCH)]
)
def test_random_games_play_alike(write, start):
    for seed in range(start, start + BATCH):
        compare(load(write("random.rules", random_game(seed))), seed)


def with_turn(write, line, more=""):
    return load(
        write("game.rules", f'{HEAD}rule act "Act.":\n  when player takes a turn:\n    {line}\n{more}')
    )


@pytest.mark.parametrize(
    "value",
    [
        "count(a + b > n for a in 1 to 4 for b in [1, 2, 3] if a is not b)",
        "sum(12 / (n - a) for a in [1, 2, 3] for b in 1 to a)",
        "1 if any(all(a * b < n for b in 1 to a) for a in [4, 2, 1, 3]) else 2",
        "first(twice(a) for a in [1, 2, 3, 4] if twice(a) > n)",
        "size([twice(a) for a in 0 to n if a mod 2 is 0])",
    ],
)
def test_work_runs_out_at_the_same_unit(write, value):
    game = with_turn(write, f"set n = {value}", "define twice(k) = k + k\n")
    machines = [Machine(make(game), 2) for make in (prepare, unoptimised)]

    def ending(machine, work):
        machine.start(Seeded(machine, 1))
        machine.run("step")
        machine.state.arrays["work"][0] = work
        try:
            machine.run("step")
        except RuleFault as fault:
            return str(fault), machine.state.position()
        return machine.state.work, machine.state.position()

    fast, plain = ([ending(machine, work) for work in range(400)] for machine in machines)
    assert fast == plain
    assert fast[0][0] != fast[-1][0]


@pytest.mark.parametrize("items", ["1 to 10000", "1 to n * 1000000", "1 to n * 100000000000000000"])
def test_a_bot_that_needs_too_much_work_is_stopped(write, items):
    bot = f'bot keen "Keen.":\n  at pick choose k if size([k for a in {items} for b in 1 to 4000000]) > 0\n'
    machine = Machine(prepare(with_turn(write, "player chooses k from [1, 2] as pick: nothing", bot)), 2)
    with pytest.raises(LimitReached, match="keen"):
        machine.play(Seeded(machine, 1, [Seat("keen")] * 2))


def test_checks_that_cannot_fail_are_dropped(write):
    bot = 'bot keen "Keen.":\n  at pick choose k if any(a * b / 2 > n for a in [1, 2] for b in 1 to 3)\n'
    program = prepare(with_turn(write, "player chooses k from [1, 2] as pick: nothing", bot))
    commands = core.commands_in(program.functions["bot keen at pick"].body)
    assert [found for found in commands if isinstance(found, core.Fault | core.Call | core.Store)] == []


@pytest.mark.parametrize("length", [0, 1, 3, 9])
def test_a_line_from_a_table_is_the_line_that_is_walked(write, length):
    lines = "[line(s, way, {}) for s in board for way in every direction]"
    known, walked = lines.format(length), lines.format(f"n * 0 + {length}")
    text = f"track board 2 to 13 in rows of 4\nreport same = {known} is {walked}"
    machine = Machine(prepare(load(write("lines.rules", f"{HEAD}{text}\n"))), 2)
    assert course(machine, 1, starved=False)[1] == [1]


def test_a_range_holds_every_value_that_a_term_can_have():
    spans = [range(low, high + 1) for low in range(-3, 4) for high in range(low, 4)]
    x, y = Local("x"), Local("y")
    for xs, ys in product(spans, spans):
        ranges = Ranges(ArrayRanges(None, ()))
        ranges.values = {"x": [*map(Const, xs)], "y": [*map(Const, ys)]}
        for sign, operator in OPERATORS.items():
            values = {operator(a, b) for a in xs for b in ys if b or sign not in ("//", "%")}
            low, high, *_ = ranges.of(Binary(sign, x, y))
            assert all(low <= value <= high for value in values)
            if sign[0] in "=!<>" and (answer := decided(sign, ranges.of(x), ranges.of(y))) is not None:
                assert values == {answer}
        assert ranges.of(Unary("abs", x))[:2] == (min(map(abs, xs)), max(map(abs, xs)))
        assert ranges.of(Unary("-", x))[:2] == (-xs[-1], -xs[0])


def nest(opener, innermost, depth):
    lines = [*(opener.format(n=level) for level in range(depth)), innermost]
    return "".join(f"{' ' * (level + 2)}{line}\n" for level, line in enumerate(lines))


def chain(link, last, depth):
    for level in range(depth):
        last = link.format(last, n=level)
    return last


LOOPS = "any(n > 0" + "".join(f" for c{level} in [n]" for level in range(4)) + ")"
BLOCKS = limits.BLOCK_NESTING - 1
DEEPEST = {
    **{
        opener: f'rule deep "Deep.":\n when setup:\n{nest(opener, f"if {LOOPS}: set n = 0", BLOCKS - 1)}'
        for opener in (
            "for p{n} in [n]:",
            "while n > 0:",
            "repeat 1 times:",
            "seat(1) chooses k{n} from [1] as go:",
        )
    },
    "a law": f'law deep "Deep.":\n after setup:\n{nest("for p{n} in [n]:", f"expect old({LOOPS})", BLOCKS)}',
    **{
        value: 'rule long "Long.":\n when setup:\n  let k0 = n mod 3\n'
        + "".join(f"  let k{at + 1} = {value.format(at)}\n" for at in range(count))
        + f"  set n = k{count} + 1"
        for value, count in (("-k{0}", 4_000), ("k{0} * k{0} * 2", 60))
    },
    "sums": f"report deep = {chain('n + ({})', 'n', limits.TREE_DEPTH - 5)}",
    "conditions": f"report deep = {chain('n * n > 0 and ({})', 'n > 0', limits.TREE_DEPTH - 5)}",
    "searches": f"report deep = {chain('any({} for a{n} in [n])', 'n > 0', limits.TREE_DEPTH // 2 - 3)}",
    "defines": "".join(
        f"define d{level} = {chain('count({} > 0 for a{n} in [n])', f'd{level + 1}', 3)}\n"
        for level in range(limits.DEFINE_DEPTH - 1)
    )
    + f"define d{limits.DEFINE_DEPTH - 1} = n\nreport deep = d0",
}


@pytest.mark.parametrize("what", DEEPEST)
def test_the_deepest_nesting_plays_alike(write, what):
    game = load(write("deep.rules", f"{HEAD}{DEEPEST[what]}\n"))
    fast, plain = (
        course(Machine(make(game, laws=True), 2), 1, starved=False) for make in (prepare, unoptimised)
    )
    assert fast == plain
    assert fast[1:] in (([], []), ([1], []), ([3 * (limits.TREE_DEPTH - 4)], []))
