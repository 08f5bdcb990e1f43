// Lists the local maxima of a plane's magnitude within `part` (x, y, width, height), in no order.
// One work-item for RUN pixels of a column.

typedef struct {
    uint x, y;
    float value;
} Peak;

kernel void peaks(Input plane, Shape shape, int4 part, float threshold, global uint *count, global Peak *found) {
    const int2 first = own_pixel() * (int2)(1, RUN);
    if (any(first >= part.zw)) return;
    float values[RUN];
    UNROLL for (int row = 0; row < RUN; row++) values[row] = plane[clamped_index(shape, part.xy + first + (int2)(0, row))];
    UNROLL for (int row = 0; row < RUN; row++) {
        const int2 pixel = part.xy + first + (int2)(0, row);
        const float strength = fabs(values[row]);
        if (!(strength > threshold) || first.y + row >= part.w) continue;
        bool is_peak = true;
        UNROLL for (int i = 0; i < 9; i++) {
            const int2 other = pixel + (int2)(i % 3 - 1, i / 3 - 1);
            if (i == 4 || !is_inside(shape, other)) continue;
            // Of equal neighbours, the first in reading order wins.
            const float rival = fabs(plane[index_of(shape, other)]);
            is_peak &= i < 4 ? strength > rival : strength >= rival;
        }
        if (is_peak) found[atomic_inc(count)] = (Peak){pixel.x, pixel.y, values[row]};
    }
}
