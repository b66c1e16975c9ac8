"""What people may ask for at any prompt, in place of an answer."""

from enum import Enum, auto


class Wish(Enum):
    UNDO = auto()
    SAVE = auto()
    QUIT = auto()


WISHES = {"u": Wish.UNDO, "s": Wish.SAVE, "q": Wish.QUIT}


class Interruption(Exception):
    """Leaves a prompt unanswered."""

    def __init__(self, wish: Wish) -> None:
        self.wish = wish
