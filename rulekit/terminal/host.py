"""What a match needs from whatever stands between it and the people: a screen, or numbered prompts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto

from attrs import frozen

from rulekit.engine.story.steps import Step
from rulekit.engine.views import Option, View


class Wish(Enum):
    UNDO = auto()
    SAVE = auto()
    QUIT = auto()


WISHES = {"u": Wish.UNDO, "s": Wish.SAVE, "q": Wish.QUIT}


class Interruption(Exception):
    """Unwinds the match, which can be taken up again from what it has recorded."""

    def __init__(self, wish: Wish) -> None:
        self.wish = wish


@frozen
class Scene:
    """`news` are the steps since the last scene, and `earlier` some of those before them."""

    view: View
    earlier: Sequence[Step]
    news: Sequence[Step]


@frozen
class Decision:
    """`rule` is the sentence of the rule that asks. `refusal` is the label for declining, if one may.

    `advise` works out what the clever bot would answer.
    """

    text: str
    rule: str
    options: Sequence[Option]
    refusal: str = ""
    advise: Callable[[], int | None] | None = None

    def numbered(self) -> dict[str, tuple[str, int | None]]:
        """For each number or name that can be typed, its label and its answer."""
        scattered = len({option.place for option in self.options}) > 1
        names = [option.name for option in self.options]
        if not all(names) or len(set(names)) < len(names):
            names = [str(number + 1) for number in range(len(names))]
        listing: dict[str, tuple[str, int | None]] = {
            name: (option.label + f" ({option.place})" * bool(scattered and option.place), option.index)
            for name, option in zip(names, self.options, strict=True)
        }
        return listing | ({"0": (self.refusal, None)} if self.refusal else {})

    def hint(self) -> str:
        assert self.advise
        answer = self.advise()
        key = next(key for key, (_, listed) in self.numbered().items() if listed == answer)
        return f"Hint: the clever bot would answer {', '.join(filter(None, [key, self.labels()[key]]))}."

    def labels(self) -> dict[str, str]:
        """The label beside each, or nothing where that only repeats a name."""
        named = {option.name for option in self.options}
        return {
            key: label * (label != key or key not in named) for key, (label, _) in self.numbered().items()
        }


@frozen
class Contest:
    """A race against the clock: each thing at stake, with the key of each seat that may go for it."""

    choice: str
    rule: str
    rows: Sequence[tuple[Option, Mapping[int, str]]]
    optional: bool


class Host(ABC):
    """Any call that waits may raise Interruption or KeyboardInterrupt."""

    @abstractmethod
    def show(self, scene: Scene, *, on_the_way: Iterable[Scene] = ()) -> None:
        """`on_the_way` are the scenes that lead up to it, for a host that can show things move."""

    @abstractmethod
    def notify(self, text: str) -> None: ...

    @abstractmethod
    def pause(self, text: str) -> None:
        """Gives people time to follow a bot."""

    @abstractmethod
    def wait(self, text: str) -> None:
        """Until somebody says to go on."""

    @abstractmethod
    def ask(self, question: Decision) -> int | None: ...

    @abstractmethod
    def hand_over(self, text: str) -> None:
        """Until the one player who may look says so."""

    @abstractmethod
    def conceal(self) -> None:
        """Takes one player's own cards out of sight."""

    @abstractmethod
    def conclude(self, text: str, reason: str) -> None:
        """The game is over. `reason` is the sentence of the rule that ended it."""


class TimedHost(Host):
    """A host that gets each key as it is pressed."""

    @abstractmethod
    def get_ready(self) -> None:
        """Returns once all hands have been off the keys for a moment."""

    @abstractmethod
    def now(self) -> float: ...

    @abstractmethod
    def listen(self, contest: Contest, until: float | None) -> str | None:
        """One of the contest's keys, "" if the people pass, or None when the time has come."""
