"""What all the writers of one program share."""

from collections.abc import Collection, Sequence

from rulekit.backends.wasm.shortcuts.bits import Inverse
from rulekit.backends.wasm.shortcuts.domains import Domain, domain_of_type, domain_of_values
from rulekit.backends.wasm.shortcuts.tables import Tabulation, Tabulator
from rulekit.backends.wasm.shortcuts.traits import TraitFinder
from rulekit.core.lowering.unit import Unit
from rulekit.core.nodes import Const, Load, Term, Value
from rulekit.core.state import Array, Lifetime
from rulekit.model import logic
from rulekit.model.logic import Builtin, Expr, LocalName
from rulekit.model.types import NUMBER, YESNO, Type

# Tests are written anew for each value of a state, and those within each other multiply.
_MOST_CASES = 400
# The sets of one array, which every game begins by copying.
_MOST_INVERTED = 4_096


class Context:
    """The `bots` are those that may be seated."""

    def __init__(
        self, unit: Unit, players: int, bots: Collection[str], analysis: TraitFinder, tabulator: Tabulator
    ) -> None:
        self.unit = unit
        self.players = players
        self.bots = bots
        self.analysis = analysis
        self.tabulator = tabulator
        self.tables: dict[tuple[int, tuple[Domain, ...]], Tabulation | None] = {}
        self.inverses: dict[str, Inverse] = {}
        self.cases_left = _MOST_CASES
        self.memories: dict[tuple[int, tuple[Domain, ...]], int] = {}
        changes = [s for s in unit.game.statements() if isinstance(s, logic.SetTo | logic.AddTo)]
        self.changed_locals = {s.target.number for s in changes if isinstance(s.target, LocalName)}
        self._changes = changes
        self._domains: dict[tuple[Type, bool], Domain | None] = {}
        self._constants: dict[tuple[Value, ...], str] = {}

    def domain(self, of: Type, *, optional: bool = False) -> Domain | None:
        if (of, optional) not in self._domains:
            self._domains[of, optional] = domain_of_type(self.unit.game, self.players, of, optional=optional)
        return self._domains[of, optional]

    def state_domain(self, read: logic.StateOf) -> Domain | None:
        """A number has one only if rules do no more than to set it to one of a few."""
        variable = self.unit.game.parts.variables[number := read.variable]
        if variable.type != NUMBER:
            return self.domain(variable.type, optional=read.optional or variable.type != YESNO)
        values: list[Value] = [variable.initial]
        for change in self._changes:
            if isinstance(change.target, logic.StateOf) and change.target.variable == number:
                values += self._numbers(change.value) if isinstance(change, logic.SetTo) else [()]
        return None if variable.tokens else domain_of_values(values)

    def _numbers(self, expr: Expr) -> Sequence[Value]:
        """A list stands for any number."""
        match expr:
            case logic.Literal():
                return [expr.value]
            case logic.Conditional():
                return [*self._numbers(expr.then), *self._numbers(expr.otherwise)]
            case logic.Apply(function=Builtin.SEAT_NUMBER):
                return range(1, self.players + 1)
            case logic.UseDefine():
                return self._numbers(self.unit.game.defines[expr.define].body)
        return [()]

    def cell_of(self, values: Sequence[Value], index: Term) -> Term:
        if len(set(values)) == 1:
            return Const(values[0])
        name = self._constants.setdefault(tuple(values), f"table {len(self._constants)}")
        return Load(self.unit.constant_array(name, lambda: values), index)

    def cells(self, name: str, lifetime: Lifetime, initial: Sequence[int]) -> str:
        """An array that holds any 64 bits."""
        if name not in self.unit.arrays:
            bounds = range(-(2**63), 2**63)
            self.unit.arrays[name] = Array(name, lifetime, NUMBER, NUMBER, lambda _: initial, bounds)
        return name

    def inverse(self, array: str, keys: Sequence[int], span: range, values: Domain) -> Inverse | None:
        if array not in self.inverses:
            found = Inverse(array, self.unit.arrays[array].initial(self.players), keys, span, values)
            if found.size > _MOST_INVERTED:
                return None
            self.cells(found.name, Lifetime.POSITION, found.first_cells())
            self.inverses[array] = found
        return self.inverses[array]
