/* Marienkäfer und so between careful players, as one tight loop. A game gives the number of its winners.

   Careful players never slap wrongly, and who turns a card over changes nothing, so both are left out. */

#include "rival.h"

enum { MOST_CARDS = 100, MOST_PLAYERS = 6 };

/* Each has a bit for each insect. */
typedef struct { uint8_t shows, sought, crossed, unused; } Card;

static Card deck[MOST_CARDS];
static int cards;

void add_card(int shows, int sought, int crossed) { deck[cards++] = (Card){shows, sought, crossed}; }

/* Shuffled one card at a time, as each is drawn. */
static inline Card draw(int left) {
    int at = below(left);
    Card card = deck[at];
    deck[at] = deck[left - 1];
    return deck[left - 1] = card;
}

static inline int play(int players) {
    Card search[MOST_PLAYERS];
    int taken[MOST_PLAYERS] = {0}, able[MOST_PLAYERS], left = cards, most = 0, winners = 0;
    for (int seat = 0; seat < players; seat++) search[seat] = draw(left--);
    while (left) {
        Card card = draw(left--);
        int count = 0;
        for (int seat = 0; seat < players; seat++) {
            able[count] = seat;
            count += !!(card.shows & search[seat].sought) & !(card.shows & search[seat].crossed);
        }
        if (count) {
            int seat = able[below(count)];
            search[seat] = card;
            taken[seat]++;
        }
    }
    for (int seat = 0; seat < players; seat++) most = taken[seat] > most ? taken[seat] : most;
    for (int seat = 0; seat < players; seat++) winners += taken[seat] == most;
    return winners;
}
