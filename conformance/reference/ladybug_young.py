"""The Ladybug Game for younger players, in plain Python: no exact landing."""

from ladybug import Ladybug
from table import main


def play(table, *, toll=10):
    Ladybug(table, toll, exact_landing=False).play()


if __name__ == "__main__":
    main(play)
