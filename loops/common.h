// The loops use no C library, so one compiler can build them for every platform, and they run on any Python.
// The caller gives them all their memory. No input may make one read or write outside it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }

// The value or 0, for a condition that the processor could not predict.
static inline uint32_t only_if(bool condition, uint32_t value) { return value & -(uint32_t)condition; }

// Every platform that gpudec runs on is little-endian.
static inline uint64_t load_8_bytes(const uint8_t *from) {
    uint64_t word;
    __builtin_memcpy(&word, from, 8);
    return word;
}

static inline uint32_t load_4_bytes(const uint8_t *from) {
    uint32_t word;
    __builtin_memcpy(&word, from, 4);
    return word;
}

static inline void copy_8_bytes(uint8_t *to, const uint8_t *from) {
    uint64_t word = load_8_bytes(from);
    __builtin_memcpy(to, &word, 8);
}
