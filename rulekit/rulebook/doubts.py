"""Finds the sentences that may no longer be true. They are printed as written, and marked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from attrs import Factory, define

from rulekit.base.spans import Span
from rulekit.engine.examples import ExampleOutcome, ExampleRun, run_examples
from rulekit.engine.machine import prepare
from rulekit.model.game import Game, Rule
from rulekit.model.rule_analysis import logic_of
from rulekit.rulebook.stale_numbers import stale_numbers
from rulekit.view.wording import listed

_END_OF_SENTENCE = re.compile(r'["“”«»][^"“”«»\n]*:[ \t]*(?:#.*)?\n')
_MOST_NAMED = 3


@define
class Doubts:
    """`reasons` are for the reader, by a declaration's kind and name. `warnings` are for the author."""

    reasons: dict[tuple[str, str], list[str]] = Factory(dict)
    warnings: list[str] = Factory(list)

    def about(self, kind: str, name: str = "") -> str:
        return " ".join(self.reasons.get((kind, name), ()))

    def add(self, kind: str, name: str, reason: str, warning: str) -> None:
        self.reasons.setdefault((kind, name), []).append(reason)
        self.warnings.append(warning)


def doubts_of(game: Game, runs: Sequence[ExampleRun], ancestors: Mapping[Path, Game]) -> Doubts:
    """`ancestors` has the game of each rule file that `game` builds on."""
    doubts = Doubts()
    for kind, name, span, logic in _sentences(game, runs):
        if span.file.path and (origin := ancestors.get(span.file.path)):
            for stale in stale_numbers(game, origin, _split(span)[0], logic):
                doubts.add(
                    kind,
                    name,
                    f"This was written when {stale.meaning} was {stale.old}. It is now {stale.new}.",
                    f"{span}: this sentence says {stale.old}, and `{stale.name}` is now {stale.new}, so the "
                    f"rulebook marks it as in doubt. If that number is meant, write {{{stale.name}}} for it.",
                )
    for rule in game.rules:
        path = _latest(game, "rule", rule.name, rule.span).file.path
        _weigh_examples(doubts, game, rule, runs, ancestors.get(path) if path else None)
    return doubts


def _sentences(game: Game, runs: Sequence[ExampleRun]) -> Iterator[tuple[str, str, Span, str]]:
    """The kind and name of each, where it is written, and the logic that it tells of."""
    for rule in game.rules:
        yield "rule", rule.name, _latest(game, "rule", rule.name, rule.span), logic_of(game, rule)
    for law in game.laws:
        yield "law", law.name, _latest(game, "law", law.name, law.span), _split(law.span)[1]
    for example in (run.example for run in runs if run.passed):
        yield "example", example.title, example.span, _split(example.span)[1]
    for remark in game.remarks:
        if remark.kind == "note":
            yield "note", remark.name, remark.span, ""
    yield from (
        ("about", "", spans[-1], "") for (kind, _), spans in game.declarations.items() if kind == "about"
    )


def _latest(game: Game, kind: str, name: str, declared: Span) -> Span:
    """A `change` gives a declaration a new sentence."""
    return game.declarations.get((kind, name), (declared,))[-1]


def _split(span: Span) -> tuple[str, str]:
    """A declaration up to the end of its sentence, and its block."""
    end = _END_OF_SENTENCE.search(span.text)
    return (span.text[: end.start()], span.text[end.end() :]) if end else (span.text, "")


def _weigh_examples(
    doubts: Doubts, game: Game, rule: Rule, runs: Sequence[ExampleRun], origin: Game | None
) -> None:
    """`origin` is the game for which the rule's sentence was written, unless that is `game` itself."""
    own = [run for run in runs if rule.name in run.example.subjects]
    holds = any(run.passed for run in own)
    if failing := [run for run in own if not (run.passed or run.example.inherited or origin)]:
        warning = f"{rule.span}: an example of `{rule.name}` fails, so the rulebook marks it as in doubt."
        doubts.add("rule", rule.name, f"Play does not bear out {_titles(failing)}.", warning)
    if origin is None:
        return
    # An example that had changed before the sentence was written says nothing against it.
    lost = [run for run in own if not run.passed and run.example.title not in _failing_examples(origin)]
    older = {found.name for found in game.rules if found.span.file.path in _paths(origin)}
    # An accepted change still tells against the sentence if a newer rule acts in it, and in none that holds.
    harmless = older.union(*(_acting(run) for run in runs if run.passed))
    changed = [
        run
        for run in lost
        if run.outcome is not ExampleOutcome.MISFIT
        # One without a `when` mostly counts what is in the box.
        and (run.example.has_when or not holds)
        and (_is_news(game, run) or (not holds and _acting(run) - harmless))
    ]
    mend = f'  To reword it, or to stand by it as it is, add: change rule {rule.name} "..."'
    mend += "" if rule.reactions else f"\n  To leave it out, add: drop rule {rule.name}"
    if changed:
        found = f"{_titles(changed)} came out differently"
        reason = f"With this variant's changes, {found}."
    elif not (rule.reactions or holds) and any(set(run.example.subjects) - older for run in lost):
        found = "no example bears it out now"
        reason = "Where this clashes with a changed rule, the changed rule counts."
    else:
        return
    warning = f'{game.id}: the rulebook marks `{rule.name}` as in doubt, as {found}.\n  "{rule.sentence}"'
    doubts.add("rule", rule.name, reason, f"{warning}\n{mend}")


def _is_news(game: Game, run: ExampleRun) -> bool:
    return run.outcome is ExampleOutcome.FAULT or run.example.key not in game.accepted


def _acting(run: ExampleRun) -> set[str]:
    return {step.rule for step in run.steps if step.rule and (step.kind != "rule" or step.speaks)}


def _paths(game: Game) -> set[Path | None]:
    return {file.path for file in game.files}


@lru_cache(maxsize=8)
def _failing_examples(game: Game) -> frozenset[str]:
    runs = run_examples(prepare(game, examples=True)) if game.examples else []
    return frozenset(run.example.title for run in runs if not run.passed)


def _titles(runs: Sequence[ExampleRun]) -> str:
    titles = [f"“{run.example.title}”" for run in runs[:_MOST_NAMED]]
    rest = [f"{len(runs) - len(titles)} more"] if runs[_MOST_NAMED:] else []
    return f"the example{'s' * (len(runs) > 1)} {listed(titles + rest)}"
