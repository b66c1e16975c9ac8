"""One sitting at a game, from its first screen until it is over or put aside."""

from functools import partial
from pathlib import Path
from time import monotonic, process_time

from attrs import frozen

from rulekit.base.errors import InputError, RuleFault
from rulekit.base.quoting import command_line
from rulekit.engine.machine import Machine
from rulekit.engine.replay.compare import retell
from rulekit.engine.replay.format import Replay
from rulekit.engine.story.phrases import without_cards
from rulekit.engine.story.steps import Step
from rulekit.hosts.terminal.host import Host, Interruption, Wish
from rulekit.hosts.terminal.match import Match
from rulekit.hosts.terminal.saving import SaveFile
from rulekit.play.decision import Decision, ending_sentence
from rulekit.play.seating import Seating
from rulekit.play.undo import before_turn, undone
from rulekit.view.build import view_of
from rulekit.view.data import Option
from rulekit.view.facts import score_sentence

_FAILED, _UNSAVED, _INTERRUPTED = 1, 2, 130
# An autosave that takes longer is followed by a rest, or a long game fed from a file would crawl.
_QUICK_SAVE_SECONDS, _REST_PER_SECOND = 0.02, 10


@frozen
class Ending:
    """`problem` is for standard error."""

    code: int
    lines: tuple[str, ...]
    problem: str = ""


class Sitting:
    def __init__(self, machine: Machine, seating: Seating, seed: int, start: Replay, save_as: Path) -> None:
        self._machine = machine
        self._seating = seating
        self._seed = seed
        self._file = SaveFile(save_as, seating, seed)
        self._autosave_warning = ""
        self._next_autosave = 0.0
        self._is_unsaved = False
        self._start = start
        self._match: Match | None = None

    def run(self, host: Host, *, keep_finished: bool) -> Ending:
        try:
            self._settle_differences(host)
            return self._play(host, keep_finished)
        except (Interruption, EOFError, KeyboardInterrupt) as stop:
            code = _INTERRUPTED if isinstance(stop, KeyboardInterrupt) else 0
            if self._match and self._match.concluded:
                return self._result(keep_finished)
            if not self._match:
                return Ending(code, ("The saved game is left as it was.",))
            saved = self._saved(self._match.showing.so_far(), "To go on", "play")
            return Ending(code or _UNSAVED * self._is_unsaved, (saved,))
        except RuleFault as fault:
            assert self._match
            saved = self._saved(self._match.showing.whole(), "To hear it told", "replay")
            turn = self._machine.state.turn
            when = f"in turn {turn}" if turn else "while getting ready"
            return Ending(
                _FAILED, (saved,), f"The rules went wrong {when}, so the game cannot go on.\n{fault}"
            )

    def _play(self, host: Host, keep_finished: bool) -> Ending:
        while True:
            autosave = partial(self._autosave, host)
            match = self._match = Match(self._machine, self._seating, self._seed, self._start, host, autosave)
            try:
                match.play()
                if keep_finished or not self._machine.over:
                    self._next_autosave = 0.0
                    autosave()
                else:
                    self._file.discard_autosave()
                host.conclude(" ".join(self._verdict()), ending_sentence(self._machine))
                return self._result(keep_finished)
            except Interruption as interruption:
                if interruption.wish is Wish.QUIT:
                    raise
                self._start = match.showing.so_far()
                if interruption.wish is Wish.SAVE:
                    host.notify(self._saved(self._start, "To go on from here", "play"))
                else:
                    earlier = undone(self._start, self._seating.people, in_mid_turn=match.showing.in_mid_turn)
                    host.notify("Undone." if earlier else "There is nothing to undo.")
                    self._start = earlier or self._start

    def _autosave(self, host: Host) -> None:
        assert self._match
        if monotonic() < self._next_autosave:
            return
        began = process_time()
        try:
            path = self._file.autosave(self._match.showing.so_far())
            is_elsewhere = path.parent != self._file.wanted.parent
            warning = f"The game is being saved in {path.parent}." if is_elsewhere else ""
        except InputError as error:
            warning = f"The game cannot be saved as it goes. {error}"
        if (seconds := process_time() - began) > _QUICK_SAVE_SECONDS:
            self._next_autosave = monotonic() + _REST_PER_SECOND * seconds
        if warning and warning != self._autosave_warning:
            host.notify(warning)
        self._autosave_warning = warning

    def _settle_differences(self, host: Host) -> None:
        machine, start = self._machine, self._start
        found = retell(machine, start, start.turns) if start.steps else None
        if not found or found.differs is None:
            return
        when = f"turn {found.differs}" if found.differs else "the setup"
        saved, now = map(_discreetly, found.parting)
        report = (
            f"The rules have changed since this game was saved. They part from it in {when}.\n"
            f"  Saved: {saved}\n  Now:   {now}"
        )
        options = [Option(0, f"from the start of {when}")]
        if machine.state.turn == start.turns and not found.fault:
            options.append(Option(1, "from where it was saved, with all of it played by today's rules"))
        while True:
            host.notify(report)
            try:
                if not host.ask(Decision("Where shall the game go on?", "", options)):
                    self._start = before_turn(start, found.differs)
                return
            except Interruption as interruption:
                if interruption.wish is Wish.QUIT:
                    raise

    def _verdict(self) -> list[str]:
        machine, seating = self._machine, self._seating
        scores = seating.named(score_sentence(machine.wording, view_of(machine, seating.audience)))
        return [seating.verdict(machine.outcome()), *filter(None, [scores])]

    def _result(self, keep_finished: bool) -> Ending:
        assert self._match
        over, (verdict, *scores) = self._machine.over, self._verdict()
        lines = [*scores, f"{verdict} (seed {self._seed})"]
        if keep_finished or not over:
            lines.append(self._saved(self._match.showing.whole(), "To hear it told", "replay"))
            if self._is_unsaved:
                return Ending(_UNSAVED, tuple(lines))
        return Ending(0 if over else _FAILED, tuple(lines))

    def _saved(self, replay: Replay, invitation: str, command: str) -> str:
        self._is_unsaved = False
        try:
            path = self._file.save(replay)
        except InputError as error:
            self._is_unsaved = True
            return f"The game could not be saved. {error}"
        return f"The game is saved. {invitation}: {command_line(['rulekit', command, path])}"


def _discreetly(step: Step | None) -> str:
    """A saved step does not say who saw its cards."""
    if step is None:
        return "It goes no further."
    return without_cards(step.text) + (f"  ({step.rule})" if step.rule else "")
