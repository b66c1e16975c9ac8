"""Tests the suite: it should notice every small change to the rules."""

from collections.abc import Callable, Collection, Sequence

from attrs import frozen

from rulekit.backends import ENGINES
from rulekit.batch.runner import TaskRunner
from rulekit.conform.cell_mutants import cell_mutants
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
    passed: Conformance,
    counts: Sequence[int],
    games: int | None,
    report: Callable[[float], object],
    *,
    tables: bool = False,
    engine: str = ENGINES[0],
    jobs: int | None = None,
) -> Mutation:
    """`passed` is the suite's run on the rules as they are. Only what held there can kill a mutant."""
    mutants, survivors = [*mutants_of(passed.game), *(cell_mutants(passed.game) if tables else ())], []
    # By number, since a title may name a setting and so differ in a mutant.
    examples = [number for number, found in enumerate(passed.game.examples) if found.title in passed.examples]

    def breaks_a_law(game: Game, is_brief: bool) -> bool:
        search = Search(
            game,
            counts,
            passed.seed,
            games=games,
            first_is_enough=True,
            engine=engine,
            runner=TaskRunner(jobs),
            is_brief=is_brief,
        )
        search.run()
        excused, points = {*passed.unmet, *game.waivers}, search.referee.program.points
        lacks_a_hope = any(points[number].owner not in excused for number in search.unmet())
        # A brief search may miss a `sometimes` that the whole one meets.
        return search.failed or (lacks_a_hope and (not is_brief or breaks_a_law(game, is_brief=False)))

    is_brief = not games and engine == "wasm"

    for done, mutant in enumerate(mutants, start=1):
        if not (_fails_an_example(mutant.game, examples) or breaks_a_law(mutant.game, is_brief)):
            survivors.append(mutant)
        report(done / len(mutants))
    return Mutation(len(mutants), tuple(survivors))


def _fails_an_example(game: Game, numbers: Collection[int]) -> bool:
    program = prepare(game, examples=True, laws=any(example.laws for example in game.examples))
    return any(not run_example(program, number).passed for number in numbers)
