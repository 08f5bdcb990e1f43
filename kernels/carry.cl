// Carries both flows to the time theta, spreading each vector bilinearly over four pixels.
//
// Sums are fixed-point, so the order in which work-items add cannot change them. The three that need
// 64 bits keep their halves in two planes, as 64-bit atomics are optional. A work-item carries RUN pixels
// down one column. Most land one below the last, so what two of them give to one row is added only once.

#define ONE 0x1p24f
enum { SUM_X = 0, SUM_Y = 2, FROM_FIRST = 4, FROM_SECOND = 6 };

// What a pixel is given: a vector times its weight, and that weight.
typedef struct {
    long x, y;
    uint weight;
} Gift;

INLINE void give(Gift *gift, float2 vector, float share) {
    const float weight = rint(share * ONE);
    gift->x += convert_long_rte(weight * vector.x);
    gift->y += convert_long_rte(weight * vector.y);
    gift->weight += (uint)weight;
}

INLINE void add_wide(global uint *low, int plane, long fixed) {
    if (fixed == 0) return;
    const uint before = atomic_add(low, (uint)fixed);
    const uint high = (uint)(fixed >> 32) + (before + (uint)fixed < before);
    if (high) atomic_add(low + plane, high);
}

INLINE float read_wide(global const uint *low, int plane) {
    return (float)upsample((int)low[plane], low[0]) / ONE;
}

// Adds two gifts to the sums at `left` and beside it, and empties them.
INLINE void deliver(Gift *gifts, int2 left, const bool is_forward, global uint *sums, Shape shape) {
    UNROLL for (int i = 0; i < 2; i++) {
        const Gift gift = gifts[i], empty = {0, 0, 0};
        gifts[i] = empty;
        if (gift.weight == 0 || !is_inside(shape, left + (int2)(i, 0))) continue;
        global uint *at = sums + index_of(shape, left) + i;
        if (is_forward) {
            add_wide(at + SUM_X * shape.plane, shape.plane, gift.x);
            add_wide(at + SUM_Y * shape.plane, shape.plane, gift.y);
            add_wide(at + FROM_FIRST * shape.plane, shape.plane, gift.weight);
        } else {
            // Only whether this exceeds a small threshold matters, so a capped share cannot overflow.
            atomic_add(at + FROM_SECOND * shape.plane, min(gift.weight, (uint)(0x1p-13f * ONE)));
        }
    }
}

INLINE void spread(Input flow, float time, const bool is_forward, float unknown, global uint *sums, Shape shape) {
    Gift gifts[2] = {{0, 0, 0}, {0, 0, 0}};
    int2 below = 0;
    UNROLL for (int row = 0; row < RUN; row++) {
        const int2 pixel = own_pixel() * (int2)(1, RUN) + (int2)(0, row);
        const float2 vector = vector_at(flow, shape, clamped_index(shape, pixel));
        if (!is_inside(shape, pixel) || !all(fabs(vector) <= unknown)) continue;
        const float2 offset = time * vector, after = offset - floor(offset), before = 1.0f - after;
        const int2 cell = pixel + whole_part(offset);
        if (any(cell != below)) deliver(gifts, below, is_forward, sums, shape);
        give(&gifts[0], vector, before.x * before.y);
        give(&gifts[1], vector, after.x * before.y);
        deliver(gifts, cell, is_forward, sums, shape);
        give(&gifts[0], vector, before.x * after.y);
        give(&gifts[1], vector, after.x * after.y);
        below = cell + (int2)(0, 1);
    }
    deliver(gifts, below, is_forward, sums, shape);
}

kernel void carry(Input forward, Input backward, Shape shape, float theta, float unknown, global uint *sums) {
    spread(forward, theta, true, unknown, sums, shape);
    spread(backward, 1.0f - theta, false, unknown, sums, shape);
}

// Writes the carried flow, and then the second frame's share of each pixel.
kernel void carry_finish(global const uint *sums, Shape shape, float theta, float least_cover, Output carried) {
    if (!is_inside(shape, own_pixel())) return;
    const int index = index_of(shape, own_pixel());
    global const uint *at = sums + index;
    const float from_first = read_wide(at + FROM_FIRST * shape.plane, shape.plane);
    const float from_second = at[FROM_SECOND * shape.plane] / ONE;
    const float2 sum = (float2)(read_wide(at + SUM_X * shape.plane, shape.plane), read_wide(at + SUM_Y * shape.plane, shape.plane));
    set_vector(carried, shape, index, from_first > 0.0f ? sum / from_first : 0.0f);
    carried[2 * shape.plane + index] = from_first > least_cover ? (from_second > least_cover ? theta : 0.0f) : 1.0f;
}
