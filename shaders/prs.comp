#version 430
// Expands PRS, an invocation to each stream. A step reads at most one token and writes at most four bytes,
// so that neighbours stay together. A dispatch takes a bounded number of steps and saves its place:
// Mesa ends loops after 65,535 iterations, and Windows resets a GPU that is busy for long.

layout(local_size_x = GROUP_SIZE) in;

// The host reads this record's layout from here.
struct Stream {
    uint cursor;       // byte offset in `packed_words`, which has two spare words at its end
    uint end;
    uint target;       // word offset in `expanded`, with room for `limit` bytes and two spare words
    uint limit;
    uint produced;
    uint flags;        // flag bits not yet used, lowest first
    uint flag_count;
    uint copy_left;
    uint copy_distance;
    uint open_word;    // the output's last word, while it is not full; `expanded` may not have it yet
    uint ending;
};

const uint RUNNING = 0u;
const uint COMPLETE = 1u;
const uint TRUNCATED = 2u;
const uint BAD_DISTANCE = 3u;
const uint TOO_LONG = 4u;

layout(std430, binding = 0) restrict readonly buffer Packed { uint packed_words[]; };
layout(std430, binding = 1) restrict buffer Streams { Stream streams[]; };
layout(std430, binding = 2) restrict buffer Expanded { uint expanded[]; };

uniform uint stream_count;
uniform uint steps;
uniform bool measuring;  // only count the output: a bare stream does not state its size

// The four bytes from byte `offset`, given the word that it is in and the next.
uint unaligned(uint low, uint high, uint offset) {
    uint shift = offset % 4u * 8u;
    return low >> shift | high << 8 << (24u - shift);
}

// Reads a copy, or a run of literals, which it returns. A run is a copy with no distance.
//   1        a literal
//   0 0 a b  length 2a + b + 2; a byte n gives the distance 256 - n
//   0 1      a u16 v, 0 at the end: distance 8192 - (v >> 3), length (v & 7) + 2, or a byte + 1 if v & 7 is 0
uint read_token(inout Stream s, inout uint cursor_word) {
    // A token takes at most four bytes, so the cursor moves on by at most a word.
    uint word_number = s.cursor / 4u;
    uint next_word = packed_words[word_number + 1u];
    uint bytes = unaligned(cursor_word, next_word, s.cursor);
    uint flags = s.flags | (bytes & 0xFFu) << s.flag_count;  // as they would be with a new flag byte
    bool is_literal = (flags & 1u) != 0u;
    bool is_long = (flags & 3u) == 2u;
    uint flags_used = is_literal ? 1u : is_long ? 2u : 4u;
    uint refill = uint(flags_used > s.flag_count);
    flags = refill != 0u ? flags : s.flags;
    bytes >>= 8u * refill;

    uint available = s.end - s.cursor;
    uint ones = 1u + uint((flags & 3u) == 3u) + uint((flags & 7u) == 7u) + uint((flags & 15u) == 15u);
    uint run = max(min(ones, min(available, 4u) - refill), 1u);
    uint word = bytes & 0xFFFFu;
    bool has_length_byte = (word & 7u) == 0u && word != 0u;
    uint long_length = has_length_byte ? (bytes >> 16 & 0xFFu) + 1u : (word & 7u) + 2u;
    uint short_length = (flags >> 1 & 2u) + (flags >> 3 & 1u) + 2u;
    uint size = refill + (is_literal ? run : is_long ? 2u + uint(has_length_byte) : 1u);

    flags_used = is_literal ? run : flags_used;
    s.flags = flags >> flags_used;
    s.flag_count += 8u * refill - flags_used;
    s.cursor += min(size, available);
    cursor_word = s.cursor / 4u == word_number ? cursor_word : next_word;
    s.copy_left = is_literal ? run : is_long ? long_length : short_length;
    s.copy_distance = is_literal ? 0u : is_long ? 8192u - (word >> 3) : 256u - (bytes & 0xFFu);
    s.ending = size > available ? TRUNCATED
             : is_long && word == 0u ? COMPLETE
             : s.copy_distance > s.produced ? BAD_DISTANCE
             : s.copy_left > s.limit - s.produced ? TOO_LONG
             : RUNNING;
    return bytes;
}

uint output_word(Stream s, uint number) {
    uint stored = expanded[s.target + number];
    return number == s.produced / 4u ? s.open_word : stored;
}

// The next four bytes of a copy. One that overlaps its own output repeats a pattern.
uint copied_bytes(Stream s) {
    uint from = s.produced - s.copy_distance;
    uint bytes = unaligned(output_word(s, from / 4u), output_word(s, from / 4u + 1u), from);
    return s.copy_distance == 1u ? (bytes & 0xFFu) * 0x01010101u
         : s.copy_distance == 2u ? (bytes & 0xFFFFu) * 0x00010001u
         : s.copy_distance == 3u ? (bytes & 0xFFFFFFu) * 0x01000001u
         : bytes;
}

void append(inout Stream s, uint bytes, uint count) {
    bytes &= 0xFFFFFFFFu >> (32u - 8u * count);
    uint shift = s.produced % 4u * 8u;
    uint low = s.open_word | bytes << shift;
    uint high = bytes >> 8 >> (24u - shift);
    expanded[s.target + s.produced / 4u] = low;
    s.open_word = s.produced % 4u + count >= 4u ? high : low;
}

void main() {
    if (gl_GlobalInvocationID.x >= stream_count) {
        return;
    }
    Stream s = streams[gl_GlobalInvocationID.x];
    uint cursor_word = packed_words[s.cursor / 4u];
    for (uint taken = 0u; taken < steps && s.ending == RUNNING; taken++) {
        uint literals = 0u;
        if (s.copy_left == 0u) {
            literals = read_token(s, cursor_word);
        }
        if (s.ending == RUNNING) {
            uint count = measuring ? s.copy_left : min(s.copy_left, 4u);
            if (!measuring) {
                append(s, s.copy_distance == 0u ? literals : copied_bytes(s), count);
            }
            s.produced += count;
            s.copy_left -= count;
        }
    }
    if (!measuring) {
        expanded[s.target + s.produced / 4u] = s.open_word;
    }
    streams[gl_GlobalInvocationID.x] = s;
}
