// Moves each peak to where the gradients around it are most nearly orthogonal to the lines that
// join it to them. One work-item a peak, which slides three interpolated rows down its window.

#define SIDE (2 * REACH + 1)

typedef struct {
    uint x, y;
    float value;
} Peak;

// The step to the best position for the window at `offset` from `pixel`, or zero if there is none.
INLINE float2 fit_step(Input grey, Shape shape, int2 pixel, float2 offset, float least_determinant) {
    const int2 corner = pixel + whole_part(offset) - (REACH + 1);
    const float2 fraction = offset - floor(offset);
    float previous[SIDE + 2] = {0.0f}, above[SIDE + 2] = {0.0f}, middle[SIDE + 2] = {0.0f};
    float xx = 0.0f, xy = 0.0f, yy = 0.0f;
    float2 target = 0.0f;
    for (int row = 0; row < SIDE + 3; row++) {
        float below[SIDE + 2], left = grey[clamped_index(shape, corner + (int2)(0, row))];
        UNROLL for (int i = 0; i < SIDE + 2; i++) {
            const float right = grey[clamped_index(shape, corner + (int2)(i + 1, row))];
            const float across = mix(left, right, fraction.x);
            below[i] = mix(previous[i], across, fraction.y);
            previous[i] = across;
            left = right;
        }
        const float y = row - 3 - REACH, row_weight = row < 3 ? 0.0f : exp(-y * y / (REACH * REACH));
        UNROLL for (int i = 0; i < SIDE; i++) {
            const float x = i - REACH, weight = row_weight * exp(-x * x / (REACH * REACH));
            const float2 gradient = (float2)(middle[i + 2] - middle[i], below[i + 1] - above[i + 1]);
            const float2 weighted = weight * gradient;
            xx += weighted.x * gradient.x;
            xy += weighted.x * gradient.y;
            yy += weighted.y * gradient.y;
            target += weighted * (gradient.x * x + gradient.y * y);
        }
        UNROLL for (int i = 0; i < SIDE + 2; i++) {
            above[i] = middle[i];
            middle[i] = below[i];
        }
    }
    const float determinant = xx * yy - xy * xy;
    if (!(determinant > least_determinant * (xx + yy) * (xx + yy))) return 0.0f;
    return (float2)(yy * target.x - xy * target.y, xx * target.y - xy * target.x) / determinant;
}

kernel void subpixel(Input grey, Shape shape, global const Peak *peaks, int count, float least_determinant,
                     float settled, global float2 *offsets) {
    const int index = get_global_id(0);
    if (index >= count) return;
    const int2 pixel = (int2)(peaks[index].x, peaks[index].y);
    float2 offset = 0.0f;
    for (int i = 0; i < ITERATIONS; i++) {
        const float2 step = fit_step(grey, shape, pixel, offset, least_determinant);
        offset += step;
        if (!all(fabs(offset) <= (float)REACH)) {
            offset = 0.0f;
            break;
        }
        if (dot(step, step) < settled * settled) break;
    }
    offsets[index] = offset;
}
