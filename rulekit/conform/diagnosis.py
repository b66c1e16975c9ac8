"""Gives broken laws their causes and repairs. It plays many searches, so it comes after the verdict."""

from collections.abc import Callable, Collection, Sequence
from functools import cache

from attrs import evolve

from rulekit.conform.causes import CauseFinder
from rulekit.conform.repairs import MOST_NUMBERS, Repairs, numbers_in
from rulekit.conform.results import CausingLine, Conformance, Failure, Repair
from rulekit.conform.versions import SearchPlan, Versions
from rulekit.loader.partial import top_layer
from rulekit.model.game import Game
from rulekit.syntax.tree import Node


def with_causes(game: Game, failures: Sequence[Failure], plan: SearchPlan) -> tuple[Failure, ...]:
    return _diagnosed(game, failures, plan, None, lambda _: None)


def with_repairs(
    result: Conformance, plan: SearchPlan, progress: Callable[[float], object] = lambda _: None
) -> Conformance:
    """Its failures get their causes too. A repair keeps every law that is neither broken nor unmet now."""
    return evolve(
        result,
        failures=_diagnosed(result.game, result.failures, plan, {*result.held, *result.untried}, progress),
    )


def _diagnosed(
    game: Game,
    failures: Sequence[Failure],
    plan: SearchPlan,
    kept: Collection[str] | None,
    progress: Callable[[float], object],
) -> tuple[Failure, ...]:
    laws = [failure.law for failure in failures if failure.kind != "example"]
    if not (laws and game.base and (top := top_layer(game))):
        return tuple(failures)
    versions = Versions(top, plan, (failure.finding for failure in failures if failure.finding))
    causes: dict[str, dict[Node, str] | None] = {}
    for law in laws:
        progress(len(causes) / len(laws) / 2)
        causes[law] = CauseFinder(versions, law).find()
    repairer = Repairs(game, versions)
    repairs_of = cache(repairer.of)

    def repairs(law: str, line: Node) -> list[Repair]:
        """If it can, one repair mends all that the line breaks."""
        if kept is None:
            return []
        together = (other for other in laws if line in (causes[other] or ()))
        return repairs_of(line, frozenset({*kept, *together})) or repairs_of(line, frozenset({*kept, law}))

    def diagnosed(failure: Failure) -> Failure:
        if failure.kind == "example" or (lines := causes[failure.law]) is None:
            return failure
        progress((1 + laws.index(failure.law) / len(laws)) / 2)
        found = [repair for line in lines for repair in repairs(failure.law, line)]
        return evolve(
            failure,
            causes=tuple(CausingLine(line.span, words) for line, words in lines.items()),
            repairs=None if kept is None else tuple(sorted(found, key=lambda repair: not repair.text)),
            numbers_left=any(line in repairer.given_up or numbers_in(line)[MOST_NUMBERS:] for line in lines),
        )

    return tuple(map(diagnosed, failures))
