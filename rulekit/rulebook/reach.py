"""Works out on which spaces a rule can apply, from its conditions and the cells of the spaces."""

from collections.abc import Iterator

from rulekit.loader.const_eval import Candidates
from rulekit.model import logic
from rulekit.model.components import Column
from rulekit.model.game import Game, Reaction, Rule
from rulekit.model.logic import Block, Expr
from rulekit.model.rule_analysis import reads_column
from rulekit.model.types import SPACE, YESNO
from rulekit.view.english.simplify import simplified

# A local that no rule has, for the space that is being tried.
_TRIED = logic.FIRST_FREE_LOCAL - 1


class Reach:
    """Never too few spaces: what depends on the state of a game may be true anywhere."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._spaces = Candidates(game.parts, SPACE, defines=game.defines)
        self._known: dict[tuple[Rule, Column | None], frozenset[int]] = {}

    def of(self, rule: Rule, column: Column | None = None) -> frozenset[int]:
        """The spaces whose cell in that column it can act on, or with no column, those of its event."""
        if (rule, column) not in self._known:
            self._known[rule, column] = frozenset().union(
                *(
                    self._passing(reaction.guard, subject) & self._acting(reaction.body, subject)
                    for reaction in rule.reactions
                    for subject in self._subjects(reaction, column)
                )
            )
        return self._known[rule, column]

    def _subjects(self, reaction: Reaction, column: Column | None) -> Iterator[object]:
        """The shapes of the expressions that stand for the space in question."""
        if column is None:
            slots = self._game.events[reaction.event].slots
            yield next(((n,) for n, slot in enumerate(slots) if slot.type == SPACE), None)
            return
        written = [*reaction.expressions()]
        calls = (simplified(self._game, part) for part in written if isinstance(part, logic.UseDefine))
        in_place = [*written, *(inner for call in calls for inner in call.walk())]
        # A long define is not written out, and what it reads may then be any space.
        parts = in_place if reads_column(in_place, column) else self._game.with_defines(written)
        reading = (part for part in parts if reads_column([part], column))
        yield from {_shape(simplified(self._game, part.operands[0])) for part in reading}

    def _acting(self, block: Block, subject: object) -> frozenset[int]:
        spaces: frozenset[int] = frozenset()
        for line in block:
            if isinstance(line, logic.IfElse):
                denied = logic.Not(YESNO, line.span, line.condition)
                spaces |= self._passing(line.condition, subject) & self._acting(line.body, subject)
                spaces |= self._passing(denied, subject) & self._acting(line.orelse, subject)
            elif not isinstance(line, logic.Let):
                return self._spaces.everything
        return spaces

    def _passing(self, test: Expr | None, subject: object) -> frozenset[int]:
        def tried(expr: Expr) -> Expr:
            if expr.type == SPACE and _shape(expr) == subject:
                return logic.LocalName(SPACE, expr.span, _TRIED)
            return expr.with_operands(tried)

        return self._spaces.passing(test and tried(simplified(self._game, test)), _TRIED)


def _shape(expr: Expr) -> object:
    """Equal for expressions that are written alike."""
    if isinstance(expr, logic.LocalName):
        return (expr.number,)
    return repr(expr.outline), *map(_shape, expr.operands)
