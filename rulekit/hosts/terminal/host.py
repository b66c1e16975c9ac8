"""What a match needs from whatever stands between it and the people: a screen, or numbered prompts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto

from attrs import frozen

from rulekit.engine.story.steps import Step
from rulekit.play.decision import Decision
from rulekit.view.data import Option, View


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
