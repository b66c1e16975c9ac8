"""Shares the screen out between the table, the story and the question at hand."""

from collections.abc import Sequence
from itertools import dropwhile

from attrs import frozen
from wcwidth import center, ljust, width

from rulekit.hosts.terminal.colours import FAINT, Colouring
from rulekit.hosts.terminal.console import Line
from rulekit.hosts.terminal.position import PositionText, flowed, wrapped
from rulekit.hosts.terminal.race import Stakes
from rulekit.play.decision import Decision
from rulekit.view.data import View
from rulekit.view.narrator import Passage
from rulekit.view.story_text import story_lines

_SHORTEST_STORY, _LONGEST_STORY = 4, 14
_RUN_ON = "    "
_NARROWEST = 20


@frozen
class Scene:
    view: View
    story: Sequence[Passage]


class ScreenLayout:
    """For one size of screen."""

    def __init__(self, table: PositionText, colouring: Colouring, columns: int, rows: int) -> None:
        self._table = table
        self._colouring = colouring
        self._dressed = colouring.dressed
        self.columns = max(columns, _NARROWEST)
        self.rows = rows

    def text(self, text: str, style: str = "", indent: str = "") -> list[Line]:
        paragraphs = self._dressed(text).splitlines()
        return [
            self._colouring.line(line, style) for p in paragraphs for line in wrapped(p, self.columns, indent)
        ]

    def story(self, scene: Scene) -> list[str]:
        told = story_lines(scene.story)
        return [line for entry in told for line in wrapped(self._dressed(entry), self.columns, _RUN_ON)]

    def page(
        self, scene: Scene | None, prompt: Sequence[Line], help_text: str, scrolled: int, *, urgent: bool
    ) -> list[Line]:
        """Where all cannot fit, the prompt has the first claim, then cards, then story, then the track.

        An `urgent` prompt stands right under the cards, so that the eye has less far to go.
        """
        table, ruled = self._table, [(FAINT, "-" * self.columns)]
        title = [
            (
                "bold reverse",
                ljust(wrapped(" ".join(["", *table.game.title.split()]), self.columns)[0], self.columns),
            )
        ]
        asking, foot = [ruled, *prompt], [(FAINT, wrapped(help_text, self.columns)[0])]
        holdings = table.holdings(scene.view, self.columns, self._dressed) if scene else []
        room = self.rows - len(holdings) - len(asking) - 3
        board = table.board(scene.view, self.columns, room - _SHORTEST_STORY) if scene else []
        height = min(room - len(board), _LONGEST_STORY)
        telling = [ruled, *self._window(scene, height, scrolled)] if scene and height > 0 else []
        head, most = [title, *map(self._colouring.line, [*board, *holdings])], self.rows - len(asking) - 1
        if len(head) > most:
            cut = f"(No room for {len(head) - most + 1} more lines.)"
            head = [*head[: most - 1], [(FAINT, cut[: self.columns])]] if most > 0 else []
        return [*head, *([*asking, *telling] if urgent else [*telling, *asking]), foot][-self.rows :]

    def _window(self, scene: Scene, height: int, scrolled: int) -> list[Line]:
        story = self.story(scene)
        end = max(len(story) - scrolled, min(height, len(story)))
        window = story[max(0, end - height) : end]
        whole = list(dropwhile(lambda line: line.startswith(_RUN_ON), window)) or window
        lines = [self._colouring.line(line, "" if line.startswith(" ") else "bold") for line in whole]
        return [*lines, *[()] * (height - len(lines))]

    def question(self, question: Decision, cursor: str) -> list[Line]:
        """The options stand in columns. Of too many, those round the cursor are shown."""
        items = {
            n: self._dressed(f" {n}  {label}".rstrip() + " ") for n, label in question.described().items()
        }
        size = max(map(width, items.values())) + 2
        across, numbers = max(1, self.columns // size), list(items)
        lines: list[Line] = []
        for first in range(0, len(numbers), across):
            line: list[tuple[str, str]] = []
            for number in numbers[first : first + across]:
                item, is_chosen = items[number], number == cursor
                line.append(("bold", ">" if is_chosen else " "))
                line += self._colouring.line(item, "reverse" if is_chosen else "")
                line.append(("", " " * (size - 1 - width(item)) * (across > 1)))
            lines.append(line)
        most = max(2, self.rows // 3)
        if len(lines) > most:
            first = min(
                max(0, (numbers.index(cursor) if cursor else 0) // across - most // 2), len(lines) - most
            )
            lines[:] = [
                *lines[first : first + most],
                [(FAINT, f"  ({len(numbers)} in all; the arrows show more)")],
            ]
        return [*self.text(question.rule, FAINT), *self.text(question.text, "bold"), *lines]

    def typing(self, question: Decision, line: str) -> list[Line]:
        return [*self.text(question.rule, FAINT), *self.text(question.text, "bold"), *self.text(line)]

    def race(self, choice: str, rule: str, stakes: Stakes, optional: bool) -> list[Line]:
        """A column of keys for each person, and a row for each thing at stake."""
        seats = sorted({seat for _, keys in stakes for seat in keys})
        names = {seat: self._table.seating.name(seat) for seat in seats}
        sizes = {seat: max(3, width(name)) for seat, name in names.items()}
        heading = "".join(center(names[seat], sizes[seat]) + "  " for seat in seats)
        call = f"NOW: {choice}?" + " (Space to pass)" * optional
        lines = [*self.text(rule, FAINT), *self.text(heading + call, "bold")]
        for option, keys in stakes:
            line: list[tuple[str, str]] = []
            for seat in seats:
                before = (sizes[seat] - 3) // 2
                key = ("bold reverse", f" {keys[seat]} ") if seat in keys else ("", "   ")
                line += [("", " " * before), key, ("", " " * (sizes[seat] - before - 1))]
            label = choice if option.label == "yes" else option.label
            pieces = [label, f"({option.place})"] if option.place and len(stakes) > 1 else [label]
            first, *rest = flowed(" " * width(heading), map(self._dressed, pieces), self.columns, gap=" ")
            lines.append([*line, *self._colouring.line(first[width(heading) :], "bold")])
            lines += [self._colouring.line(more, "bold") for more in rest]
        return lines
