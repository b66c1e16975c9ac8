/* The Ladybug Game as one tight loop: no events, no counts, no checks. A game gives its turns. */

#include "rival.h"

enum { TOLL = 10, APHIDS = 61, PASSES = 8, TURN_LIMIT = 2000, MOST_PLAYERS = 4 };
enum { MANTIS = 9, ANTS = 31, HOME = 41, LOOP = 42, SPACES = 47, LONGEST_BACK = 4, LONGEST = 6 };
enum { PLAIN, PASS, AT_MANTIS, AT_ANTS, AT_HOME };

typedef struct { int8_t steps, gift, again, unused; } Card;
typedef struct { int8_t space, gift, rests, effect; } Landing;

static Card deck[] = {
    {1}, {1}, {1}, {1}, {2}, {2}, {2}, {2}, {3}, {3}, {3}, {3}, {4}, {4}, {4}, {5}, {5}, {6}, {6}, {-2}, {-3},
    {2, 0, 1}, {2, 0, 1}, {2, 0, 1}, {2, 0, 1}, {3, 0, 1}, {3, 0, 1}, {3, 0, 1}, {4, 0, 1}, {4, 0, 1},
    {-1, 0, 1}, {-4, 0, 1}, {-4, 0, 1}, {0, 1}, {0, 2}, {0, 3}, {0, 3}, {0, 3},
};
enum { CARDS = sizeof deck / sizeof *deck };
static const int8_t GIFTS[SPACES] = {
    [3] = 3, [13] = 2, [15] = 5, [18] = 2, [23] = 3, [27] = 1, [29] = 2, [42] = 2, [44] = 3, [46] = 1,
};
static const int8_t ONWARD[SPACES] = {[6] = 13, [17] = 19, [21] = 18, [25] = 28, [34] = 32, [38] = 35};
static const int8_t EFFECTS[SPACES] = {
    [1] = PASS, [4] = PASS, [MANTIS] = AT_MANTIS, [ANTS] = AT_ANTS, [HOME] = AT_HOME,
};

/* Every walk is worked out beforehand: by whether the toll is paid, the space and the steps. */
static Landing landings[2][SPACES][16];

static int walk(int origin, int steps, int paid) {
    int space = origin;
    for (int left = steps < 0 ? -steps : steps; left; left--) {
        if (steps < 0) space = space == LOOP ? ANTS : space - (space > 0);
        else if (space == HOME) return origin;
        else space = space == ANTS && !paid ? LOOP : space == 46 ? 26 : space + 1;
        if (space == MANTIS || space == ANTS) break;
    }
    return space;
}

void prepare(void) {
    for (int paid = 0; paid < 2; paid++)
        for (int origin = 0; origin < SPACES; origin++)
            for (int steps = -LONGEST_BACK; steps <= LONGEST; steps++) {
                int space = walk(origin, steps, paid), to = ONWARD[space] ? ONWARD[space] : space;
                landings[paid][origin][steps + LONGEST_BACK] = space == origin
                    ? (Landing){origin}
                    : (Landing){to, GIFTS[to], to == 20 || to == 36, EFFECTS[to]};
            }
}

static inline int play(int players) {
    struct { int space, aphids, passes, paid, rests; } seats[MOST_PLAYERS] = {0}, *player = seats;
    int box_aphids = APHIDS, box_passes = PASSES, left = 0;
    for (int turn = 1; turn <= TURN_LIMIT; turn++) {
        int again = !player->rests;
        player->rests = 0;
        while (again) {
            /* Shuffled one card at a time, as each is drawn. */
            if (!left) left = CARDS;
            int at = below(left--);
            Card card = deck[at];
            deck[at] = deck[left];
            deck[left] = card;
            Landing landing = landings[player->paid][player->space][card.steps + LONGEST_BACK];
            int gift = card.gift + landing.gift;
            if (gift > box_aphids) gift = box_aphids;
            box_aphids -= gift;
            player->aphids += gift;
            player->space = landing.space;
            player->rests |= landing.rests;
            again = card.again;
            if (landing.effect == PLAIN) continue;
            if (landing.effect == PASS) {
                player->passes += box_passes > 0;
                box_passes -= box_passes > 0;
            } else if (landing.effect == AT_MANTIS && player->passes) {
                player->passes--;
                box_passes++;
                again = 1;
            } else if (landing.effect == AT_MANTIS) {
                player->space = 0;
            } else if (landing.effect == AT_ANTS) {
                again = player->paid = player->aphids >= TOLL;
                player->aphids -= again * TOLL;
                box_aphids += again * TOLL;
            } else {
                return turn;
            }
        }
        if (++player == seats + players) player = seats;
    }
    return TURN_LIMIT;
}
