"""Finds a real turn in which a rule fires, and writes it as an example of what the rule changes.

The search is the one for broken laws. It is given a law that breaks when the rule is reached.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve, frozen

from rulekit.base.errors import LoadError, RuleFault
from rulekit.conform.example_writer import ExampleWriter, PositionSpeller
from rulekit.conform.findings import Finding
from rulekit.conform.referee import GAME_ENDS, NO_FAULTS
from rulekit.conform.search import Search
from rulekit.engine.examples import ExampleRun, run_example
from rulekit.engine.long_turns import CappedRecorder, TurnTooLong
from rulekit.engine.machine import Machine, prepare
from rulekit.engine.replay.format import Replay
from rulekit.loader.library import quoted
from rulekit.loader.load import load_again
from rulekit.model import logic
from rulekit.model.game import Event, Game, Law, Reaction, Rule, Waiver
from rulekit.model.logic import Block, Stmt, statements_in
from rulekit.model.types import NUMBER, YESNO
from rulekit.view.narrator import replay_of

_PROBE = "probe for a rule"
_FEW_GAMES, _SEEDS = 40, range(1, 4)
_MOST_EXPECTED = 4
_LONGEST_EXAMPLE = 60


@frozen
class Demonstration:
    """The rule fires in the last turn of the `replay`, unless that has a `fault`.

    The `example` passes with the rule, and fails without it. It is empty if no such was found.
    """

    replay: Replay
    example: str = ""
    fault: str = ""


def demonstrate(game: Game, without: Game, name: str, title: str) -> Demonstration | None:
    """`without` is the game that lacks the rule, or has the one that it replaces."""
    rule = next(rule for rule in game.rules if rule.name == name)
    old = {_words(s) for other in without.rules if other.name == name for s in other.statements()}
    written = statements_in(s for reaction in rule.reactions if not reaction.is_upkeep for s in reaction.body)
    new = [found for found in written if not found.blocks and _words(found) not in old]
    telling = [found for found in new if not isinstance(found, logic.Let | logic.Roll)]
    probed, first = _probed(game, rule, next(iter(telling), None)), None
    for finding in _findings(probed):
        shown = _played(game, finding)
        if shown.fault:
            return shown
        first, whole = first or shown, evolve(finding, answers=shown.replay.answers, complete=True)
        if example := _example(game, without, name, title, whole):
            return evolve(shown, example=example)
    return first


def _words(statement: Stmt) -> str:
    return " ".join(statement.span.text.lower().split())


def _probed(game: Game, rule: Rule, sought: Stmt | None) -> Game:
    """With one law, which breaks when that statement is about to act, or else when the rule fires."""
    span, event = rule.span, len(game.events)
    mark: Stmt = logic.Announce(span, event, ())
    if isinstance(sought, logic.Transfer):
        has = logic.TokensOf(NUMBER, span, sought.giver, sought.tokens)
        least = sought.amount if isinstance(sought.amount, logic.Literal) else logic.Literal(NUMBER, span, 1)
        if sought.giver.type.name == "player" and not logic.any_has(logic.Effect.ASKS_CHANCE, has.walk()):
            mark = logic.IfElse(span, logic.Compare(YESNO, span, ">=", has, least), (mark,), ())

    def marked(block: Block) -> Block:
        return tuple(
            found for s in block for found in ((mark, s) if s is sought else (s.with_blocks(marked),))
        )

    reactions = tuple(
        evolve(r, body=marked(r.body) if sought else (mark,) * (not r.is_upkeep) + r.body)
        for r in rule.reactions
    )
    fails = Reaction("when", event, None, (logic.Expect(span, logic.Literal(YESNO, span, False)),), span)
    return evolve(
        game,
        events=(*game.events, Event((_PROBE,), ())),
        rules=tuple(evolve(rule, reactions=reactions) if other is rule else other for other in game.rules),
        laws=(Law(_PROBE, "", (), (), (fails,), span),),
        waivers={GAME_ENDS: Waiver(GAME_ENDS, "", span)},
    )


def _findings(probed: Game) -> Iterator[Finding]:
    """Of a few games the first such turn and some later ones, as in the first it may make no difference."""
    for seed in _SEEDS:
        if not (search := _searched(probed, seed)):
            return
        yield (finding := search.found.get(_PROBE) or search.found[NO_FAULTS])
        machine, turns = search.referee.machine(finding.players), []
        with suppress(RuleFault):
            machine.start(finding.source(machine))
            machine.play_turns(finding.turn)
            while not machine.over and machine.state.turn < finding.turn + _LONGEST_EXAMPLE:
                machine.forget_broken_laws()
                machine.play_turns(1)
                turns += [machine.state.turn] * bool(machine.breaches)
        yield from (
            evolve(finding, turn=turn) for turn in dict.fromkeys(turns[len(turns) // 2 :][:1] + turns[-1:])
        )


def _searched(probed: Game, seed: int) -> Search | None:
    """A few small games show most rules. A rare one takes the whole search."""
    fewest = [count for count in probed.players if count > 1][:1] or probed.players
    for counts, games in ((fewest, _FEW_GAMES), (probed.players, None)):
        search = Search(probed, counts, seed, games=games, first_is_enough=True)
        search.run()
        if search.found.keys() & {_PROBE, NO_FAULTS}:
            return search
    return None


def _played(game: Game, finding: Finding) -> Demonstration:
    machine, fault = Machine(prepare(game, trace=True), finding.players), ""
    recorder = CappedRecorder(machine, finding.source(machine))
    try:
        machine.start(recorder)
        machine.play_turns(finding.turn)
    except RuleFault as error:
        fault = error.problem.partition("\n")[0]
    except TurnTooLong:
        fault = "This turn goes on and on."
    return Demonstration(replay_of(machine, recorder.answers), fault=fault)


def _example(game: Game, without: Game, name: str, title: str, finding: Finding) -> str:
    machine, other = (Machine(prepare(each), finding.players) for each in (game, without))
    own = {v.name for v in game.parts.variables} - {v.name for v in without.parts.variables}
    own -= game.parts.tokens.keys()
    for lines in _openings(machine, finding):
        with suppress(LoadError, RuleFault):
            run = _run(game, lines)
            if not (run.passed and any(step.rule == name for step in run.steps)):
                continue
            # The rule's own choices and counts go with it.
            known = [
                line for line in lines if {*re.findall(r" answers (\w+)", line)} <= without.choices.keys()
            ]
            known = [line for line in known if own.isdisjoint(re.findall(r"\w+", line))]
            otherwise = dict(PositionSpeller(other).facts(_run(without, known).after))
            facts = PositionSpeller(machine).facts(run.after)
            if differing := [
                f"expect {what} is {value}" for what, value in facts if otherwise.get(what, value) != value
            ]:
                lines = [*lines, *differing[:_MOST_EXPECTED]]
                if _run(game, lines).passed:
                    return _block(f"{quoted(title)} for {name}", lines)
    return ""


def _openings(machine: Machine, finding: Finding) -> Iterator[list[str]]:
    """From the turn itself, if a position can say all that matters. It cannot say which round it is."""
    for every_card in (False, True):
        yield ExampleWriter(machine, finding, max(0, finding.turn - 1), every_card).opening()
    if finding.turn > 1:
        yield [f"players {finding.players}", f"when {finding.turn} turns are played"]
    if 1 < finding.turn <= _LONGEST_EXAMPLE:
        yield ExampleWriter(machine, finding, 0, every_card=False).opening()


def _block(head: str, lines: list[str]) -> str:
    is_empty = [
        line == "given:" and not after.startswith(" ")
        for line, after in zip(lines, [*lines[1:], ""], strict=True)
    ]
    return "\n".join(
        [f"example {head}:", *(f"  {line}" for line, empty in zip(lines, is_empty, strict=True) if not empty)]
    )


def _run(game: Game, lines: list[str]) -> ExampleRun:
    block = _block(quoted(_PROBE), [*lines, "expect turn_number >= 0"])
    extended = load_again(game, game.overrides, addition=block + "\n")
    return run_example(
        prepare(evolve(extended, examples=extended.examples[-1:]), trace=True, examples=True), 0
    )
