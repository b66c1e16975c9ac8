"""Runs a core program down all of its paths at once. Paths that meet again are merged.

For every real run there are values of the unknowns that follow it. The reverse need not be so: a loop or a
chain of events that the solver cannot bound is replaced by one that may do more.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any, assert_never

from attrs import frozen

from rulekit.backends.smt.branches import Branch, merged
from rulekit.backends.smt.effects import (
    BROKEN,
    Footprints,
    breach_in,
    floors_of,
    only_appended_to,
    only_given_items,
    racers_left,
    stores_at_each,
    unused_cells,
)
from rulekit.backends.smt.formulas import HUGE, Formula, GaveUp, Num, Universal, high, low
from rulekit.backends.smt.loop_invariants import Test, loop_invariants
from rulekit.backends.smt.piles import PILES, WHERE, any_piles, sizes_of, without_cards
from rulekit.backends.smt.program import FORGETTING, KNOWN, SEVERAL, TAKE_OUT
from rulekit.backends.smt.races import race_summary
from rulekit.backends.smt.solver import Solver
from rulekit.backends.smt.summaries import LoopSummary, any_cells, any_value
from rulekit.backends.smt.values import (
    MOST_ITEMS,
    NOTHING,
    Algebra,
    Cells,
    Entry,
    Items,
    Symbolic,
    maybe,
    number,
)
from rulekit.core import nodes as core
from rulekit.core.nodes import AskKind, Body, Command, EditOp, ListOp, Term
from rulekit.core.program import Program, bot_entry
from rulekit.core.state import Lifetime, variable_array
from rulekit.model.types import GAME, NUMBER

_RESULT = "<result>"
_MOST_PASSES = 12
_MOST_KNOWN_PASSES = 2_000
_MOST_FORMULAS_A_LOOP = 60_000
_MOST_RACERS = 4
_DEEPEST_RECURSION = 5
_STEPS_TO_PRUNE = 1_500_000
_STEPS_FOR_A_LENGTH = 50_000


@frozen
class Raised:
    branch: Branch
    code: str
    site: Num


@frozen
class Luck:
    """A roll or a drawn card, which comes out in one of so many ways."""

    reached: Num
    value: Num
    outcomes: int
    is_card: bool = False


@frozen
class Policy:
    """Each roll and choice takes the option at that index, or else its last. Or it `declines`, if it may."""

    index: int
    declines: bool = False


@frozen
class _Offer:
    """The option is any of those offered."""

    choice: str
    seat: Symbolic
    option: Symbolic
    branch: Branch


class Executor:
    """`breaches` has, for each place where a law may break, its number and the test of getting there.

    `faults` and `halts` are the branches that left in those ways. With `hints`, loops get invariants, and
    those are among the guesses. With a `policy`, no roll or choice is left open.
    """

    def __init__(
        self, program: Program, players: int, effects: Footprints, values: Algebra, solver: Solver
    ) -> None:
        self.program, self.players, self.effects = program, players, effects
        self.v, self.f, self.solver = values, values.f, solver
        self.breaches: list[tuple[int, Num]] = []
        self.faults: list[Raised] = []
        self.hints: Sequence[Test] | None = None
        self.policy: Policy | None = None
        # Each shuffle's test, and the cards as it left them.
        self.shuffles: list[tuple[Num, Items]] = []
        self._offers: list[_Offer] = []
        self._long: set[Num] = set()
        self._piles: dict[Items, Items] = {}
        self.halts: list[Branch] = []
        self.luck: list[Luck] = []
        self._summaries = self._rehearsing = 0
        # How many loops have said, in the tests of their ways out, what is known after them.
        self._telling = 0
        self._several = values.empty
        self._cards = len(program.game.parts.cards)
        self._returns: list[Branch] = []
        self._breaks: list[Branch] = []
        self._under_way: list[str] = []
        self._constants: dict[str, Cells] = {}
        self._lists: dict[int, Symbolic] = {}
        self._unbounded: set[int] = set()
        self._too_deep: set[str] = set()

    @property
    def exact(self) -> bool:
        """Whether no loop or chain of events has been replaced."""
        return not self._summaries

    def reached(self, branch: Branch) -> Num:
        return self.f.both(*branch.tests)

    def _may_reach(self, branch: Branch, test: Num = 1, *, in_detail: bool = False) -> bool:
        question = self.f.both(*branch.tests, test)
        return self.solver.possible(question, _STEPS_TO_PRUNE, in_detail=in_detail) is not False

    def _impossible(self, tests: Sequence[Num], given: Sequence[Num]) -> list[bool]:
        """Which of the tests cannot hold. One case often shows that many can."""
        left = set(range(len(tests)))
        while answer := self.solver.possible(
            self.f.either(*(tests[n] for n in sorted(left))), _STEPS_TO_PRUNE, given=given
        ):
            left -= {n for n in left if self.solver.value(tests[n])}
        return [
            n in left
            and (answer is False or self.solver.possible(test, _STEPS_TO_PRUNE, given=given) is False)
            for n, test in enumerate(tests)
        ]

    def merged(self, branches: Iterable[Branch | None]) -> Branch | None:
        return merged(self.v, branches)

    # Terms

    def cells(self, name: str, branch: Branch) -> Cells:
        if name in branch.arrays:
            return branch.arrays[name]
        array = self.program.arrays[name]
        if array.lifetime is not Lifetime.CONSTANT:
            return Cells(0, lambda _: self.f.unknown(0))
        if name not in self._constants:
            values = tuple(map(self.v.known, array.initial(self.players)))
            self._constants[name] = Cells(len(values), values)
        return self._constants[name]

    def _number(self, term: Term, branch: Branch) -> Num:
        return number(self._term(term, branch))

    def _items(self, term: Term, branch: Branch) -> Items:
        return self.v.items(self._term(term, branch))

    def _test(self, term: Term, branch: Branch) -> Num:
        test = self.v.truth(self._term(term, branch))
        if isinstance(test, int):
            return test
        return 1 if test in branch.tests else 0 if self.f.no(test) in branch.tests else test

    def _term(self, term: Term, branch: Branch) -> Symbolic:
        f, v = self.f, self.v
        match term:
            case core.Local():
                return branch.locals.get(term.name)
            case core.Const(tuple() as items):
                if id(items) not in self._lists:
                    self._lists[id(items)] = v.known(items)
                return self._lists[id(items)]
            case core.Const():
                return v.known(term.value)
            case core.Load():
                value = v.load(self.cells(term.array, branch), self._number(term.index, branch))
                return self._as_pile(v.items(value)) if term.array == PILES else value
            case core.Binary():
                return self._binary(term.sign, self._term(term.left, branch), self._term(term.right, branch))
            case core.Copy():
                return v.as_list(self.cells(term.array, branch))
            case core.Unary("not", operand):
                return f.no(self._test(operand, branch))
            case core.Unary():
                x = self._number(term.operand, branch)
                return f.magnitude(x) if term.sign == "abs" else f.sub(0, x)
            case core.Logic():
                tests: list[Num] = []
                for operand in term.operands:
                    tests.append(self._test(operand, branch))
                    if tests[-1] == (term.sign == "or"):
                        break
                return f.both(*tests) if term.sign == "and" else f.either(*tests)
            case core.Select():
                if isinstance(test := self._test(term.test, branch), int):
                    return self._term(term.then if test else term.otherwise, branch)
                # What is said of the unknowns of one side must not bind the other.
                then = self._term(term.then, Branch((*branch.tests, test), branch.arrays, branch.locals))
                other = Branch((*branch.tests, f.no(test)), branch.arrays, branch.locals)
                otherwise = self._term(term.otherwise, other)
                if isinstance(then, int | Formula) and isinstance(otherwise, int | Formula):
                    if test in (f.less(then, otherwise), f.at_most(then, otherwise)):
                        return f.smaller(then, otherwise)
                    if test in (f.less(otherwise, then), f.at_most(otherwise, then)):
                        return f.larger(then, otherwise)
                return v.merged(test, then, otherwise)
            case core.Len():
                return self._items(term.items, branch).length
            case core.At(listed, core.Select(choice, one, another)):
                return self._term(core.Select(choice, core.At(listed, one), core.At(listed, another)), branch)
            case core.At():
                return self._items(term.items, branch).at(self._number(term.index, branch))
            case core.OnList():
                return self._on_list(term, [self._term(part, branch) for part in term.operands], branch)
            case _:
                assert_never(term)

    def _as_pile(self, cards: Items) -> Items:
        if cards not in self._piles:
            self._piles[cards] = Items(cards.length, cards.at, cards.has, cards.entries, is_distinct=True)
        return self._piles[cards]

    def _binary(self, sign: str, left: Symbolic, right: Symbolic) -> Num:
        f = self.f
        if sign in ("==", "!="):
            same = self.v.same(left, right)
            return same if sign == "==" else f.no(same)
        if sign in (">", ">="):
            sign, left, right = sign.replace(">", "<"), right, left
        operations: dict[str, Callable[[Num, Num], Num]] = {
            **{"+": f.add, "-": f.sub, "*": f.times, "//": f.divided, "%": f.remainder},
            **{"<": f.less, "<=": f.at_most},
        }
        return operations[sign](number(left), number(right))

    def _on_list(self, term: core.OnList, operands: list[Symbolic], branch: Branch) -> Symbolic:
        v = self.v
        match term.op:
            case ListOp.MAKE:
                return v.listed((1, operand) for operand in operands)
            case ListOp.RANGE:
                return v.numbers(*map(number, operands))
            case ListOp.JOIN:
                return v.joined(*map(v.items, operands))
            case ListOp.REVERSED:
                return v.reversed(v.items(operands[0]))
            case ListOp.SORTED:
                return v.sorted(v.items(operands[0]), self.reached(branch))
            case ListOp.DISTINCT:
                return v.distinct(v.items(operands[0]), term.depth, self.reached(branch))
            case ListOp.EQUAL:
                return v.same(operands[0], operands[1], term.depth + 1)
            case ListOp.CONTAINS:
                return v.contains(v.items(operands[0]), operands[1], term.depth)
            case ListOp.INDEX:
                items = v.items(operands[0])
                there = self.f.both(*branch.tests, v.contains(items, operands[1], term.depth))
                return v.index(items, operands[1], term.depth, there)
            case _:
                assert_never(term.op)

    # Commands. Each takes over its branch, and gives the one that goes on to the next command, if any.

    def _block(self, body: Body, branch: Branch | None) -> Branch | None:
        for command in body:
            if branch is None:
                break
            branch = self._command(command, branch)
        return branch

    def _command(self, command: Command, branch: Branch) -> Branch | None:
        match command:
            case core.Assign():
                branch.locals[command.local] = self._term(command.value, branch)
            case core.If():
                return self._if(command, branch)
            case core.Store():
                self._store(command, branch)
            case core.Mutate():
                self._mutate(command, branch)
            case core.For() | core.While():
                return self._loop(command, branch)
            case core.Call():
                arguments = [self._term(argument, branch) for argument in command.arguments]
                return self.call(command.function, arguments, branch, command.result)
            case core.Break():
                self._breaks.append(branch)
                return None
            case core.Return():
                branch.locals = {_RESULT: self._term(command.value, branch) if command.value else NOTHING}
                self._returns.append(branch)
                return None
            case core.Fault():
                self.faults.append(Raised(branch, command.code, self._number(command.site, branch)))
                return None
            case core.Halt():
                self.halts.append(branch)
                return None
            case core.Try():
                return self._try(command, branch)
            case core.Ask():
                self._ask(command, branch)
            case core.Emit("several", (_, options, *_)):
                self._several = self._items(options, branch)
            case core.Emit():
                pass
            case _:
                assert_never(command)
        return branch

    def _if(self, command: core.If, branch: Branch) -> Branch | None:
        if (law := breach_in(command)) is not None:
            self.breaches.append((law, self.reached(branch)))
            return branch
        if isinstance(test := self._test(command.test, branch), int):
            return self._block(command.then if test else command.otherwise, branch)
        then = self._block(command.then, branch.given(test))
        branch.tests = (*branch.tests, self.f.no(test))
        return self.merged([then, self._block(command.otherwise, branch)])

    def _store(self, command: core.Store, branch: Branch) -> None:
        name, index = command.array, self._number(command.index, branch)
        if name == BROKEN:
            self.breaches += [(law, self.reached(branch)) for law in range(low(index), high(index) + 1)]
        elif name in branch.arrays:
            value = self._term(command.value, branch)
            if self.program.arrays[name].type.item:
                self._change(core.Load(name, command.index), branch, lambda *_: self.v.items(value))
            elif unused := unused_cells(self.program.game, self.program.arrays[name]):
                v, cells = self.v, branch.arrays[name]
                hits = (0 if at in unused else self.f.equal(index, at) for at in range(cells.size))
                values = (v.merged(hit, value, v.load(cells, at)) for at, hit in enumerate(hits))
                branch.arrays[name] = Cells(cells.size, tuple(values))
            else:
                branch.arrays[name] = self.v.stored(branch.arrays[name], index, value)

    def _change(self, place: Term, branch: Branch, change: Callable[[Items, Num], Items]) -> None:
        """`change` is given a list, and the test that it is the one meant."""
        v, reached = self.v, self.reached(branch)
        if isinstance(place, core.Local):
            branch.locals[place.name] = change(self._items(place, branch), reached)
            return
        if not isinstance(place, core.Load):
            raise GaveUp("a list inside a list is changed")
        cells, index = branch.arrays[place.array], self._number(place.index, branch)
        lists = [v.load(cells, at) for at in range(cells.size)]
        for at, before in enumerate(lists):
            if (hit := self.f.equal(index, at)) != 0:
                lists[at] = v.merged(hit, change(v.items(before), self.f.both(reached, hit)), before)
        branch.arrays[place.array] = Cells(cells.size, tuple(lists))

    def _mutate(self, command: core.Mutate, branch: Branch) -> None:
        v, arguments = self.v, [self._term(argument, branch) for argument in command.arguments]
        unique = isinstance(command.items, core.Load) and command.items.array == PILES

        def change(items: Items, reached: Num) -> Items:
            match command.op:
                case EditOp.APPEND:
                    return v.joined(items, v.listed([(1, arguments[0])]))
                case EditOp.POP:
                    if unique:
                        top = number(items.at(v.f.sub(items.length, 1)))
                        self.luck.append(Luck(reached, top, self._cards, is_card=True))
                    return v.popped(items, unique=unique)
                case EditOp.REMOVE:
                    return v.removed(items, arguments[0], reached, unique=unique)
                case EditOp.SET:
                    return v.replaced(items, number(arguments[0]), arguments[1])
                case _:
                    assert_never(command.op)

        self._change(command.items, branch, change)

    def _try(self, command: core.Try, branch: Branch) -> Branch | None:
        faults, halts, tests, left = len(self.faults), len(self.halts), branch.tests, self._ways_out()
        finished = self._block(command.body, branch)
        if command.fault:
            caught = [raised.branch for raised in self.faults[faults:]]
            del self.faults[faults:]
        else:
            caught = self.halts[halts:]
            del self.halts[halts:]
        result = self.merged([self._block(command.handler, self.merged(caught)), finished])
        if result and left == self._ways_out():
            result.tests = tests
        return result

    def _ways_out(self) -> tuple[int, ...]:
        """While these stay the same, the tests after a command say no more than those before it."""
        return len(self.faults), len(self.halts), len(self._returns), len(self._breaks), self._telling

    def call(
        self, name: str, arguments: Sequence[Symbolic], branch: Branch, result: str | None = None
    ) -> Branch | None:
        self.solver.effort.check_time()
        if (modelled := self._modelled(name, arguments, branch)) is not None:
            branch.locals |= {result: modelled} if result else {}
            return branch
        function, depth = self.effects.function(name), self._under_way.count(name)
        if depth and not self._may_reach(branch, in_detail=True):
            return None
        tests, outer, left = branch.tests, branch.locals, self._ways_out()
        branch.locals = dict(zip(function.parameters, arguments, strict=True))
        self._under_way.append(name)
        is_too_deep = depth >= (1 if name in self._too_deep else _DEEPEST_RECURSION)
        finished = self._any_call(name, branch) if is_too_deep else self._block(function.body, branch)
        self._under_way.pop()
        if finished:
            finished.locals = {_RESULT: self.v.anything() if is_too_deep else NOTHING}
        after = self.merged([*self._returns[left[2] :], finished])
        del self._returns[left[2] :]
        for gone in (*(raised.branch for raised in self.faults[left[0] :]), *self.halts[left[1] :]):
            gone.locals = dict(outer)
        if after:
            after.locals = {**outer, result: after.locals[_RESULT]} if result else dict(outer)
            after.tests = tests if left == self._ways_out() else after.tests
        return after

    def _modelled(self, name: str, arguments: Sequence[Symbolic], branch: Branch) -> Symbolic:
        """The result of a function of the prelude whose loops need not be followed, or else None."""
        f, v, (plain, _, question) = self.f, self.v, name.removesuffix(">").partition("<")
        if plain in FORGETTING:
            if KNOWN in branch.arrays:
                branch.arrays[KNOWN] = any_cells(v, branch.arrays[KNOWN].size)
            return NOTHING
        if plain == TAKE_OUT:
            piles, where = branch.arrays[PILES], branch.arrays[WHERE]
            branch.arrays[PILES] = without_cards(v, piles, where, v.items(arguments[0]), self.reached(branch))
            return NOTHING
        if plain != SEVERAL or self.policy:
            return None
        seat, options, fewest, most, optional, sets = arguments
        offered, reached = v.items(options), self.reached(branch)
        if v.items(sets).length != 0 or high(offered.length) > MOST_ITEMS:
            return None
        flags_chosen = [f.flag() for _ in range(high(offered.length))]
        chosen = v.listed(
            (f.both(flag, f.less(at, offered.length)), at) for at, flag in enumerate(flags_chosen)
        )
        declined = f.both(v.truth(optional), f.equal(chosen.length, 0))
        is_answer = f.implies(
            reached, f.either(declined, f.between(number(fewest), chosen.length, number(most)))
        )
        for flag in flags_chosen:
            f.note(flag, is_answer)
        choice = self.program.questions[int(question)].name
        self._offers.append(_Offer(choice, seat, offered.at(v.any_index(offered, reached)), branch.given(1)))
        return chosen

    def _any_call(self, name: str, branch: Branch) -> Branch:
        """Does all that the function's text could."""
        self._summaries += 1
        self._too_deep.add(name)
        f, effect = self.f, self.effects.of(name)
        self.breaches += [(law, self.reached(branch)) for law in sorted(effect.laws)]
        for array in sorted(effect.arrays & branch.arrays.keys()):
            shape = (True, bool(self.program.arrays[array].type.item), -HUGE, HUGE)
            size = branch.arrays[array].size
            branch.arrays[array] = Cells(
                size, tuple(any_value(self.v, (array, 0), shape, self._cards) for _ in range(size))
            )
        self.faults.append(Raised(branch.given(faults := f.flag()), "depth", 0))
        branch = branch.given(f.no(faults))
        if effect.halts:
            self.halts.append(branch.given(halts := f.flag()))
            branch = branch.given(f.no(halts))
        return branch

    # Loops

    def _loop(self, loop: core.For | core.While, branch: Branch) -> Branch | None:
        tests, left = branch.tests, self._ways_out()
        finished = self._for(loop, branch) if isinstance(loop, core.For) else self._while(loop, branch)
        result = self.merged([*self._breaks[left[3] :], finished])
        del self._breaks[left[3] :]
        if result and left == self._ways_out():
            result.tests = tests
        return result

    def _for(self, loop: core.For, branch: Branch) -> Branch | None:
        f, v, items = self.f, self.v, self._items(loop.items, branch)
        stores = stores_at_each(loop) if items.entries is None else []
        if stores and all(store.array in branch.arrays and store.array != PILES for store in stores):
            for store in stores:
                value = self._term(store.value, branch)
                branch.arrays[store.array] = v.stored_at_all(branch.arrays[store.array], items, value)
            branch.locals[loop.local] = v.anything()
            return branch

        ends: list[tuple[Formula, Num]] = []

        def any_pass(start: Branch) -> Branch | None:
            place, is_unfinished = f.unknown(0, high(items.length) - 1), f.flag()
            self._breaks.append(finished := start.given(f.no(is_unfinished)))
            ends.append((is_unfinished, self.reached(finished)))
            inside = start.given(is_unfinished).given(f.less(place, items.length))
            f.note(is_unfinished, f.implies(is_unfinished, f.less(place, items.length)))
            inside.locals[loop.local] = items.at(place)
            f.witness(self.reached(inside), items.at(place))
            return self._block(loop.body, inside)

        mark, made, entries = self._mark(), len(f), self._few_entries(loop, items, branch)
        current: Branch | None = branch.given(1)
        for test, item in entries or ():
            self.solver.effort.check_time()
            if current is None:
                return None
            if len(f) - made > _MOST_FORMULAS_A_LOOP:
                break
            inside = current.given(test) if test != 1 else current
            inside.locals[loop.local] = item
            skipped = None if test == 1 else current.given(f.no(test))
            current = self.merged([self._block(loop.body, inside), skipped])
        else:
            if entries is not None:
                return current
        self._undo(mark)
        summary = self._summarise(loop, any_pass, branch, high(items.length))
        is_unfinished, finished = ends[-1]
        breaches, faults, halts, returns, breaks, offers, *_ = (
            record[length:] for record, length in zip(self._records(), mark, strict=True)
        )
        if not (breaches or offers):
            # Nothing is asked about a pass that goes on, so the one that stands for all is the last.
            ways_out = map(self.reached, [*(raised.branch for raised in faults), *halts, *returns, *breaks])
            is_left = f.implies(self.reached(branch), f.either(*ways_out))
            for about in (is_unfinished, *(whole.length for whole in summary.appended.values())):
                f.note(about, is_left)
        self._note_every_pass(loop, items, summary, is_unfinished, finished)
        return None

    def _note_every_pass(
        self, loop: core.For, items: Items, summary: LoopSummary, about: Formula, finished: Num
    ) -> None:
        """A loop that has `finished` has had a pass for each item, which came to its end."""
        f, v, appended, copies = self.f, self.v, dict(summary.appended), only_given_items(loop)
        # To read an item says that some pass appended it, unless there is none.
        for whole in () if self._rehearsing else appended.values():
            whole.at(0)

        def instance(is_real: Num, x: Num) -> Num:
            applies, is_item = f.both(finished, is_real), items.has(x)
            if f.both(applies, is_item) == 0:
                end = None
            else:
                start, mark = summary.bare_start(f.both(applies, is_item)), self._mark()
                start.locals[loop.local] = x
                end = self._block(loop.body, start)
                self._undo(mark)
            facts = [f.implies(is_item, self.reached(end) if end else 0)]
            for name, whole in appended.items():
                added = v.items(end.locals[name]) if end else v.empty
                facts.append(f.implies(is_item, f.at_most(added.length, whole.length)))
                if name in copies and len(appended) == 1:
                    facts.append(f.equal(whole.has(x), f.both(is_item, f.less(0, added.length))))
            return f.implies(applies, f.both(*facts))

        if high(items.length) > 0 and isinstance(items.at(0), int | Formula):
            first = len(f.witnesses)
            f.witness(f.both(finished, f.less(0, items.length)), items.at(0))
            f.universals.append(Universal(about, finished, instance, range(first, len(f.witnesses))))

    def _few_entries(self, loop: core.For, items: Items, branch: Branch) -> Sequence[Entry] | None:
        """To ask the solver costs more than a few passes that no game makes, and a pile is seldom short."""
        if items.entries is not None:
            return items.entries
        longest, is_count = (
            high(items.length),
            isinstance(loop.items, core.OnList) and loop.items.op is ListOp.RANGE,
        )
        is_worth_asking = is_count or (self.hints is not None and not self._rehearsing)
        if longest > _MOST_PASSES and is_worth_asking and items.length not in self._long:
            for bound in (_MOST_PASSES, 4, 1):
                is_longer = self.f.both(*branch.tests, self.f.less(bound, items.length))
                steps = _STEPS_TO_PRUNE if is_count else _STEPS_FOR_A_LENGTH
                if self.solver.possible(is_longer, steps, in_detail=False) is not False:
                    break
                longest = bound
            self._long |= {items.length} if longest > _MOST_PASSES else set()
        return self.v.entries(items, longest) if longest <= _MOST_PASSES else None

    def _while(self, loop: core.While, branch: Branch) -> Branch | None:
        def one_pass(start: Branch) -> Branch | None:
            if (test := self._test(loop.test, start)) != 1:
                self._breaks.append(start.given(self.f.no(test)))
            return None if test == 0 else self._block(loop.body, start.given(test))

        mark, made, open_passes, summaries = self._mark(), len(self.f), 0, self._summaries
        current, is_new, is_race = branch, False, bool(racers_left(loop))
        for _ in range(0 if id(loop) in self._unbounded else _MOST_KNOWN_PASSES):
            self.solver.effort.check_time()
            test = self._test(loop.test, current)
            # A test that is known each time, as in a race, is likely to end the loop by itself.
            counts_down = test == 1 and not isinstance(loop.test, core.Const) and open_passes < self.players
            if is_new and not counts_down and not self._may_reach(current, test):
                return current
            if open_passes and is_race and self.players > 2:
                self._forget_cards(current)
            if not (following := one_pass(current)):
                return None
            open_passes += (is_new := following.tests != current.tests)
            current = following
            # A race has a pass for each player. One that is already rough is not worth many more.
            most = self.players + (_MOST_PASSES if summaries == self._summaries else 0)
            if is_race and self.players > _MOST_RACERS:
                most = 1
            if open_passes > most or len(self.f) - made > _MOST_FORMULAS_A_LOOP:
                break
        self._unbounded.add(id(loop))
        self._undo(mark)
        if is_race or isinstance(loop.test, core.Const):
            self._summarise(loop, one_pass, branch, None)
            return None

        # The loop is left straight from its last pass, so that what that pass did is not lost.
        def last_pass(start: Branch) -> Branch | None:
            end = self._block(loop.body, start.given(self._test(loop.test, start)))
            if not end or (test := self._test(loop.test, end)) == 1:
                return end
            self._breaks.append(end.given(self.f.no(test)))
            return end.given(test) if test != 0 else None

        if (test := self._test(loop.test, branch)) != 0:
            self._summarise(loop, last_pass, branch.given(test), None)
        return branch.given(self.f.no(test)) if test != 1 else None

    def _forget_cards(self, branch: Branch) -> None:
        """Keeps only the size of each pile. To follow the cards through a whole race takes too long."""
        sizes = sizes_of(self.v, branch.arrays[PILES])
        branch.arrays |= any_piles(self.v, sizes, self._cards, self.reached(branch))

    def _records(self) -> tuple[list[Any], ...]:
        ways_out = self.faults, self.halts, self._returns, self._breaks
        return self.breaches, *ways_out, self._offers, self.luck, self.shuffles

    def _mark(self) -> list[int]:
        return [*map(len, self._records())]

    def _undo(self, mark: list[int]) -> None:
        for record, length in zip(self._records(), mark, strict=True):
            del record[length:]

    def _summarise(
        self,
        loop: core.For | core.While,
        one_pass: Callable[[Branch], Branch | None],
        entry: Branch,
        passes: int | None,
    ) -> LoopSummary:
        """The loop is left only by the ways out of that one pass."""

        def rehearse(start: Branch) -> Branch | None:
            self.solver.effort.check_time()
            self._rehearsing += 1
            mark, end = self._mark(), one_pass(start)
            self._rehearsing -= 1
            self._undo(mark)
            return end

        self._summaries += 1
        waiting = racers_left(loop)
        entries = [self.v.items(entry.locals.get(name)).entries for name in waiting]
        if waiting and all(found is not None and len(found) <= self.players for found in entries):
            parts = self.program.game.parts
            counters = [variable_array(v) for v in parts.variables if (v.holder, v.type) == (GAME, NUMBER)]
            summary = race_summary(
                self.v, entry, waiting, rehearse, self._may_reach, self.players, parts, counters
            )
        else:
            summary = LoopSummary(
                self.v,
                entry,
                rehearse,
                passes,
                only_appended_to(loop),
                self._cards,
                floors=floors_of(loop),
                possible=self._may_reach,
            )
            if self.hints is not None and not self._rehearsing:
                summary.invariants = loop_invariants(
                    self.v, entry, summary, rehearse, self._impossible, self.hints
                )
        self._telling += isinstance(loop, core.While) or bool(summary.invariants)
        start = summary.any_start()
        if summary.passes is None:
            self.faults.append(Raised(start.given(endless := self.f.flag()), "work", 0))
            start = start.given(self.f.no(endless))
        earlier, shuffles = len(self.luck), len(self.shuffles)
        one_pass(start)
        # A roll of this pass stands for those of many, so its odds are not theirs.
        self.luck[earlier:] = [found for found in self.luck[earlier:] if found.is_card]
        del self.shuffles[shuffles:]
        return summary

    # The host

    def _ask(self, command: core.Ask, branch: Branch) -> None:
        f, v, question = self.f, self.v, self.program.questions[command.question]
        answers: list[Symbolic]
        match command.kind:
            case AskKind.SHUFFLE:
                # A shuffle that is left open plays like one that put the cards as they turn out.
                self._change(command.arguments[0], branch, self._shuffled)
                answers = [0]
            case AskKind.REVEAL:
                answers = [maybe(f.flag(), f.unknown(0, self._cards - 1))]
            case AskKind.CHANCE:
                options = self._items(command.arguments[0], branch)
                answers = [index := self._index(options, branch)]
                if isinstance(options.length, int):
                    self.luck.append(Luck(self.reached(branch), index, options.length))
            case AskKind.PICK:
                seat, offered = (self._term(argument, branch) for argument in command.arguments)
                index = self._index(v.items(offered), branch)
                # In a choice of several, a bot looks at all options, and not only at those that are left.
                seen = self._several if question.several else v.items(offered)
                place = v.any_index(seen, self.reached(branch)) if question.several else index
                self._offers.append(_Offer(question.name, seat, seen.at(place), branch.given(1)))
                declines = int(self.policy.declines) if self.policy else f.flag()
                answers = [maybe(declines if question.optional else 0, index)]
            case AskKind.RACE:
                _, racers, able, offers = (self._items(argument, branch) for argument in command.arguments)
                seat = self._any_item(able, branch)
                own = offers.at(v.index(able, seat, 0, self.reached(branch)))
                its_options = v.items(v.merged(f.equal(offers.length, 1), offers.at(0), own))
                index = v.any_index(its_options, self.reached(branch))
                self._offers.append(_Offer(question.name, seat, its_options.at(index), branch.given(1)))
                # A racer who had no options when his try came has lost it, even if he has some now.
                may_end = 1 if question.optional else f.less(able.length, racers.length)
                answers = [maybe(f.both(may_end, f.flag()), seat), index]
            case _:
                raise GaveUp(f"the solver does not know the question `{command.kind}`")
        branch.locals.update(zip(command.results, answers, strict=False))

    def _shuffled(self, cards: Items, meant: Num) -> Items:
        self.shuffles.append((meant, shuffled := self.v.shuffled(cards, self._cards, meant)))
        return shuffled

    def _index(self, options: Items, branch: Branch) -> Num:
        if self.policy:
            return self.f.larger(0, self.f.smaller(self.policy.index, self.f.sub(options.length, 1)))
        return self.v.any_index(options, self.reached(branch))

    def _any_item(self, seats: Items, branch: Branch) -> Num:
        f, seat = self.f, self.f.unknown(0, self.players - 1)
        f.note(seat, f.implies(f.both(*branch.tests, f.less(0, seats.length)), seats.has(seat)))
        return seat

    def bot_faults(self) -> list[Raised]:
        """They stop no branch, as a person may have made the choice. So only `no_faults` needs them."""
        mark = self._mark()
        for offer, bot in product(self._offers, self.program.game.bots):
            if offer.choice in bot.accepts:
                self.call(
                    bot_entry(bot.name, offer.choice), [offer.seat, offer.option], offer.branch.given(1)
                )
        found = self.faults[mark[1] :]
        self._undo(mark)
        return found
