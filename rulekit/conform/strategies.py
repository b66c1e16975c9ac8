"""Played games as a Hypothesis strategy, for properties that are written in Python."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen
from hypothesis import strategies as st

from rulekit.base.errors import RuleFault
from rulekit.conform.cases import ANSWERS, LEANS, SEEDS, Case, lineups_for, opening
from rulekit.conform.plans import LONGEST_OPENING
from rulekit.conform.referee import Referee
from rulekit.conform.suite import player_counts
from rulekit.engine.replay.answers import Recorder
from rulekit.logs.fields import state_fields, written_field
from rulekit.logs.values import Values
from rulekit.model.game import Game
from rulekit.view.narrator import history_of
from rulekit.view.story_text import story_lines


@frozen
class PlayedGame:
    """`winners` count from 1. `broken` names the laws that this game broke, waived or not.

    `states[0]` is the state after setup and `states[n]` that after turn n, with the fields of the game's log.
    """

    players: int
    turns: int
    finished: bool
    winners: tuple[int, ...]
    broken: tuple[str, ...]
    states: tuple[Mapping[str, Any], ...] = field(repr=False)
    story: str = field(repr=False)


def played_games(game: Game, *, players: int | None = None) -> st.SearchStrategy[PlayedGame]:
    """Whole games, over the player counts, bots, stacked decks and openings that the suite uses."""
    lineups = [lineup for count in player_counts(game, players) for lineup in lineups_for(game, count)]
    referee, values, fields = Referee(game, trace=True), Values(game), state_fields(game)

    def play(case: Case) -> PlayedGame:
        machine, states, fault = referee.machine(len(case.seats)), [], None
        recorder = Recorder(machine, case.source(machine))
        try:
            machine.start(recorder)
            while True:
                states.append(
                    {name: written_field(game, values, f, machine.state) for name, f in fields.items()}
                )
                if machine.over or machine.state.turn >= game.turn_limit:
                    break
                machine.play_turns(1)
        except RuleFault as error:
            fault = error
        outcome, story = machine.outcome(), "\n".join(story_lines(history_of(machine, machine.steps)))
        winners, broken = (
            tuple(seat + 1 for seat in outcome.winners),
            tuple(referee.violations(machine, fault, recorder)),
        )
        return PlayedGame(
            machine.players, outcome.turns, outcome.finished, winners, broken, tuple(states), story
        )

    openings = st.lists(st.integers(0, ANSWERS - 1), max_size=LONGEST_OPENING).map(opening)
    seeds = st.integers(0, SEEDS - 1)
    return st.builds(Case, st.sampled_from(lineups), seeds, st.sampled_from(LEANS), openings).map(play)
