"""Follows one logged game from its setup to its winners."""

from contextlib import suppress
from itertools import compress, count

from rulekit.base.diagnostics import suggest
from rulekit.base.errors import RuleFault
from rulekit.engine.machine import Machine
from rulekit.engine.moment import moment_of, rewind
from rulekit.logs.compare import Comparer
from rulekit.logs.follower import Follower
from rulekit.logs.parser import BadLog, Line, LoggedGame, Turn
from rulekit.logs.pending import Difference, Mismatch, Pending
from rulekit.logs.readings import Reading
from rulekit.logs.values import Unreadable, folded, quoted, shortened
from rulekit.model.types import PLAYER
from rulekit.view.wording import listed


class Following:
    """`turn` is the turn at hand, and `lines` are the log's lines for it.

    `ran` has, for the setup and each turn so far, the indexes of the coverage points that it reached.
    """

    def __init__(self, machine: Machine, comparer: Comparer, logged: LoggedGame, reading: Reading) -> None:
        self.machine = machine
        self.comparer = comparer
        self.values = comparer.values
        self.values.watch(machine.state)
        self.logged = logged
        self.pending = Pending(self.values, logged.head)
        self.follower = Follower(machine, self.pending, reading)
        self.lines: list[Line] = []
        self.turn = 0
        self.ran: list[frozenset[int]] = []

    def follow(self) -> Mismatch | None:
        """The first place where the log leaves the rules. Raises BadLog if it cannot be understood."""
        self._check_settings()
        try:
            self._follow_turns()
        except Mismatch as mismatch:
            return self.follower.cause_of(mismatch)
        except RuleFault as fault:
            return Mismatch("no_faults", self.pending.end, f"The rule file itself fails here. {fault}")
        finally:
            self.ran.append(self._take_hits())
        return None

    def _take_hits(self) -> frozenset[int]:
        hits = self.machine.hits
        reached = frozenset(compress(count(), hits))
        hits[:] = [0] * len(hits)
        return reached

    def _follow_turns(self) -> None:
        turns, end = self.logged.turns[:], self.logged.end
        first_end = turns[0].end or end
        if first_end is None:
            return
        # The table may still hold the game before, whose cards must not count as known.
        self.machine.state.reset()
        self._begin(turns[0], first_end)
        self.machine.start(self.follower)
        self.follower.cards.marks.check()
        if first_end.data.get("turn") == 0:
            self._close(first_end)
            del turns[0]
        else:
            # What the setup has left over belongs to turn 1.
            turns[0] = Turn(self.pending.lines, turns[0].end)
        for turn in turns:
            if turn.end:
                self._play(turn, turn.end)
            elif end:
                self._end(turn, end)

    def _begin(self, turn: Turn, end: Line) -> None:
        # Turn 1 is shown with the setup's lines, unless a `turn` line parts them.
        first = self.logged.turns[0]
        self.lines = [*(first if first.end is turn.end else turn).events, end]
        self.follower.begin(turn.events, end)

    def _play(self, turn: Turn, end: Line) -> None:
        machine = self.machine
        if machine.over:
            problem = "By the rules the game is over, and the log goes on."
            raise Mismatch("winners", end, problem, Difference("winners", self._outcome(), "play goes on"))
        self.turn += 1
        self.ran.append(self._take_hits())
        seat = machine.upcoming()
        self._begin(turn, end)
        if end.seat not in (None, seat):
            difference = Difference("player", str(seat + 1), str(end.data["player"]))
            problem = f"By the rules it is Player {seat + 1}'s turn."
            hint = "A `turn` line may be missing: even a turn that is missed has one."
            raise Mismatch("turn", end, f"{problem}\n{hint}", difference)
        machine.play_turns(1)
        self._close(end)

    def _close(self, end: Line) -> None:
        try:
            self.follower.finish()
        except Mismatch as mismatch:
            mismatch.differences += tuple(self.comparer.differences(end, self.machine.state))
            raise
        self._compare(end)

    def _compare(self, line: Line) -> None:
        if differences := self.comparer.differences(line, self.machine.state):
            raise Mismatch("state", line, "The state is not what the rules give.", *differences)

    def _end(self, rest: Turn, end: Line) -> None:
        machine = self.machine
        claimed = None if "unfinished" in end.data else self._winners(end)
        if rest.events:
            self._play(rest, end)
        else:
            if end not in self.lines:
                self.lines.append(end)
            if claimed is not None and not machine.over and end.kind != "turn":
                self._try_silent_last_turn(end)
            self._compare(end)
        if claimed != machine.state.winners:
            reported = "not over" if claimed is None else _players(claimed)
            problem = (
                "The winners are not those of the rules."
                if machine.over
                else "By the rules the game goes on."
            )
            raise Mismatch("winners", end, problem, Difference("winners", self._outcome(), reported))
        if (
            claimed is None
            and self.turn < machine.game.turn_limit
            and "game_ends" not in machine.game.waivers
        ):
            problem = (
                f"The program gives the game up, but it may only after {machine.game.turn_limit:,} turns."
            )
            raise Mismatch("winners", end, problem)

    def _try_silent_last_turn(self, end: Line) -> None:
        """The last turn needs no `turn` line, and may have nothing to report."""
        machine, before = self.machine, moment_of(self.machine)
        self.follower.begin((), end)
        with suppress(Mismatch, RuleFault):
            machine.play_turns(1)
        if machine.over:
            self.turn += 1
        else:
            rewind(machine, before)

    def _outcome(self) -> str:
        winners = self.machine.state.winners
        return "not over" if winners is None else _players(winners)

    def _winners(self, end: Line) -> tuple[int, ...]:
        written = end.data["winners"]
        problem = (
            f"`winners` must be a list of players from 1 to {self.machine.players}, not {quoted(written)}."
        )
        try:
            seats = [
                min(self.values.read(PLAYER, one))
                for one in (written if type(written) is list else [written])
            ]
        except Unreadable:
            raise BadLog(end.number, problem) from None
        if any(seat is None or seat >= self.machine.players for seat in seats):
            raise BadLog(end.number, problem)
        return tuple(sorted(set(seats)))

    def _check_settings(self) -> None:
        head, settings = self.logged.head, self.machine.game.parts.settings
        for name, written in head.data.get("settings", {}).items():
            if (setting := settings.get(folded(name))) is None:
                hint = suggest(name, settings)
                raise BadLog(head.number, f"This game has no setting `{shortened(name)}`. {hint}")
            try:
                agrees = setting.value in self.values.read(setting.type, written)
            except Unreadable as error:
                raise BadLog(head.number, f"In `{setting.name}`: {error}") from None
            if not agrees:
                ours = quoted(self.values.write(setting.type, setting.value))
                problem = f"The log was played with `{setting.name}` at {quoted(written)}, not {ours}."
                raise BadLog(head.number, f"{problem} `--set` gives the rules another value.")


def _players(seats: tuple[int, ...]) -> str:
    return listed([f"Player {seat + 1}" for seat in seats]) or "nobody"
