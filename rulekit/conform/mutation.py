"""Tests the suite: it should notice every small change to the rules."""

from collections.abc import Callable, Collection, Sequence

from attrs import frozen

from rulekit.conform.mutants import Mutant, mutants_of
from rulekit.conform.results import Conformance
from rulekit.conform.search import Search
from rulekit.engine.examples import run_example
from rulekit.engine.machine import prepare
from rulekit.model.game import Game


@frozen
class Mutation:
    mutants: int
    survivors: tuple[Mutant, ...]

    @property
    def killed(self) -> int:
        return self.mutants - len(self.survivors)


def mutate(
    passed: Conformance, counts: Sequence[int], games: int | None, report: Callable[[float], object]
) -> Mutation:
    """`passed` is the suite's run on the rules as they are. Only what held there can kill a mutant."""
    mutants, survivors = mutants_of(passed.game), []
    # By number, since a title may name a setting and so differ in a mutant.
    examples = [number for number, found in enumerate(passed.game.examples) if found.title in passed.examples]
    for done, mutant in enumerate(mutants, start=1):
        if not (
            _fails_an_example(mutant.game, examples) or _breaks_a_law(mutant.game, passed, counts, games)
        ):
            survivors.append(mutant)
        report(done / len(mutants))
    return Mutation(len(mutants), tuple(survivors))


def _fails_an_example(game: Game, numbers: Collection[int]) -> bool:
    program = prepare(game, examples=True, laws=any(example.laws for example in game.examples))
    return any(not run_example(program, number).passed for number in numbers)


def _breaks_a_law(game: Game, passed: Conformance, counts: Sequence[int], games: int | None) -> bool:
    search = Search(game, counts, passed.seed, games=games, first_is_enough=True)
    search.run()
    excused = {*passed.unmet, *game.waivers}
    return search.failed or any(search.referee.program.points[n].owner not in excused for n in search.unmet())
