// Appends bits to the scratch buffer, lowest first.

struct Writer {
    uint word;  // offset of the one being filled
    uint held;  // its bits so far
    uint held_count;
};

// Up to 32.
void put(inout Writer writer, uint bits, uint count) {
    uint word = writer.held | bits << writer.held_count;
    bool is_full = writer.held_count + count >= 32u;
    if (is_full) {
        scratch[writer.word] = word;
    }
    writer.word += uint(is_full);
    writer.held = is_full ? bits >> 1 >> (31u - writer.held_count) : word;  // a shift by 32 is undefined
    writer.held_count = (writer.held_count + count) & 31u;
}

void put_entry(inout Writer writer, uint entry) { put(writer, entry & 0xFFFFFFu, entry >> 24); }

// Stores the last word. Returns how many bits there are from the word `start` on.
uint finish(Writer writer, uint start) {
    scratch[writer.word] = writer.held;
    return (writer.word - start) * 32u + writer.held_count;
}

// Goes on behind so many bits that `finish` left there.
Writer resume(uint start, uint bit_count) {
    uint word = start + bit_count / 32u;
    return Writer(word, scratch[word], bit_count % 32u);
}
