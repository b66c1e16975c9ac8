"""The Ladybug Game in plain Python."""

from table import main

START, BRANCH, BRANCH_END, MANTIS, ANTS, HOME = 0, 6, 13, 9, 31, 41
LOOP_START, LOOP_END, LOOP_JOINS = 42, 46, 26
PASS_SPACES = {1, 4}
LOSE_A_TURN = {20, 36}
APHID_SPACES = {3: 3, 13: 2, 15: 5, 18: 2, 23: 3, 27: 1, 29: 2, 42: 2, 44: 3, 46: 1}
MOVE_SPACES = {17: 2, 21: -3, 25: 3, 34: -2, 38: -3}
PATIENCE = 2000
CARDS = [
    *({"steps": steps} for steps in [1] * 4 + [2] * 4 + [3] * 4 + [4] * 3 + [5, 5, 6, 6, -2, -3]),
    *({"steps": steps, "again": True} for steps in [2] * 4 + [3] * 3 + [4, 4, -1, -4, -4]),
    *({"gift": gift} for gift in [1, 2, 3, 3, 3]),
]


class Player:
    def __init__(self):
        self.space = START
        self.aphids = 0
        self.passes = 0
        self.paid = False
        self.resting = False


class Ladybug:
    def __init__(self, table, toll, exact_landing):
        self.table = table
        self.toll = toll
        self.exact_landing = exact_landing
        self.players = [Player() for _ in range(table.players)]
        self.draw_pile = list(CARDS)
        self.discards = []
        self.aphids = 61
        self.passes = 8
        self.again = False

    def play(self):
        seat = 0
        while self.table.turns < PATIENCE:
            player = self.players[seat]
            if player.resting:
                player.resting = False
            else:
                self.take_turn(player)
            self.table.end_turn(seat, self.state())
            if player.space == HOME:
                self.table.end_game([seat])
                return
            seat = (seat + 1) % len(self.players)
        self.table.give_up()

    def take_turn(self, player):
        self.again = True
        while self.again and player.space != HOME:
            if not self.draw_pile:
                self.draw_pile, self.discards = self.discards, []
            card = self.table.draw(self.draw_pile)
            self.discards.append(card)
            self.again = card.get("again", False)
            self.collect(player, card.get("gift", 0))
            self.move(player, card.get("steps", 0))

    def collect(self, player, aphids):
        aphids = min(aphids, self.aphids)
        self.aphids -= aphids
        player.aphids += aphids

    def move(self, player, steps):
        space = player.space
        for _ in range(abs(steps)):
            if steps > 0 and space == HOME:
                if self.exact_landing:
                    return
                break
            space = ahead(space, player.paid) if steps > 0 else behind(space)
            if space in (MANTIS, ANTS):
                break
        if space != player.space:
            self.land(player, space)

    def land(self, player, space):
        player.space = space
        self.collect(player, APHID_SPACES.get(space, 0))
        if space in PASS_SPACES and self.passes:
            self.passes -= 1
            player.passes += 1
        elif space in LOSE_A_TURN:
            player.resting = True
        elif space in MOVE_SPACES:
            self.move(player, MOVE_SPACES[space])
        elif space == BRANCH:
            self.land(player, BRANCH_END)
        elif space == MANTIS:
            self.meet_mantis(player)
        elif space == ANTS:
            self.meet_ants(player)

    def meet_mantis(self, player):
        if player.passes:
            player.passes -= 1
            self.passes += 1
            self.again = True
        else:
            player.space = START

    def meet_ants(self, player):
        player.paid = self.again = player.aphids >= self.toll
        if player.paid:
            player.aphids -= self.toll
            self.aphids += self.toll

    def state(self):
        return {
            "pawn": [player.space for player in self.players],
            "aphids": [player.aphids for player in self.players],
            "passes": [player.passes for player in self.players],
            "paid": [player.paid for player in self.players],
            "missing_turn": [player.resting for player in self.players],
            "box.aphids": self.aphids,
            "box.passes": self.passes,
            "draw_pile": len(self.draw_pile),
            "discards": len(self.discards),
        }


def ahead(space, paid):
    if space == ANTS and not paid:
        return LOOP_START
    return LOOP_JOINS if space == LOOP_END else space + 1


def behind(space):
    return ANTS if space == LOOP_START else max(START, space - 1)


def play(table, *, toll=10):
    Ladybug(table, toll, exact_landing=True).play()


if __name__ == "__main__":
    main(play)
