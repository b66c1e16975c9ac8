"""A match at the terminal, from its first screen until it is over or put aside."""

from pathlib import Path
from time import monotonic, process_time
from typing import TYPE_CHECKING

from attrs import evolve, frozen

from rulekit.base.errors import InputError
from rulekit.base.quoting import command_line
from rulekit.engine.machine import Machine
from rulekit.engine.replay.compare import retell
from rulekit.engine.replay.format import Replay
from rulekit.engine.sources import Pick, Race
from rulekit.engine.steps import Step
from rulekit.hosts.terminal.prompts import Prompts
from rulekit.hosts.terminal.race import keys_each
from rulekit.hosts.terminal.saving import SaveFile
from rulekit.hosts.terminal.wishes import Interruption, Wish
from rulekit.play.decision import Decision, decision_for
from rulekit.play.match import Match, Need
from rulekit.play.players import Given
from rulekit.play.seating import Seating
from rulekit.play.undo import before_turn
from rulekit.view.data import Option
from rulekit.view.narrator import history_of

if TYPE_CHECKING:
    from rulekit.hosts.terminal.screen import Screen

_FAILED, _UNSAVED, _INTERRUPTED = 1, 2, 130
# An autosave that takes longer is followed by a rest, or a long game fed from a file would crawl.
_QUICK_SAVE_SECONDS, _REST_PER_SECOND = 0.02, 10


@frozen
class Ending:
    """`problem` is for standard error."""

    code: int
    lines: tuple[str, ...]
    problem: str = ""


class Session:
    def __init__(self, host: "Prompts | Screen", save_as: Path, *, keep_finished: bool) -> None:
        self._host, self._file, self._keep_finished = host, SaveFile(save_as), keep_finished
        self._autosave_warning = ""
        self._next_autosave = 0.0
        self._is_unsaved = False

    def run(self, machine: Machine, seating: Seating, seed: int, start: Replay) -> Ending:
        match, is_timed = None, not isinstance(self._host, Prompts)
        try:
            start = self._settle_differences(machine, start)
            keys = keys_each(len(seating.people)) if is_timed else 0
            match = Match(machine, seating, seed, start, keys=keys, animates=is_timed)
            while earlier := self._play(match):
                match = match.at(earlier)
        except (Interruption, EOFError, KeyboardInterrupt) as stop:
            code = _INTERRUPTED if isinstance(stop, KeyboardInterrupt) else 0
            if not match:
                return Ending(code, ("The saved game is left as it was.",))
            if not match.is_concluded:
                saved = self._saved(match, "To go on", "play")
                return Ending(code or _UNSAVED * self._is_unsaved, (saved,))
        return self._result(match)

    def _play(self, match: Match) -> Replay | None:
        """To the end, or until the people undo, which gives the game to go back to."""
        host, race_under_way = self._host, None
        while True:
            need = match.need()
            try:
                if need.kind == "race" and match.players.race_number != race_under_way:
                    assert not isinstance(host, Prompts)
                    race_under_way = match.players.race_number
                    self._autosave(match)
                    host.get_ready(match.seating.people)
                host.show(match)
                if need.kind == "end":
                    self._conclude(match)
                if need.kind in ("end", "fault"):
                    return None
                # In a race a save would cost time on the clock, and numbered prompts never wait for a bot.
                if need.kind != "race" and not (need.kind == "going" and isinstance(host, Prompts)):
                    self._autosave(match)
                self._attend(match, need)
            except Interruption as interruption:
                if interruption.wish is Wish.QUIT:
                    raise
                if interruption.wish is Wish.SAVE:
                    host.notify(self._saved(match, "To go on from here", "play"))
                elif earlier := match.undone():
                    host.notify("Undone.")
                    return earlier
                else:
                    host.notify("There is nothing to undo.")

    def _attend(self, match: Match, need: Need) -> None:
        host, machine, request, seat = self._host, match.machine, match.waiting, need.seat or 0
        name, parts = match.seating.name(seat), machine.game.parts
        if need.kind == "pass":
            hidden = "secrets" if parts.faces or any(state.secret for state in parts.variables) else "cards"
            host.hand_over(f"{name}'s {hidden} come next. Everybody else, look away!")
            match.look(seat)
        elif need.kind == "hide":
            host.take_back(f"{name}: have you seen it?")
            match.hide()
        elif isinstance(request, Pick):
            match.give(Given([host.ask(evolve(decision_for(machine, request), hint=match.hint))]))
        elif isinstance(request, Race):
            assert not isinstance(host, Prompts)
            match.give(host.race(match, request))
        else:
            if need.kind == "turn":
                host.wait(f"{name}'s turn." + " Is everybody ready?" * match.follows_race)
            elif machine.state.missing_turn[seat]:
                host.pause(f"{name} misses a turn...")
            elif seat not in match.seating.people:
                host.pause(f"{name} is playing...")
            match.next_turn()

    def _conclude(self, match: Match) -> None:
        if self._keep_finished or not match.machine.over:
            self._next_autosave = 0.0
            self._autosave(match)
        else:
            self._file.discard_autosave()
        verdict, scores, reason = match.verdict()
        self._host.conclude(f"{verdict} {scores}".strip(), reason)

    def _autosave(self, match: Match) -> None:
        if monotonic() < self._next_autosave:
            return
        began = process_time()
        try:
            path = self._file.autosave(match.replay())
            is_elsewhere = path.parent != self._file.wanted.parent
            warning = f"The game is being saved in {path.parent}." if is_elsewhere else ""
        except InputError as error:
            warning = f"The game cannot be saved as it goes. {error}"
        if (seconds := process_time() - began) > _QUICK_SAVE_SECONDS:
            self._next_autosave = monotonic() + _REST_PER_SECOND * seconds
        if warning and warning != self._autosave_warning:
            self._host.notify(warning)
        self._autosave_warning = warning

    def _settle_differences(self, machine: Machine, start: Replay) -> Replay:
        found = retell(machine, start, start.turns) if start.steps else None
        if not found or found.differs is None:
            return start
        when = f"turn {found.differs}" if found.differs else "the setup"
        saved, now = (_discreetly(machine, step) for step in found.parting)
        report = (
            f"The rules have changed since this game was saved. They part from it in {when}.\n"
            f"  Saved: {saved}\n  Now:   {now}"
        )
        options = [Option(0, f"from the start of {when}")]
        if machine.state.turn == start.turns and not found.fault:
            options.append(Option(1, "from where it was saved, with all of it played by today's rules"))
        while True:
            self._host.notify(report)
            try:
                keeps_all = self._host.ask(Decision("Where shall the game go on?", "", options))
                return start if keeps_all else before_turn(start, found.differs)
            except Interruption as interruption:
                if interruption.wish is Wish.QUIT:
                    raise

    def _result(self, match: Match) -> Ending:
        if match.fault:
            saved = self._saved(match, "To hear it told", "replay")
            return Ending(_FAILED, (saved,), f"{match.mishap()}, so the game cannot go on.\n{match.fault}")
        over, (verdict, scores, _) = match.machine.over, match.verdict()
        lines = [*filter(None, [scores]), f"{verdict} (seed {match.seed})"]
        if self._keep_finished or not over:
            lines.append(self._saved(match, "To hear it told", "replay"))
            if self._is_unsaved:
                return Ending(_UNSAVED, tuple(lines))
        return Ending(0 if over else _FAILED, tuple(lines))

    def _saved(self, match: Match, invitation: str, command: str) -> str:
        self._is_unsaved = False
        try:
            path = self._file.save(match.replay())
        except InputError as error:
            self._is_unsaved = True
            return f"The game could not be saved. {error}"
        return f"The game is saved. {invitation}: {command_line(['rulekit', command, path])}"


def _discreetly(machine: Machine, step: Step | None) -> str:
    """A saved step does not say who was told of it."""
    if step is None:
        return "It goes no further."
    is_public = step.kind in ("turn", "missed", "shuffle", "tokens", "move", "order", "finish", "end")
    told = history_of(machine, [step]) if is_public else []
    text = told[0].text if told else "Something happens that is not told to everybody."
    return text + (f"  ({step.rule})" if step.rule else "")
