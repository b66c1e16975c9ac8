"""What the parts of lowering share: the program so far, and the function that is being written."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import count

from rulekit.core import nodes as core
from rulekit.core.conditions import Conditions
from rulekit.core.constants import Constants
from rulekit.core.nodes import Body, Command, Const, Function, Local, Term, Value
from rulekit.core.program import PRELUDE_QUESTIONS, Check, Mode, Point, Question, Site
from rulekit.core.state import Array, Lifetime, constant, state_arrays
from rulekit.core.translate import prelude_function
from rulekit.loader.const_eval import Candidates
from rulekit.loader.secrets.offers import dependence, offers
from rulekit.model.builtin_events import SPACE_SLOT
from rulekit.model.components import HEXAGONS, MAP
from rulekit.model.game import Game, Law, Reaction, Rule
from rulekit.model.logic import Choose, Expr, IfElse, statements_in
from rulekit.model.types import NUMBER, SPACE, YESNO


class Unit:
    def __init__(self, game: Game, mode: Mode) -> None:
        self.game = game
        self.mode = mode
        self.arrays: dict[str, Array] = {array.name: array for array in state_arrays(game)}
        self.functions: dict[str, Function] = {}
        # How to write each function that has been named, should it be called.
        self.writers: dict[str, Callable[[], Function]] = {}
        needs = {
            "TRACE": mode.trace,
            "OPEN": mode.explores or not mode.seeded,
            "REMEMBERS": "known" in self.arrays,
            "NAMES": any(offer.shows_faces for offer in offers(game).values()),
            "FROM_SETS": bool(dependence(game).from_sets),
            "KNOWN_PILES": any(pile.is_known for pile in game.parts.piles),
            "ROUTES": bool(game.parts.routes),
            "LINKS": any(track.shape in (MAP, HEXAGONS) for track in game.parts.tracks.values()),
            "REVERSES": "way_round" in self.arrays,
            "SITS_OUT": "sitting_out" in self.arrays,
            # Whoever explores a game reveals each top card as it shows, or leaves no shuffle open.
            "SEES_OPEN": not mode.explores and any(pile.sight == "front" for pile in game.parts.piles),
        }
        self.flags = frozenset(flag for flag, is_needed in needs.items() if is_needed)
        self.sites: list[Site | None] = [None]
        self.checks: list[Check] = []
        self.questions: list[Question] = [*PRELUDE_QUESTIONS]
        self.points: list[Point] = []
        self._point_numbers: dict[tuple[object, str], int] = {}
        self._find_points()
        self.rule_numbers = {rule.name: number for number, rule in enumerate(game.rules)}
        self.law_numbers = {law.name: number for number, law in enumerate(game.laws)}
        self.arrays["hits"] = Array("hits", Lifetime.TALLY, NUMBER, NUMBER, lambda _: [0] * len(self.points))
        self._conditions = Conditions(game) if mode.parts or mode.distances else None
        self.conditions = self._conditions.all if self._conditions else []
        if self._conditions:
            watching = [True] * len(self.conditions)
            self.arrays["watched"] = Array("watched", Lifetime.TALLY, NUMBER, YESNO, lambda _: watching)
        flags = [False] * (len(game.laws) + 1)
        self.arrays["broken"] = Array("broken", Lifetime.VERDICT, NUMBER, YESNO, lambda _: flags)

        self.rules_of: dict[int, list[tuple[Rule, Reaction]]] = defaultdict(list)
        for rule, reaction in game.reactions():
            self.rules_of[reaction.event].append((rule, reaction))
        self.laws_of: dict[int, list[tuple[Law, Reaction]]] = defaultdict(list)
        for law in game.laws if mode.laws else ():
            for reaction in law.reactions:
                self.laws_of[reaction.event].append((law, reaction))
        self.builtin_events = {event.builtin: index for index, event in enumerate(game.events)}
        self._candidates = Candidates(game.parts, SPACE, defines=game.defines)
        self._spaces_of: dict[Reaction, frozenset[int]] = {}
        self._constants = Constants(
            game, {name: self.watched(self.builtin_events[name]) for name in ("leaves", "enters")}
        )

    def function(self, name: str) -> Function:
        """A function of the game or of the prelude, written when it is first needed."""
        if name not in self.functions:
            writer = self.writers.get(name)
            self.functions[name] = writer() if writer else prelude_function(name, self.flags)
        return self.functions[name]

    def array(self, name: str) -> Array:
        if name not in self.arrays:
            self.arrays[name] = constant(name, self._constants.named(name))
        return self.arrays[name]

    def constant_array(self, name: str, values: Callable[[], Sequence[Value]]) -> str:
        if name not in self.arrays:
            self.arrays[name] = constant(name, values())
        return name

    def spaces_of(self, reaction: Reaction) -> frozenset[int]:
        """Where a reaction to a movement event may apply."""
        if reaction not in self._spaces_of:
            self._spaces_of[reaction] = self._candidates.passing(reaction.guard, SPACE_SLOT)
        return self._spaces_of[reaction]

    def heard(self, event: int) -> frozenset[int]:
        """Where a rule may apply to a movement event."""
        return frozenset().union(*{self.spaces_of(reaction) for _, reaction in self.rules_of[event]})

    def watched(self, event: int) -> frozenset[int]:
        """Where a rule or a law may."""
        return self.heard(event).union(*{self.spaces_of(reaction) for _, reaction in self.laws_of[event]})

    def among(self, space: Term, spaces: frozenset[int]) -> Term:
        everywhere = self.game.parts.spaces
        if len(spaces) in (0, len(everywhere)):
            return Const(bool(spaces))
        if len(spaces) == 1:
            return core.Binary("==", space, Const(min(spaces)))
        flags = [number in spaces for number in range(max(everywhere) + 1)]
        return core.Load(self.constant_array(f"spaces {len(self.arrays)}", lambda: flags), space)

    def site(self, site: Site) -> Const:
        self.sites.append(site)
        return Const(len(self.sites) - 1)

    def question(self, question: Question) -> int:
        self.questions.append(question)
        return len(self.questions) - 1

    def _find_points(self) -> None:
        def add(subject: object, point: Point) -> None:
            self._point_numbers[subject, point.kind] = len(self.points)
            self.points.append(point)

        for rule, reaction in self.game.reactions():
            add(reaction, Point("rule", rule.name, reaction.span))
            for statement in statements_in(reaction.body):
                if isinstance(statement, IfElse | Choose):
                    add(statement, Point("then", rule.name, statement.span))
                    if statement.orelse:
                        add(statement, Point("else", rule.name, statement.orelse[0].span))
        for law in self.game.laws:
            for reaction in law.reactions:
                add(reaction, Point("law", law.name, reaction.span))
            for condition in law.sometimes:
                add(condition, Point("sometimes", law.name, condition.span))

    def condition(self, expr: Expr, in_rule: bool) -> int | None:
        """Its number, if this mode watches it."""
        number = self._conditions.number_of(expr, in_rule=in_rule) if self._conditions else None
        if number is None or self.mode.distances or (in_rule and self.conditions[number].is_part):
            return number
        return None

    def hits_of(self, subject: object, kind: str) -> core.Load | None:
        """The counter of that point, if this mode keeps one."""
        covered = self.mode.coverage and (kind == "rule" or self.mode.branches)
        if (subject, kind) not in self._point_numbers or not (covered or kind in ("law", "sometimes")):
            return None
        return core.Load("hits", Const(self._point_numbers[subject, kind]))


class Writer:
    """Writes one function's commands. `site` is where a fault is laid, as a constant or as a parameter."""

    def __init__(self, unit: Unit, site: Term = core.ZERO) -> None:
        self.unit = unit
        self.site = site
        self.commands: list[Command] = []
        self._temporaries = count(1)

    def add(self, *commands: Command) -> None:
        self.commands += commands

    def fresh(self) -> Local:
        return Local(f"t{next(self._temporaries)}")

    def held(self, term: Term) -> Term:
        """The term's value as it is now."""
        return term if isinstance(term, Const | Local) else self.variable(term)

    def variable(self, term: Term) -> Local:
        self.add(core.Assign((local := self.fresh()).name, term))
        return local

    def run(self, function: str, *arguments: Term) -> None:
        self.add(core.Call(None, function, arguments))

    def call(self, function: str, *arguments: Term) -> Local:
        self.add(core.Call((result := self.fresh()).name, function, arguments))
        return result

    def ask(self, question: int, *arguments: Term, answers: int = 1) -> list[Local]:
        results = [self.fresh() for _ in range(answers)]
        names = tuple(result.name for result in results)
        self.add(core.Ask(names, self.unit.questions[question].kind, question, arguments))
        return results

    def tell(self, kind: str, *arguments: Term) -> None:
        if self.unit.mode.trace:
            self.add(core.Emit(kind, arguments))

    def count(self, subject: object, kind: str) -> None:
        if hits := self.unit.hits_of(subject, kind):
            self.add(core.Store(hits.array, hits.index, core.Binary("+", hits, core.ONE)))

    def spend(self, price: int, times: Term = core.ONE) -> None:
        self.run("spend", core.Binary("*", times, Const(price)), self.site)

    @contextmanager
    def apart(self) -> Iterator[list[Command]]:
        """What is written meanwhile goes into this list."""
        outer, self.commands = self.commands, []
        try:
            yield self.commands
        finally:
            self.commands = outer

    @contextmanager
    def inside(self, wrap: Callable[[Body], Command]) -> Iterator[None]:
        with self.apart() as body:
            yield
        self.add(wrap(tuple(body)))

    def when(self, test: Term) -> AbstractContextManager[None]:
        return self.inside(lambda body: core.If(test, body))

    def each(self, local: Local, items: Term) -> AbstractContextManager[None]:
        return self.inside(lambda body: core.For(local.name, items, body))

    def leave_if(self, test: Term) -> None:
        self.add(core.If(test, (core.Break(),)))

    def finish(self, name: str, *parameters: Local) -> Function:
        return Function(name, tuple(found.name for found in parameters), tuple(self.commands))


def local(number: int) -> Local:
    return Local(f"v{number}")
