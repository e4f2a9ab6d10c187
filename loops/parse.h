// The cheapest parse for an LZ in which a copy costs the same from any distance. An edit must fit where the
// original was, so a greedy one will not do.
#pragma once

#include "matches.h"

#define BLOCK (1 << 16)  // bytes parsed at once
#define SHORTEST_COPY 3
#define LONG_ENOUGH 300  // no better match than this is searched for
#define MOST_TIERS 5

// The copies up to a length, and what each costs, flag included.
typedef struct {
    uint16_t longest;
    uint16_t bits;
} Tier;

typedef struct {
    size_t nearest;
    size_t reach;
    Tier copies[MOST_TIERS];  // ever longer; zeros fill the rest
    Tier runs[2];             // of one byte, from 4 long, where there are tokens for those
} Tokens;

typedef struct {
    Match match;
    uint32_t bits_to_end;  // of the block, by the cheapest parse
    uint16_t length;       // of that parse's first token; 1 is a literal
    bool is_run;
} Choice;

typedef struct {
    History history;
    Choice choices[];  // for each byte of a block, and one more
} Workspace;

static inline size_t longest_copy(const Tokens *tokens) {
    size_t longest = 0;
    for (int tier = 0; tier < MOST_TIERS; tier++) longest = larger(longest, tokens->copies[tier].longest);
    return longest;
}

// A pattern that repeats at a distance also does at its multiples.
static inline Match not_too_near(const Tokens *tokens, const uint8_t *here, Match match, size_t reach, size_t longest) {
    if (match.length < SHORTEST_COPY || match.distance >= tokens->nearest) return match;
    size_t distance = (tokens->nearest + match.distance - 1) / match.distance * match.distance;
    return (Match){distance <= reach ? common_length(here, distance, 0, longest) : 0, distance};
}

// Of the bytes from `start` to `end`. No match runs past that.
static void find_matches(Workspace *space, const Tokens *tokens, const uint8_t *plain, size_t start, size_t end) {
    size_t most = longest_copy(tokens);
    Match before = {0, 0};
    for (size_t position = start; position < end; position++) {
        const uint8_t *here = plain + position;
        size_t reach = smaller(tokens->reach, position), longest = smaller(most, end - position);

        uint32_t found = 0;  // a match as one number, its length above its distance
#pragma clang loop unroll(full)
        for (size_t length = SHORTEST_COPY; length < CHAINED_LENGTH; length++) {
            size_t distance = note(&space->history, plain, position, length);
            uint32_t match = short_common_length(here, smaller(distance, reach)) << 16 | distance;
            found = larger(found, only_if(distance - 1 < reach, match));
        }

        Match best = {smaller(found >> 16, longest), found & 0xFFFF};
        if (before.length > CHAINED_LENGTH) {  // the rest of that match is one too
            best = (Match){common_length(here, before.distance, before.length - 1, longest), before.distance};
        }
        best = search_chain(&space->history, plain, position, best.length < LONG_ENOUGH ? reach : 0, longest, best);
        space->choices[position - start].match = before = not_too_near(tokens, here, best, reach, longest);
    }
}

static inline void try_token(Choice *choice, size_t length, size_t shortest, unsigned bits, bool is_run) {
    uint32_t total = bits + choice[length].bits_to_end;
    if (length >= shortest && total <= choice->bits_to_end) *choice = (Choice){choice->match, total, length, is_run};
}

// It works backwards. Less data never costs more, so each tier is tried only at its longest.
static void choose_tokens(Choice *choices, const Tokens *tokens, const uint8_t *block, size_t count) {
    choices[count].bits_to_end = 0;
    size_t run = 0;
    for (size_t position = count; position--;) {
        Choice *choice = &choices[position];
        *choice = (Choice){choice->match, 9 + choice[1].bits_to_end, 1, false};
        for (int number = 0, shortest = SHORTEST_COPY; number < MOST_TIERS; number++) {
            Tier tier = tokens->copies[number];
            if (choice->match.length < shortest || !tier.longest) break;
            try_token(choice, smaller(choice->match.length, tier.longest), shortest, tier.bits, false);
            shortest = tier.longest + 1;
        }
        run = run && block[position] == block[position + 1] ? run + 1 : 1;
        for (int number = 0; number < 2 && run >= 4; number++) {
            try_token(choice, smaller(run, tokens->runs[number].longest), 4, tokens->runs[number].bits, true);
        }
    }
}
