// For the search by picture: draws blocks of a picture as a console would, from a repeating texture with mips.

#include "common.h"

#define BLOCK_SIDE 6
#define BLOCK_SIZE (BLOCK_SIDE * BLOCK_SIDE)
#define MOST_REPEATS 4096.0f

typedef float Colour __attribute__((ext_vector_type(4)));
typedef uint8_t Texel __attribute__((ext_vector_type(4)));

typedef struct {
    const uint8_t *texels;  // RGBA
    size_t width, height;
} Level;

typedef struct {
    float u, v;  // from 0 to 1 across the texture
    bool is_visible;
} Point;

static inline Point project(const double *map, double x, double y) {
    double depth = map[6] * x + map[7] * y + map[8];
    float u = (map[0] * x + map[1] * y + map[2]) / depth, v = (map[3] * x + map[4] * y + map[5]) / depth;
    return (Point){u, v, depth > 0 && __builtin_fabsf(u) < MOST_REPEATS && __builtin_fabsf(v) < MOST_REPEATS};
}

static inline float fraction_of(float value) {
    float fraction = value - (int32_t)value;
    return fraction < 0 ? fraction + 1 : fraction;
}

static inline Colour texel_at(Level level, size_t x, size_t y) {
    Texel texel;
    __builtin_memcpy(&texel, level.texels + 4 * (y * level.width + x), 4);
    return __builtin_convertvector(texel, Colour);
}

static inline Colour bilinear(Level level, Point point) {
    float x = fraction_of(point.u) * (int32_t)level.width + 0.5f, y = fraction_of(point.v) * (int32_t)level.height + 0.5f;
    size_t right = (int32_t)x, below = (int32_t)y;
    float across = x - (int32_t)right, down = y - (int32_t)below;
    size_t left = (right ? right : level.width) - 1, above = (below ? below : level.height) - 1;
    right = right == level.width ? 0 : right;
    below = below == level.height ? 0 : below;
    Colour upper = texel_at(level, left, above) * (1 - across) + texel_at(level, right, above) * across;
    Colour lower = texel_at(level, left, below) * (1 - across) + texel_at(level, right, below) * across;
    return upper * (1 - down) + lower * down;
}

static inline bool has_next(Level level) { return level.width >= 2 && level.height >= 2; }

static inline Level next_of(Level level) {
    return (Level){level.texels + 4 * level.width * level.height, level.width / 2, level.height / 2};
}

// Returns how many texels of level 0 one pixel covers.
static float draw_block(Level level, const double *map, double left, double top, float *planes) {
    double x = left + BLOCK_SIDE / 2, y = top + BLOCK_SIDE / 2;
    Point middle = project(map, x, y), right = project(map, x + 1, y), below = project(map, x, y + 1);
    if (!(middle.is_visible && right.is_visible && below.is_visible)) return 0;
    float area = (right.u - middle.u) * (below.v - middle.v) - (right.v - middle.v) * (below.u - middle.u);
    float density = __builtin_fabsf(area) * (int32_t)(level.width * level.height), rest = density;
    for (; rest >= 4 && has_next(level); rest /= 4) level = next_of(level);
    float share_of_next = rest > 1 && has_next(level) ? (rest - 1) / 3 : 0;

    for (size_t i = 0; i < BLOCK_SIZE; i++) {
        Point point = project(map, left + (int)(i % BLOCK_SIDE) + 0.5, top + (int)(i / BLOCK_SIDE) + 0.5);
        if (!point.is_visible) continue;
        Colour colour = bilinear(level, point);
        if (share_of_next > 0) colour += (bilinear(next_of(level), point) - colour) * share_of_next;
        for (size_t channel = 0; channel < 4; channel++) planes[channel * BLOCK_SIZE + i] = colour[channel];
    }
    return density;
}

// `texels` has every level, until a side is 1. `map` is a 3x3 matrix from pixels to the texture.
// Each block gets four planes in `drawn`, which starts as zeros.
EXPORT void draw_blocks(const uint8_t *texels, size_t width, size_t height, const double *map, const intptr_t *rows,
                        const intptr_t *columns, size_t count, float *drawn, float *densities) {
    Level first = {texels, width, height};
    for (size_t i = 0; i < count; i++) {
        densities[i] = draw_block(first, map, columns[i] * BLOCK_SIDE, rows[i] * BLOCK_SIDE, drawn + i * 4 * BLOCK_SIZE);
    }
}
