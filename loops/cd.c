// The EDC of a CD's raw sectors, and the copying of their data. gpudec's checksums.py has the sectors' layouts.

#include "common.h"

enum { DATA_SIZE = 2048, HEADER_SIZE = 16, SUBHEADER_SIZE = 8, SUMS_SIZE = 280, IS_FORM_2 = 0x20 };

// shares[n][byte] is the EDC of that byte and n zeros.
typedef const uint32_t Shares[16][256];

EXPORT uint32_t cd_edc(const uint8_t *bytes, size_t size, Shares shares) {
    uint32_t edc = 0;
    size_t done = 0;
    for (; done + 16 <= size; done += 16) {
        uint32_t next = 0;
#pragma clang loop unroll(full)
        for (int n = 4; n < 16; n++) next ^= shares[15 - n][bytes[done + n]];
#pragma clang loop unroll(full)
        for (int n = 0; n < 4; n++) next ^= shares[15 - n][bytes[done + n] ^ (edc >> 8 * n & 0xFF)];
        edc = next;
    }
    for (; done < size; done++) edc = edc >> 8 ^ shares[0][(edc ^ bytes[done]) & 0xFF];
    return edc;
}

static bool is_followed_by_its_edc(const uint8_t *bytes, size_t size, Shares shares) {
    return cd_edc(bytes, size, shares) == load_4_bytes(bytes + size);
}

// Form 2 need not have an EDC, and without its subheader twice over, a sector has no form.
static bool is_sound_mode_2(const uint8_t *subheader, Shares shares) {
    if (load_4_bytes(subheader) != load_4_bytes(subheader + 4) || subheader[2] & IS_FORM_2) return true;
    return is_followed_by_its_edc(subheader, SUBHEADER_SIZE + DATA_SIZE, shares);
}

// Without the sync, it is audio or a gap.
static bool is_sound(const uint8_t *sector, Shares shares) {
    if (load_8_bytes(sector) != 0xFFFFFFFFFFFFFF00 || load_4_bytes(sector + 8) != 0x00FFFFFF) return true;
    if (sector[15] == 2) return is_sound_mode_2(sector + HEADER_SIZE, shares);
    return is_followed_by_its_edc(sector, HEADER_SIZE + DATA_SIZE, shares);
}

static bool is_zeros(const uint8_t *bytes, size_t size) {
    uint8_t any = 0;
    for (size_t n = 0; n < size; n++) any |= bytes[n];
    return !any;
}

// Whether the EDC fits in each whole sector. One of 2336 bytes is stored without its sync and header.
EXPORT bool cd_are_sound(const uint8_t *raw, size_t size, size_t stride, size_t sector_size, Shares shares) {
    if (sector_size < 2336 || stride < sector_size) return true;
    for (size_t start = 0; start + sector_size <= size; start += stride) {
        bool is_fit = sector_size == 2336 ? is_sound_mode_2(raw + start, shares) : is_sound(raw + start, shares);
        if (is_fit) continue;
        // Some tools write zeros for all the sums. Zeros that run on into the next sector are a hole.
        bool has_sums = !is_zeros(raw + start + sector_size - SUMS_SIZE, SUMS_SIZE);
        bool starts_hole = start + stride + HEADER_SIZE <= size && is_zeros(raw + start + stride, HEADER_SIZE);
        if (has_sums || starts_hole) return false;
    }
    return true;
}

// Fills `data`, from `skipped` bytes into the first sector's data on. Returns how much of it `raw` had.
EXPORT size_t cd_copy_data(const uint8_t *raw, size_t size, size_t stride, size_t data_start, size_t skipped,
                           uint8_t *data, size_t count) {
    size_t done = 0;
    for (size_t start = data_start; done < count && start + skipped < size && skipped < DATA_SIZE; start += stride) {
        const uint8_t *from = raw + start + skipped;
        size_t length = smaller(smaller(DATA_SIZE - skipped, count - done), size - start - skipped), copied = 0;
        for (; copied + 32 <= length; copied += 32) __builtin_memcpy_inline(data + done + copied, from + copied, 32);
        for (; copied < length; copied++) data[done + copied] = from[copied];
        done += length;
        skipped = 0;
    }
    return done;
}
