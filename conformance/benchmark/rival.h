/* What the C versions share: quick random numbers, and a loop over games. */

#include <stdint.h>

static uint64_t generator;

/* SplitMix64 (Steele, Lea and Flood), scaled by a multiplication. */
static inline uint32_t below(uint32_t bound) {
    uint64_t bits = generator += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return (bits >> 32) * bound >> 32;
}

static inline int play(int players);

/* The sum of what `play` gives, so that no game can be optimised away. */
int64_t play_games(int players, int games, uint64_t seed) {
    int64_t total = 0;
    generator = seed;
    while (games--) total += play(players);
    return total;
}
