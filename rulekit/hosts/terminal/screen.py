"""Play on a terminal: the whole screen, and keys that act as they are pressed."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from rulekit.engine.sources import Race
from rulekit.hosts.terminal.colours import FAINT, Colouring
from rulekit.hosts.terminal.console import BACKSPACE, ENTER, RESIZED, Console, Line
from rulekit.hosts.terminal.layout import Scene, ScreenLayout
from rulekit.hosts.terminal.position import PositionText
from rulekit.hosts.terminal.race import RaceKeys
from rulekit.hosts.terminal.wishes import WISHES, Interruption, Wish
from rulekit.play.decision import Decision, is_square, sentence_for
from rulekit.play.match import Match
from rulekit.play.numbers import NotOffered, Numbers
from rulekit.play.players import Given
from rulekit.view.build import race_question, view_of
from rulekit.view.story_text import story_lines
from rulekit.view.wording import Wording

# In seconds.
BOT_PAUSE, STEP_PAUSE, STILLNESS, LATE_KEYS = 0.6, 0.6, 0.8, 0.4
_GO_ON = (" ", ENTER)
_ARROWS = {"up": -1, "left": -1, "down": 1, "right": 1}
_SCROLLING = {"pageup": 4, "pagedown": -4}
# No letter, as any may name a column.
_HINT = "!"
_IN_A_RACE = "Ctrl-C save and quit"
_OTHERWISE = "u undo  s save  q quit  ? rules  PgUp story"

Prompt = Callable[[ScreenLayout], Sequence[Line]]


class Screen:
    def __init__(self, table: PositionText, console: Console) -> None:
        self._table = table
        self._console = console
        self._colouring = Colouring(table)
        self._scene: Scene | None = None
        self._is_private = False
        self._notice = ""
        self._scrolled = 0
        self._race_ended = -LATE_KEYS
        self._race_keys, self._race_began = RaceKeys(()), 0.0

    def now(self) -> float:
        return self._console.now()

    def show(self, match: Match) -> None:
        """A new turn unrolls line by line, unless it is for one person's eyes."""
        self._scrolled, self._is_private = 0, match.looking is not None
        frames, lines = match.frames(), 1
        unrolls = frames and frames[0].step.kind == "turn" and not self._is_private
        for frame in frames[:-1] if unrolls else ():
            before, lines = lines, len([*story_lines(match.story(frames[0].number, frame.number + 1))])
            if lines > before:
                self._scene = Scene(frame.view, match.story(until=frame.number + 1))
                if self._is_hurried("", STEP_PAUSE):
                    break
        self._scene = Scene(view_of(match.machine, match.viewers), match.story())

    def notify(self, text: str) -> None:
        self._notice = text

    def pause(self, text: str) -> None:
        self._is_hurried(text, BOT_PAUSE)

    def _is_hurried(self, text: str, seconds: float) -> bool:
        until = self.now() + seconds
        while key := self._key(partial(ScreenLayout.text, text=text or " "), "Space hurry", until):
            if key in _GO_ON:
                return True
        return False

    def hand_over(self, text: str) -> None:
        # Not Space, which somebody may still be tapping to hurry a bot.
        self._wait_for((ENTER,), f"{text} Press Enter.", "Enter show them", stillness=STILLNESS)

    def take_back(self, text: str) -> None:
        self._wait_for((ENTER,), f"{text} Press Enter.", "Enter hide it")

    def wait(self, text: str) -> None:
        self._wait_for(_GO_ON, f"{text} Press Space.", "Space go on")

    def conclude(self, text: str, reason: str) -> None:
        self._notice = self._notice or reason
        self._wait_for((ENTER,), f"{text} Press Enter to leave.", "Enter leave")

    def _wait_for(self, keys: Sequence[str], text: str, help_text: str, *, stillness: float = 0) -> None:
        """Keys that were meant for what came before do not count. One counts after `stillness` with none."""
        self._console.forget_keys()
        while True:
            since = self.now()
            key = self._key(partial(ScreenLayout.text, text=text, style="bold"), help_text)
            if key in keys and self.now() >= since + stillness:
                return

    def ask(self, question: Decision) -> int | None:
        if question.numbers:
            return self._ask_number(question, question.numbers)
        listing = question.numbered()
        numbers = list(listing)
        shortcuts = {label[0]: n for n, (label, _) in listing.items() if label in ("yes", "no")}
        letters = {square[0] for square in numbers if is_square(square)}
        cursor, typed = numbers[0] if len(numbers) == 1 else "", ""
        if question.lifted:
            self.notify(f"You have picked {question.lifted.label}. Backspace puts it down again.")
        self._console.forget_keys()
        while True:
            prompt = partial(ScreenLayout.question, question=question, cursor=cursor)
            what = "Square" if letters else "Number"
            help_text = (
                f"{what}, arrows, Enter  {_HINT} hint" if question.hint else f"{what}, or arrows and Enter"
            )
            key = self._key(prompt, help_text, taken=letters) or ""
            if key == _HINT and question.hint:
                self.notify(question.hint())
            key = key if key in letters else shortcuts.get(key, key)
            if key == ENTER and cursor:
                return listing[cursor][1]
            if key in _ARROWS:
                step = _ARROWS[key]
                at = numbers.index(cursor) + step if cursor else min(0, step)
                cursor, typed = numbers[at % len(numbers)], ""
            elif key == BACKSPACE and question.lifted and not typed:
                raise Interruption(Wish.UNDO)
            elif key == BACKSPACE:
                typed = typed[:-1]
                cursor = typed * (typed in listing)
            elif key.isalnum() or key == "-":
                for begun in (typed + key, key):
                    if fitting := [number for number in numbers if number.startswith(begun)]:
                        typed, cursor = begun, begun if begun in listing else fitting[0]
                        if len(fitting) == 1:
                            return listing[cursor][1]
                        break

    def _ask_number(self, question: Decision, numbers: Numbers) -> int | None:
        wanted, refusal, typed = f"Type {numbers}:", question.refusal_word, ""
        keys = [
            "Number, Enter",
            refusal and f"{refusal[0]} {question.refusal}",
            f"{_HINT} hint" * bool(question.hint),
        ]
        help_text = "  ".join(filter(None, keys))
        self._console.forget_keys()
        while True:
            prompt = partial(ScreenLayout.typing, question=question, line=f"{wanted} {typed}_")
            key = self._key(prompt, help_text) or ""
            if key == _HINT and question.hint:
                self.notify(question.hint())
            elif refusal and key == refusal[0]:
                return None
            elif key == ENTER:
                try:
                    return numbers.answer(typed)
                except NotOffered as error:
                    self.notify(str(error))
                    typed = ""
            elif key == BACKSPACE:
                typed = typed[:-1]
            elif len(key) == 1 and key in "0123456789-,.":
                typed += key

    def get_ready(self, people: Sequence[int]) -> None:
        """A race begins once all hands have been off the keys for a moment."""
        self._notice, self._scene = "", None if self._is_private else self._scene
        prompt = partial(ScreenLayout.text, text="Get ready...", style="bold")
        while self._key(prompt, "", self.now() + STILLNESS, urgent=True) is not None:
            prompt = partial(prompt, text="Too early! Hands off the keys...")
        self._race_keys, self._race_began = RaceKeys(people), self.now()

    def race(self, match: Match, race: Race) -> Given:
        """Until somebody presses a key of theirs, the people pass, or the next bot is due."""
        choice, rule = Wording.of(match.machine).label(race.choice), sentence_for(match.machine, race)
        rule = f"{rule} {race_question(match.machine, race.choice)}".strip()
        stakes, due = self._race_keys.hand_out(match, race), match.players.next_bot
        prompt = partial(ScreenLayout.race, choice=choice, rule=rule, stakes=stakes, optional=race.optional)
        until = None if due is None else self._race_began + due
        while True:
            key = self._key(prompt, "Space pass" * race.optional, until, urgent=True)
            self._race_ended = self.now()
            if key is None:
                return Given(seconds=due or 0.0)
            press, passes = self._race_keys.press(match, race, key), key in _GO_ON and race.optional
            if press or passes:
                return Given(seconds=self.now() - self._race_began, press=press, passes=passes)

    def _key(
        self,
        prompt: Prompt,
        help_text: str,
        until: float | None = None,
        *,
        urgent: bool = False,
        taken: Collection[str] = (),
    ) -> str | None:
        """Paints the screen, and deals with the keys that work everywhere, unless they are `taken`."""
        while True:
            layout = self._layout()
            lines = [*layout.text(self._notice, "fg:ansiyellow"), *prompt(layout)]
            help_line = f"{help_text}  {_IN_A_RACE if urgent else _OTHERWISE}".strip()
            self._console.paint(layout.page(self._scene, lines, help_line, self._scrolled, urgent=urgent))
            key = self._console.key(until)
            # In the heat of a race, a finger that slips must not undo or end the game.
            if urgent and key != RESIZED:
                return key
            if self.now() < self._race_ended + LATE_KEYS and key:
                continue
            if key in taken:
                return key
            if key in WISHES:
                raise Interruption(WISHES[key])
            if key == "?":
                self._show_rules()
            elif key in _SCROLLING and self._scene:
                self._scrolled = min(max(0, self._scrolled + _SCROLLING[key]), len(layout.story(self._scene)))
            elif key != RESIZED:
                self._notice = "" if key else self._notice
                return key

    def _layout(self) -> ScreenLayout:
        return ScreenLayout(self._table, self._colouring, *self._console.size())

    def _show_rules(self) -> None:
        game, first = self._table.game, 0
        legend = ", ".join(f"{mark}: {meaning}" for mark, meaning in self._table.track.legend.items())
        texts = [
            game.about,
            legend and f"On the track, {legend}.",
            *(f"- {rule.sentence} ({rule.name})" for rule in game.rules),
        ]
        while True:
            layout = self._layout()
            lines = [line for text in texts for line in layout.text(text, indent="  ")]
            last = first + max(1, layout.rows - 1)
            help_line = "Space more  Enter back" if last < len(lines) else "Space or Enter back"
            self._console.paint([*lines[first:last], [(FAINT, help_line)]])
            key = self._console.key(None)
            if key == " " and last < len(lines):
                first = last
            elif key != RESIZED:
                return
