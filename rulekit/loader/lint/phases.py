"""Works out in which phases of play each rule can run, also where other rules set it off."""

from collections import defaultdict

from rulekit.model.builtin_events import events_raised_by
from rulekit.model.game import Game, Reaction
from rulekit.model.logic import Stmt, statements_in

# For each reaction that can run: its phases, each with the first statement on the way from there to it.
Phases = dict[Reaction, dict[str, Stmt | None]]

_PHASES = ("setup", "starts", "takes", "ends", "round_ends")


def find_phases(game: Game) -> Phases:
    builtins = {event.builtin: index for index, event in enumerate(game.events)}
    phases: Phases = defaultdict(dict)
    for phase in _PHASES:
        waiting: dict[int, list[Reaction]] = defaultdict(list)
        for _, reaction in game.reactions():
            waiting[reaction.event].append(reaction)
        raised: list[tuple[int, Stmt | None]] = [(builtins[phase], None)]
        for event, cause in raised:
            for reaction in waiting.pop(event, ()):
                phases[reaction][phase] = cause
                for found in statements_in(reaction.body):
                    raised += [(index, cause or found) for index in events_raised_by(found)]
    return dict(phases)
