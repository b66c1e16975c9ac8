"""A match with people at one screen. It says whom it needs and for what, and who may look."""

from bisect import bisect_left
from functools import partial
from itertools import dropwhile, takewhile
from typing import Literal

from attrs import evolve, frozen

from rulekit.base.errors import RuleFault
from rulekit.engine.bots.clever import STRENGTHS
from rulekit.engine.machine import Machine
from rulekit.engine.moment import resume, rewind
from rulekit.engine.offered import is_by_lot
from rulekit.engine.replay.format import Replay
from rulekit.engine.sources import Pick, Race
from rulekit.engine.steps import Step
from rulekit.play.decision import decision_for
from rulekit.play.loop import PlayLoop
from rulekit.play.players import Given, Players
from rulekit.play.seating import Seating, setting_to_save
from rulekit.play.undo import undone
from rulekit.play.who_knows import has_secrets, learners, shown_to
from rulekit.view.build import view_of
from rulekit.view.data import View
from rulekit.view.facts import score_sentence
from rulekit.view.narrator import Passage, as_recalled, as_written, history_of, replay_of, whole_walk
from rulekit.view.options import is_for_chooser_alone
from rulekit.view.wording import Wording

TURNS_RECALLED, MOST_FRAMES = 30, 60


@frozen
class Need:
    """What a host does next, for `seat`.

    At `turn` it waits for a go-ahead, and at `going` only pauses; then it calls `next_turn`. At `pass` it
    has the others look away and calls `look`, and at `hide` it lets that person read and calls `hide`.
    At `choice` and `race` it calls `give`.
    """

    kind: Literal["turn", "going", "pass", "hide", "choice", "race", "end", "fault"]
    seat: int | None = None


@frozen
class Frame:
    """The table after a step. `number` is the step's place in the whole story."""

    number: int
    step: Step
    view: View


class _Happened(Exception):
    """Ends a look ahead."""


class Match(PlayLoop):
    """Plays through `start`, and goes on from there. A host shows only what all the `viewers` may see.

    `keys` is for how many options in a race each person has a key. A host that `animates` gets `frames`.
    """

    def __init__(
        self, machine: Machine, seating: Seating, seed: int, start: Replay, *, keys: int, animates: bool
    ) -> None:
        self.seating, self.seed = seating, seed
        machine.names = seating.names
        self._people, self._keys, self._animates = seating.people, keys, animates
        # A hint plays the step under way again.
        machine.journal.is_kept = True
        saved = start.extra.get("play", {})
        super().__init__(machine, Players(machine, seating, seed, start.answers, keys), TURNS_RECALLED)
        self.players.race_number = saved.get("race")
        self.players.tried = [seat for seat in machine.seats if seat in saved.get("tried", ())]
        # Who has the screen to themselves, and whether they have something new to read there.
        self.looking: int | None = None
        self._has_news = False
        # Who has yet to see what a rule showed them, and who has ever been told more than the others.
        self._unseen = {seat for seat in self._people if seat in saved.get("unseen", ())}
        self._informed: set[int] = set()
        # For each set of viewers, how far their `news` has come.
        self._read: dict[tuple[int, ...], int] = {}
        self._frames: dict[tuple[int, ...], list[Frame]] = {}
        # What has been put in words for saving, and how many steps that was.
        self._saved, self._steps_saved = replay_of(machine, ()), 0
        # Whether the latest move showed something to everybody, and then went on to a new secret.
        self.has_showing = self.is_cut = False
        self.play(min(start.turns, machine.game.turn_limit))
        if self.players.race_number is None:
            self.players.tried = []
        self._loaded = bisect_left(self.steps, machine.state.turn, key=lambda step: step.turn)

    @property
    def viewers(self) -> tuple[int, ...]:
        return self.seating.audience if self.looking is None else (self.looking,)

    def frames(self) -> list[Frame]:
        """Of the latest move, and only once. A race has none, as its table shows when the clock starts."""
        frames, self._frames = self._frames.get(self.viewers, []), {}
        return [] if self.fault or isinstance(self.waiting, Race) else frames

    def story(self, since: int = 0, until: int | None = None) -> list[Passage]:
        """Of whole turns, since a cut at so many steps would tell how many of them are secret."""
        steps = self.steps[max(since, self._first) : until]
        return history_of(self.machine, steps if since else as_recalled(self.machine, steps), self.viewers)

    def news(self) -> list[Passage]:
        """The story since these viewers last asked for it."""
        since, self._read[self.viewers] = self._read.get(self.viewers, self._loaded), len(self.steps)
        return self.story(since)

    def need(self) -> Need:
        """Whoever has no more business with the screen gives it back."""
        machine, waiting = self.machine, self.waiting
        asked = waiting.seat if isinstance(waiting, Pick) else None
        is_private = isinstance(waiting, Pick) and self._is_private(waiting)
        if self.fault or self.is_concluded:
            self.hide()
            return Need("fault" if self.fault else "end")
        if is_private and self.looking == asked:
            return Need("choice", asked)
        if self.looking is not None and self._has_news:
            return Need("hide", self.looking)
        self.hide()
        if unseen := self._unseen - {asked}:
            return Need("pass", min(unseen))
        if waiting:
            return Need("race" if asked is None else "pass" if is_private else "choice", asked)
        seat = machine.upcoming()
        if seat not in self._people or machine.state.missing_turn[seat]:
            return Need("turn" if self.follows_race else "going", seat)
        if has_secrets(machine, self._people, seat):
            return Need("pass", seat)
        return Need("going" if self._begins_with_question() else "turn", seat)

    def next_turn(self) -> None:
        if not (self.waiting or self.fault or self.is_concluded):
            self._move(self.turns + 1, Given())

    def look(self, seat: int) -> None:
        """That person alone has the screen. Unless they are to see something first, their turn begins."""
        self.looking, self._has_news = seat, seat in self._unseen
        self._unseen.discard(seat)
        if not self._has_news:
            self.next_turn()

    def hide(self) -> None:
        self.looking = None

    def give(self, given: Given) -> None:
        """A choice that needs no curtain is made with everybody watching."""
        waiting = self.waiting
        self.looking = waiting.seat if isinstance(waiting, Pick) and self._is_private(waiting) else None
        # After a new deal, even the one who was looking has to ask for the screen again.
        if self._move(self.turns, given) - {self.looking}:
            self.looking = None

    def hint(self, *, is_typed: bool = True) -> str:
        """The bot's luck is not the game's, which hangs on what is hidden."""
        # Imported late, as most games never need the search.
        from rulekit.engine.bots.clever.bot import Clever

        request = self.waiting
        assert isinstance(request, Pick)
        best = Clever(self.machine, STRENGTHS["clever"]).choose(request.seat, f"hint {self.turns}")
        # An option that is offered twice may be listed once.
        wanted = None if best is None else request.options[best]
        answers = [best, *(at for at, option in enumerate(request.options) if option == wanted)]
        said = decision_for(self.machine, request).worded(answers, is_typed=is_typed)
        return f"Hint: the clever bot would answer {said}."

    def verdict(self) -> tuple[str, str, str]:
        """Who has won, the scores if the game has any, and the sentence of the rule that ended it."""
        machine = self.machine
        scores = score_sentence(Wording.of(machine), view_of(machine, self.seating.audience))
        ending = [step.rule for step in machine.steps if step.kind == "end"]
        reason = next((rule.sentence for rule in machine.game.rules if rule.name in ending), "")
        return self.seating.verdict(machine.outcome()), scores, reason

    def mishap(self) -> str:
        when = f"in turn {self.turns:,}" if self.turns else "while getting ready"
        return f"The rules went wrong {when}"

    def replay(self) -> Replay:
        """As of the latest pause, so it is whole even if a move was interrupted."""
        players, settled = self.players, self._first + len(self._moment.story)
        steps = self._saved.steps + as_written(self.machine, self.steps[self._steps_saved : settled])
        self._saved, self._steps_saved = evolve(self._saved, steps=steps), settled
        steps += as_written(self.machine, self.steps[settled:])
        own = {"race": players.race_number, "tried": players.tried[:], "unseen": sorted(self._unseen)}
        extra = {"play": setting_to_save(self.seating, self.seed) | own}
        answers = tuple(players.recorder.answers[: self._answered])
        return evolve(self._saved, turns=self.turns, answers=answers, steps=steps, extra=extra)

    def undone(self) -> Replay | None:
        replay = self.replay()
        by_lot = partial(is_by_lot, self.machine.game)
        return undone(
            replay, self._people, self.players.is_told, by_lot, in_mid_turn=self.waiting is not None
        )

    def at(self, replay: Replay) -> "Match":
        """A new match, which takes over the machine. Somebody who is choosing several keeps the screen."""
        match = Match(self.machine, self.seating, self.seed, replay, keys=self._keys, animates=self._animates)
        if isinstance(self.waiting, Pick) and self.waiting.several and self.waiting.several.chosen:
            match.looking = self.looking
        return match

    def without_item(self, place: int) -> "Match":
        """Takes one item out of a list that is being chosen, by choosing the others again."""
        assert isinstance(self.waiting, Pick) and self.waiting.several
        chosen, replay = self.waiting.several.chosen, self.replay()
        match = self.at(evolve(replay, answers=replay.answers[: place - len(chosen)]))
        for item in chosen[place + 1 :]:
            if isinstance(match.waiting, Pick) and item in match.waiting.options:
                match.give(Given([match.waiting.options.index(item)]))
        return match

    def _move(self, turns: int, given: Given) -> set[int]:
        """Plays on, and settles who may look. Says who has learnt something by it."""
        machine, people = self.machine, self._people
        self._frames = {self.seating.audience: [], self.viewers: []}
        self.players.given = given
        assert machine.tracer
        machine.tracer.after_step = self._take_frames if self._animates else None
        first, steps = len(self.steps), self.play(turns)
        showings = [shown_to(people, step) for step in steps]
        public = [at for at, seats in enumerate(showings) if people and len(seats) == len(people)]
        peeking = {seat for seats in showings if len(seats) < len(people) for seat in seats}
        # What is shown to everybody calls everybody back to the screen.
        self.has_showing, self.is_cut = bool(public), False
        if public or peeking - {self.looking}:
            self.looking = None
        if public:
            self._cut_frames(first + public[0])
        # Of their own choice nobody need be told.
        own = ("choice", "decline", "set", "rule")
        learnt = learners(machine, people, [*dropwhile(lambda step: step.kind in own, steps)])
        self._unseen |= peeking - {self.looking}
        self._has_news = self.looking in learnt
        return learnt

    def play(self, turns: int) -> list[Step]:
        steps = super().play(turns)
        assert self.machine.tracer
        self.machine.tracer.after_step = None
        self._informed |= learners(self.machine, self._people, steps)
        return steps

    def _take_frames(self) -> None:
        machine, step = self.machine, self.machine.steps[-1]
        number = self._first + len(machine.steps) - 1
        # A deal is not worth watching card by card.
        if number < len(self.steps) or not step.turn or (step.kind == "rule" and not step.speaks):
            return
        for seats, frames in self._frames.items():
            # A pause for a step that is not told would give it away.
            whole = whole_walk(frames[-1].step, step) if frames else None
            if whole and not history_of(machine, machine.steps[frames[-1].number - number : -1], seats):
                frames[-1] = Frame(number, whole, view_of(machine, seats))
            elif len(frames) < MOST_FRAMES and history_of(machine, [step], seats):
                frames.append(Frame(number, step, view_of(machine, seats)))

    def _cut_frames(self, showing: int) -> None:
        """What is shown to everybody stays on the table, so the frames end before the next secret."""
        machine, everybody = self.machine, self.machine.seats
        for number, step in enumerate(self.steps[showing:], showing):
            told = [history_of(machine, [step], seats) for seats in (everybody, *zip(self._people))]
            if told.count(told[0]) < len(told) and shown_to(self._people, step) != {*self._people}:
                self._frames = {s: [f for f in own if f.number < number] for s, own in self._frames.items()}
                self.is_cut = True
                return

    @property
    def follows_race(self) -> bool:
        """People who race by keys get a rest after a turn in which somebody has acted."""
        latest = takewhile(lambda a: a.turn == self.turns, reversed(self.players.recorder.answers))
        return bool(self._keys and self._people) and any(
            a.kind == "race" and a.value and self.players.is_told(a) for a in latest
        )

    def _is_private(self, request: Pick) -> bool:
        return len(self._people) > 1 and (
            request.choice in self.players.secret
            or request.seat in self._informed
            or is_for_chooser_alone(self.machine.game, request.choice)
            or has_secrets(self.machine, self._people, request.seat)
        )

    def _begins_with_question(self) -> bool:
        """Plays into the next turn as it will go, and takes that back. Another course might tell a secret."""
        machine, tracer = self.machine, self.machine.tracer
        assert tracer

        def watch() -> None:
            told = history_of(machine, machine.steps[-1:], self.seating.audience)
            if any(step.kind not in ("turn", "rule", "secret", "decline") for step in told):
                raise _Happened

        tracer.after_step = watch
        try:
            _, stop = resume(machine, self._moment, self.players.copy(machine).recorder, turns=self.turns + 1)
        except (RuleFault, _Happened):
            return False
        finally:
            tracer.after_step = None
            rewind(machine, self._moment)
        return bool(stop and isinstance(stop.request, Pick))
