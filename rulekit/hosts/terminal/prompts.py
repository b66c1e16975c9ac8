"""Play without a terminal: the story as it goes, and numbered prompts that are answered a line at a time."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping

from rulekit.hosts.terminal.output import flush, say, say_lines
from rulekit.hosts.terminal.position import PositionText, flowed
from rulekit.hosts.terminal.wishes import WISHES, Interruption, Wish
from rulekit.play.decision import Decision, is_square
from rulekit.play.match import Match
from rulekit.play.numbers import NotOffered, Numbers
from rulekit.view.build import MOST_LISTED, view_of
from rulekit.view.story_text import story_lines
from rulekit.view.wording import listed

_COLUMNS = 80
_LINES_THAT_HIDE_A_HAND = 60
# A program that keeps sending the same wrong answer must not keep the game going for ever.
MOST_WRONG_ANSWERS = 20
_WISHES = WISHES | {wish.name.lower(): wish for wish in Wish}
_PUT_DOWN = "back"

Hint = Callable[[], str] | None


class Prompts:
    def __init__(self, table: PositionText) -> None:
        self._table = table
        self._match: Match | None = None
        self._looking: int | None = None
        self._table_shown: list[str] = []
        self._heading = ""

    def show(self, match: Match) -> None:
        if self._looking not in (None, match.looking):
            say("\n" * _LINES_THAT_HIDE_A_HAND)
        self._match, self._looking = match, match.looking
        for line in story_lines(match.news()):
            if line != self._heading:
                say(line)
            if not line.startswith(" "):
                self._heading = line

    def notify(self, text: str) -> None:
        self._heading = ""
        say(text)

    def pause(self, text: str) -> None:
        """A reader sets their own pace."""

    def wait(self, text: str, *, may_be_empty: bool = True) -> None:
        self._show_table()
        say(text + "\n  1  go on")
        self._read({"1": ""}, may_be_empty=may_be_empty)

    take_back = wait

    def hand_over(self, text: str) -> None:
        # A person's Enter may be a repeat of the one that ended the last answer.
        self.wait(text, may_be_empty=not (sys.stdin and sys.stdin.isatty()))

    def ask(self, question: Decision) -> int | None:
        self._show_table()
        say_lines(filter(None, [question.rule, question.text]))
        if question.numbers:
            return self._read_number(question.numbers, question.refusal_word, question.hint)
        self._list(question.described())
        if question.lifted:
            say(f"You have picked {question.lifted.label}. To put it down again, type {_PUT_DOWN}.")
        return question.numbered()[
            self._read(question.labels(), hint=question.hint, may_put_down=bool(question.lifted))
        ][1]

    def _list(self, labels: Mapping[str, str]) -> None:
        """Declining is always among those that are listed."""
        bare = flowed("  ", [key for key, label in labels.items() if not label], _COLUMNS, gap="  ")
        labelled = [key for key, label in labels.items() if label]
        shown = [key for at, key in enumerate(labelled) if at < MOST_LISTED or key in ("0", "pass", "done")]
        say_lines([*filter(None, bare), *(f"{key:>3}  {labels[key]}" for key in shown)])
        if rest := len(labelled) - len(shown):
            say(f"There are {rest:,} more. To list others, type `find` and part of a name.")

    def _read_number(self, numbers: Numbers, refusal: str, hint: Hint) -> int | None:
        for answer in self._answers(str(numbers), hint, refusal):
            if refusal and answer == refusal:
                return None
            try:
                return numbers.answer(answer)
            except NotOffered as error:
                say(str(error))
        raise Interruption(Wish.QUIT)

    def conclude(self, text: str, reason: str) -> None:
        self._show_table()
        say_lines(filter(None, [reason]))

    def _show_table(self) -> None:
        if self._match:
            table, view = self._table, view_of(self._match.machine, self._match.viewers)
            lines = ["", *table.board(view, _COLUMNS), *table.holdings(view, _COLUMNS), ""]
            say_lines(lines if lines != self._table_shown else [""])
            self._table_shown = lines

    def _read(
        self,
        numbers: Mapping[str, str],
        *,
        may_be_empty: bool = True,
        hint: Hint = None,
        may_put_down: bool = False,
    ) -> str:
        what = "square" if any(map(is_square, numbers)) else "number"
        for answer in self._answers(f"a {what}", hint):
            if may_put_down and answer == _PUT_DOWN:
                raise Interruption(Wish.UNDO)
            if answer.startswith("find "):
                words = answer.split()[1:]
                fitting = {
                    key: text for key, text in numbers.items() if all(w in text.lower() for w in words)
                }
                self._list(fitting or {"": "Nothing is called that."})
                continue
            if answer in numbers or (may_be_empty and not answer and len(numbers) == 1):
                return answer or next(iter(numbers))
            in_column = [square for square in numbers if answer.isalpha() and square.startswith(answer)]
            if len(in_column) == 1:
                return in_column[0]
            # Of like options, such as two copies of a card, any will do.
            if answer and (called := [key for key, label in numbers.items() if answer in _spellings(label)]):
                if len({numbers[key] for key in called}) == 1:
                    return called[0]
                say(f"`{answer[:20]}` could be {listed(called, 'or')}.")
                continue
            say(f"`{answer[:20]}` is not one of the {what}s above." if answer else "Which one?")
        raise Interruption(Wish.QUIT)

    def _answers(self, wanted: str, hint: Hint, refusal: str = "") -> Iterator[str]:
        """Asks again and again, and deals with the words that work at every prompt."""
        words = ", ".join(filter(None, [refusal, "hint" if hint else "", "undo, save or quit"]))
        for _ in range(MOST_WRONG_ANSWERS):
            say(f"Type {wanted}, or {words}:")
            flush()
            answer = _next_line().strip().lower()
            if answer in _WISHES:
                raise Interruption(_WISHES[answer])
            if hint and answer == "hint":
                self.notify(hint())
            else:
                yield answer


def _spellings(label: str) -> set[str]:
    """`Old Mill (4)` may be typed as `old mill`. A number is always a key, and never a name."""
    bare = re.sub(r"^the |[][]| \(.*\)$", "", label.lower())
    return {text for text in (label.lower(), bare, bare.partition(":")[0]) if any(map(str.isalpha, text))}


def _next_line() -> str:
    try:
        line = sys.stdin.readline(_COLUMNS) if sys.stdin else ""
    except UnicodeDecodeError:
        return "?"
    except OSError:
        line = ""
    if not line:
        raise Interruption(Wish.QUIT)
    return line
