// The colour that an index stands for.

// CSM1 stores a palette with bits 3 and 4 of the index exchanged.
uint csm1_position(uint index) { return (index & ~0x18u) | (index & 0x08u) << 1 | (index & 0x10u) >> 1; }

uint table_colour(Job job, uint index) {
    uint lookup = job.flags & LOOKUP_MASK;
    if (lookup == LOOKUP_YIQ) {
        return yiq_colour(job.table, index);
    }
    uint position = lookup == LOOKUP_CSM1 ? csm1_position(index) : index;
    if (position >= job.entry_count) {
        return 0u;
    }
    return direct_colour(read_fields(job.entry_fields), fetch(job.entry_format, job.table, position), job.flags);
}
