// Carries both flows to the time theta, spreading each vector bilinearly over four pixels.
//
// Sums are fixed-point, so the order in which work-items add cannot change them. The three that need
// 64 bits keep their halves in two planes, as 64-bit atomics are optional. One work-item a pixel.

#define ONE 0x1p24f
enum { SUM_X = 0, SUM_Y = 2, FROM_FIRST = 4, FROM_SECOND = 6 };

INLINE void add_wide(global uint *low, int plane, float value) {
    const long fixed = convert_long_rte(value * ONE);
    if (fixed == 0) return;
    const uint before = atomic_add(low, (uint)fixed);
    const uint high = (uint)(fixed >> 32) + (before + (uint)fixed < before);
    if (high) atomic_add(low + plane, high);
}

INLINE float read_wide(global const uint *low, int plane) {
    return (float)upsample((int)low[plane], low[0]) / ONE;
}

INLINE void spread(float2 vector, float time, const bool is_forward, float unknown, global uint *sums, Shape shape) {
    if (!all(fabs(vector) <= unknown)) return;
    const float2 offset = time * vector, fraction = offset - floor(offset);
    const int2 cell = own_pixel() + whole_part(offset);
    UNROLL for (int i = 0; i < 4; i++) {
        const int2 target = cell + (int2)(i % 2, i / 2);
        const float share = (i % 2 ? fraction.x : 1.0f - fraction.x) * (i / 2 ? fraction.y : 1.0f - fraction.y);
        const float weight = rint(share * ONE) / ONE;
        if (!is_inside(shape, target) || weight == 0.0f) continue;
        global uint *at = sums + index_of(shape, target);
        if (is_forward) {
            add_wide(at + SUM_X * shape.plane, shape.plane, weight * vector.x);
            add_wide(at + SUM_Y * shape.plane, shape.plane, weight * vector.y);
            add_wide(at + FROM_FIRST * shape.plane, shape.plane, weight);
        } else {
            // Only whether this exceeds a small threshold matters, so a capped share cannot overflow.
            atomic_add(at + FROM_SECOND * shape.plane, (uint)(fmin(weight, 0x1p-13f) * ONE));
        }
    }
}

kernel void carry(Input forward, Input backward, Shape shape, float theta, float unknown, global uint *sums) {
    if (!is_inside(shape, own_pixel())) return;
    const int index = index_of(shape, own_pixel());
    spread(vector_at(forward, shape, index), theta, true, unknown, sums, shape);
    spread(vector_at(backward, shape, index), 1.0f - theta, false, unknown, sums, shape);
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
