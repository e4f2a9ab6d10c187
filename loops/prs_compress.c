// An edit must fit where the original was, so the parse is the cheapest, not a greedy one.
// prs_expand.c has the layout of the tokens.

#include "matches.h"

#define BLOCK (1 << 16)  // bytes parsed at once

// The three kinds of copy: the longest of each, and what it costs in bits, flags included.
enum { NEAR_LONGEST = 5, MEDIUM_LONGEST = 9, LONGEST = 256 };
enum { LITERAL_BITS = 9, NEAR_BITS = 12, MEDIUM_BITS = 18, LONG_BITS = 26 };
enum { NEAR_REACH = 256, FAR_REACH = 8191 };

typedef struct {
    Match near;
    Match far;
    uint32_t bits_to_end;  // of the block, by the cheapest parse
    uint32_t length;       // of that parse's first token; 1 is a literal
} Choice;

typedef struct {
    History history;
    Choice choices[];  // for each byte of a block, and one more
} Workspace;

typedef struct {
    uint8_t *next;
    uint8_t *flag_byte;
    unsigned flags_used;
} Writer;

static inline void put_byte(Writer *writer, unsigned byte) { *writer->next++ = byte; }

static inline void put_flag(Writer *writer, unsigned flag) {
    if (writer->flags_used == 8) {
        writer->flag_byte = writer->next;
        writer->flags_used = 0;
        put_byte(writer, 0);
    }
    *writer->flag_byte |= flag << writer->flags_used++;
}

static inline void put_near_copy(Writer *writer, unsigned length, unsigned distance) {
    put_flag(writer, 0);
    put_flag(writer, 0);
    put_flag(writer, (length - 2) >> 1);
    put_flag(writer, (length - 2) & 1);
    put_byte(writer, 256 - distance);
}

static inline void put_word(Writer *writer, unsigned word) {
    put_flag(writer, 0);
    put_flag(writer, 1);
    put_byte(writer, word & 0xFF);
    put_byte(writer, word >> 8);
}

static inline void put_far_copy(Writer *writer, unsigned length, unsigned distance) {
    bool has_length_byte = length > MEDIUM_LONGEST;
    put_word(writer, (8192 - distance) << 3 | (has_length_byte ? 0 : length - 2));
    if (has_length_byte) put_byte(writer, length - 1);
}

// Of the bytes from `start` to `end`. No match runs past that.
static void find_matches(Workspace *space, const uint8_t *plain, size_t start, size_t end) {
    Match before = {0, 0};
    for (size_t position = start; position < end; position++) {
        const uint8_t *here = plain + position;
        size_t reach = smaller(FAR_REACH, position), longest = smaller(LONGEST, end - position);

        // A match as one number, its length above its distance: the best is then found without a branch.
        uint32_t near = 0, far = 0;
#pragma clang loop unroll(full)
        for (size_t length = 2; length < CHAINED_LENGTH; length++) {
            size_t distance = note(&space->history, plain, position, length);
            uint32_t match = short_common_length(here, smaller(distance, reach)) << 16 | distance;
            near = larger(near, only_if(distance - 1 < smaller(reach, NEAR_REACH), match));
            far = larger(far, only_if(distance - 1 < reach, match));
        }

        Match best = {smaller(far >> 16, longest), far & 0xFFFF};
        if (before.length > CHAINED_LENGTH) {  // the rest of that match is one too
            best = (Match){common_length(here, before.distance, before.length - 1, longest), before.distance};
        }
        Choice *choice = &space->choices[position - start];
        choice->near = (Match){smaller(near >> 16, smaller(NEAR_LONGEST, longest)), near & 0xFFFF};
        choice->far = before = search_chain(&space->history, plain, position, reach, longest, best);
    }
}

// A parse as one number: its bits to the block's end, above its first token's length. Too short a copy is the worst.
static inline uint32_t parse_with(const Choice *choice, size_t length, size_t shortest, unsigned token_bits) {
    uint32_t bits = token_bits + choice[length].bits_to_end;
    return (bits << 9 | length) | only_if(length < shortest, UINT32_MAX);
}

// It works backwards. Less data never costs more, so each kind of copy is tried only at its longest.
static void choose_tokens(Choice *choices, size_t count) {
    choices[count].bits_to_end = 0;
    while (count--) {
        Choice *choice = &choices[count];
        uint32_t best = parse_with(choice, 1, 1, LITERAL_BITS);
        best = smaller(best, parse_with(choice, choice->near.length, 2, NEAR_BITS));
        best = smaller(best, parse_with(choice, smaller(choice->far.length, MEDIUM_LONGEST), 3, MEDIUM_BITS));
        best = smaller(best, parse_with(choice, choice->far.length, MEDIUM_LONGEST + 1, LONG_BITS));
        choice->bits_to_end = best >> 9;
        choice->length = best & 511;
    }
}

static void put_tokens(Writer *writer, const Choice *choices, const uint8_t *block, size_t count) {
    for (size_t position = 0; position < count; position += choices[position].length) {
        const Choice *choice = &choices[position];
        if (choice->length == 1) {
            put_flag(writer, 1);
            put_byte(writer, block[position]);
        } else if (choice->length <= choice->near.length) {
            put_near_copy(writer, choice->length, choice->near.distance);
        } else {
            put_far_copy(writer, choice->length, choice->far.distance);
        }
    }
}

EXPORT size_t prs_workspace_size(size_t size) { return sizeof(Workspace) + (smaller(size, BLOCK) + 1) * sizeof(Choice); }

// No parse costs more than literals alone: nine bits a byte, and then the end.
EXPORT size_t prs_longest_stream(size_t size) { return size + size / 8 + 4; }

// `plain` has 8 spare bytes behind it. The workspace is zeroed, so that the result is always the same.
// Returns the size of the stream.
EXPORT size_t prs_compress(const uint8_t *plain, size_t size, uint8_t *packed, Workspace *space) {
    Writer writer = {packed, NULL, 8};
    for (size_t start = 0; start < size; start += BLOCK) {
        size_t count = smaller(BLOCK, size - start);
        find_matches(space, plain, start, start + count);
        choose_tokens(space->choices, count);
        put_tokens(&writer, space->choices, plain + start, count);
    }
    put_word(&writer, 0);
    return writer.next - packed;
}
