"""The ways in which a log may tell the deal."""

from attrs import frozen

from rulekit.model import logic
from rulekit.model.game import Game
from rulekit.model.logic import statements_in


@frozen
class Reading:
    """A card that the setup deals out of sight is `late` if the log names it only when it is looked at.

    With `unmarked`, the deal comes in the rules' order, and only later cards have a `player`.
    """

    players_late: bool = False
    others_late: bool = False
    unmarked: bool = False

    @property
    def late(self) -> bool:
        return self.players_late or self.others_late


# The plainest comes first.
READINGS = (
    Reading(),
    Reading(unmarked=True),
    Reading(others_late=True),
    Reading(players_late=True),
    Reading(players_late=True, others_late=True),
)


def is_read_when_dealt(game: Game, pile: int) -> bool:
    """Whether the setup may give a name to a card as it draws it onto the pile, which is to look at it."""
    events = [index for index, event in enumerate(game.events) if event.builtin == "setup"]
    piles = game.parts.piles
    for event in events:
        bodies = (reaction.body for _, reaction in game.reactions() if reaction.event == event)
        for statement in (statement for body in bodies for statement in statements_in(body)):
            if isinstance(statement, logic.Announce) and statement.event not in events:
                events.append(statement.event)
            elif isinstance(statement, logic.Draw) and statement.local is not None:
                onto = statement.target
                if not isinstance(onto, logic.Held) or piles[onto.first].name == piles[pile].name:
                    return True
    return False
