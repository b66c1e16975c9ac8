"""What a variant does to the examples that it inherits, and which of its lines do it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from attrs import evolve, frozen

from rulekit.base.spans import Span
from rulekit.conform.results import CausingLine, Change
from rulekit.engine.examples import ExampleOutcome, ExampleRun, run_example
from rulekit.engine.machine import prepare
from rulekit.loader.partial import ABOUT_LAWS, NO_PART_IN_PLAY, declared, game_without, top_layer
from rulekit.loader.variants.layers import Layer
from rulekit.model import logic
from rulekit.model.game import Example, Game
from rulekit.syntax.tree import Node
from rulekit.view.card_marks import breach_values
from rulekit.view.english.edits import edit_in_words
from rulekit.view.english.failures import what_is_wrong, without_code

_MOST_LOADS = 100


@frozen
class _Result:
    """How each expectation of an example fails, or else the `problem` that keeps it from being played."""

    failed: tuple[Hashable, ...] = ()
    problem: str = ""

    def __bool__(self) -> bool:
        return bool(self.failed or self.problem)

    def is_like(self, other: "_Result") -> bool:
        return self == other or bool(self.problem and other.problem)


def changes_of(game: Game, runs: Sequence[ExampleRun], *, with_causes: bool = True) -> list[Change]:
    """An `accept` covers the result that the example has in the accepting file, and no other."""
    changed = {
        run.example.key: run
        for run in runs
        if run.example.inherited and run.outcome in (ExampleOutcome.CHANGED, ExampleOutcome.MISFIT)
    }
    top = top_layer(game) if changed else None
    if top is None:
        return [_change(game, run, accepted=False, causes=None) for run in changed.values()]
    accepted = _accepted(game, top, list(changed))
    by_origin: dict[Layer, list[str]] = defaultdict(list)
    for key in changed:
        if with_causes and key not in accepted:
            origins = (layer for layer in top.lineage() if key in _titles(layer, "example", "accept"))
            by_origin[[*origins][-1]].append(key)
    causes: dict[str, tuple[CausingLine, ...]] = {}
    for origin, keys in by_origin.items():
        causes |= _causes(top, origin, keys, with_laws=any(changed[key].example.laws for key in keys))
    return [_change(game, run, key in accepted, causes.get(key)) for key, run in changed.items()]


def needless_accepts(game: Game, runs: Sequence[ExampleRun]) -> list[Span]:
    """The lines of the game's own file that accept an example which has not changed."""
    idle = [run.example for run in runs if run.passed or not run.example.inherited]
    lines = [game.accepted[example.key] for example in idle if example.key in game.accepted]
    top = top_layer(game) if lines else None
    return [line for line in lines if top and line.file.path == top.file.path]


def _change(game: Game, run: ExampleRun, accepted: bool, causes: tuple[CausingLine, ...] | None) -> Change:
    example, breach, fault = run.example, run.breach, run.fault
    line, values = breach.site.span if breach else fault.span if fault else None, breach_values(game, breach)
    problem = breach.problem if breach else fault.problem if fault else ""
    title = example.written_title.replace("\\", "\\\\").replace('"', '\\"')
    return Change(
        example.title,
        example.span,
        fits=breach is not None,
        line=line,
        now=without_code(game, problem) or what_is_wrong(game, line, values),
        values=values,
        causes=causes,
        accepted=accepted,
        earlier_accept=None if accepted else game.accepted.get(example.key),
        accept_line=f'accept example "{title}"',
    )


def _titles(layer: Layer, *kinds: str) -> set[str]:
    return {node[0].string.lower() for node in map(declared, layer.items) if node.kind in kinds}


def _accepted(game: Game, top: Layer, keys: Sequence[str]) -> set[str]:
    accepted = _titles(top, "accept").intersection(keys)
    for layer in reversed(top.lineage()):
        open_keys = [key for key in _titles(layer, "accept").intersection(keys) if key not in accepted]
        if open_keys and (accepting := game_without(layer)):
            then, now = _results(accepting, open_keys), _results(game, open_keys)
            accepted |= {key for key in open_keys if key in then and then[key].is_like(now[key])}
    return accepted


def _causes(
    top: Layer, origin: Layer, keys: Sequence[str], *, with_laws: bool
) -> Mapping[str, tuple[CausingLine, ...]]:
    """Takes away the lines that came after `origin`, last first, and blames each whose loss shows."""
    items = [item for layer in top.lineage() if layer not in origin.lineage() for item in layer.items]
    left_out = {
        item
        for item in items
        if declared(item).kind in NO_PART_IN_PLAY or (item.kind in ABOUT_LAWS and not with_laws)
    }
    if not (game := game_without(top, left_out)):
        left_out, game = set(), game_without(top)
    if not game:
        return {}
    results = _results(game, keys)
    causes: dict[str, list[CausingLine]] = {key: [] for key in results}
    for lines, without in _ever_fewer(top, [item for item in items if item not in left_out], left_out):
        if without is None:
            return {key: tuple(found) for key, found in causes.items() if found}
        for key, result in _results(without, [key for key in results if results[key]]).items():
            if result != results[key]:
                # What else would ail an example that cannot be played is beside the point.
                results[key] = _Result() if results[key].problem and not causes[key] else result
                causes[key][:0] = (
                    CausingLine(line.span, edit_in_words(line, without, game)) for line in lines
                )
        game = without
        if not any(results.values()):
            break
    return {key: tuple(found) for key, found in causes.items()}


def _ever_fewer(
    top: Layer, items: Sequence[Node], left_out: set[Node]
) -> Iterator[tuple[Sequence[Node], Game | None]]:
    """The lines that go next, and the game without them. A line stays while others need it.

    It ends with None for a game if it has to give up.
    """
    remaining, loads = list(items), 0
    while remaining:
        for lines in [*([item] for item in reversed(remaining)), remaining]:
            loads += 1
            game = game_without(top, left_out.union(lines)) if loads <= _MOST_LOADS else None
            if game:
                break
        yield lines, game
        if game is None:
            return
        left_out = left_out.union(lines)
        remaining = [item for item in remaining if item not in left_out]


def _results(game: Game, keys: Sequence[str]) -> dict[str, _Result]:
    parts = [part for example in game.examples if example.key in keys for part in _one_by_one(example)]
    program = prepare(evolve(game, examples=tuple(parts)), examples=True)
    results = {part.key: _Result() for part in parts}
    for number, part in enumerate(parts):
        if results[part.key].problem:
            continue
        run = run_example(program, number)
        if run.fault:
            results[part.key] = _Result(problem=run.fault.problem)
        elif breach := run.breach:
            failed = breach.site.span.text, breach_values(game, breach), breach.problem
            results[part.key] = _Result((*results[part.key].failed, failed))
    return results


def _one_by_one(example: Example) -> list[Example]:
    """A copy for each thing that it expects, since a run tells only of the first that fails."""
    copies = []
    for step in example.steps:
        if isinstance(step, logic.Expect):
            for condition in (
                step.condition.parts if isinstance(step.condition, logic.And) else [step.condition]
            ):
                alone = evolve(step, condition=condition)
                steps = (
                    alone if s is step else s
                    for s in example.steps
                    if s is step or not isinstance(s, logic.Expect)
                )
                copies.append(evolve(example, steps=tuple(steps)))
    return copies or [example]
