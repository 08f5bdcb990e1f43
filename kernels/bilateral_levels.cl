// The bilateral filter for a flat patch and one plane of guide, at a cost that follows the patch's side, not its area.
//
// A Gaussian of a - b is the integral over t of a narrower one of a - t times the same of b - t. So for each
// of some evenly spaced levels t, the pixels are weighed by their nearness to t, summed over the patch, and
// weighed by the centre's nearness. A tile needs only the levels near its own values. Every term is positive,
// so each weight is right to within 1e-3 of itself, however small it is.
//
// A work-group makes RUN rows. A work-item sums RUN windows down a column, and then RUN across a row.

// With this pitch, neighbouring work-items use different banks.
#define PITCH (GROUP + 1)

// The guide or a weight, and then the CHANNELS of the source.
#if CHANNELS == 1
typedef float2 Values;
#else
typedef float4 Values;
#endif

typedef struct {
    global const float *source, *guide;
    Shape shape;
    float scale;
    int2 top;
} Column;

INLINE Values pixel_of(Column column, int row) {
    const int index = clamped_index(column.shape, column.top + (int2)(0, row));
    Values pixel = column.guide[index] * column.scale;
    pixel.y = column.source[index];
#if CHANNELS == 3
    pixel.z = column.source[column.shape.plane + index];
    pixel.w = column.source[2 * column.shape.plane + index];
#endif
    return pixel;
}

INLINE float nearness(float value, float level) {
    return half_exp2(-(value - level) * (value - level));
}

INLINE Values weighed(Values pixel, float level) {
    const float weight = nearness(pixel.x, level);
    pixel.x = 1.0f;
    return weight * pixel;
}

// Window i is `heads` from i on, the `middle` that all share, and `tails` before i. The sums replace `heads`.
INLINE void sum_windows(Values *heads, Values middle, const Values *tails) {
    heads[RUN - 1] += middle;
    UNROLL for (int i = RUN - 2; i >= 0; i--) heads[i] += heads[i + 1];
    Values tail = tails[0];
    UNROLL for (int i = 1; i < RUN; i++) {
        heads[i] += tail;
        if (i < RUN - 1) tail += tails[i];
    }
}

// The patch is at least RUN wide. `levels` is the guide's scale, and then in the scaled guide the levels' spacing and
// how far beyond the tile's values they reach. `first_row` is where this launch's slice of the picture starts.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void bilateral_levels(
    Input source, Input guide, Shape shape, int radius, float4 levels, int tile_width, int first_row, Output output) {
    local Values lines[RUN * PITCH];
    local int first_level, last_level;
    const int lane = get_local_id(0), window = 2 * radius + 1;
    const int2 corner = (int2)(get_group_id(0) * tile_width, first_row + get_group_id(1) * RUN);
    const Column column = {source, guide, shape, levels.x, corner + (int2)(lane, 0) - radius};
    const bool has_run = lane < tile_width;
    local Values *run = lines + lane % RUN * PITCH + lane / RUN * RUN;

    if (lane == 0) first_level = INT_MAX, last_level = INT_MIN;
    Values above[RUN], below[RUN - 1];
    UNROLL for (int i = 0; i < RUN; i++) above[i] = pixel_of(column, i);
    UNROLL for (int i = 0; i < RUN - 1; i++) below[i] = pixel_of(column, window + i);
    UNROLL for (int i = 0; i < RUN; i++) lines[i * PITCH + lane] = pixel_of(column, radius + i).x;
    float least = above[RUN - 1].x, greatest = least;
    UNROLL for (int i = 0; i < RUN - 1; i++) {
        least = fmin(least, fmin(above[i].x, below[i].x));
        greatest = fmax(greatest, fmax(above[i].x, below[i].x));
    }
    for (int row = RUN; row < window; row++) {
        least = fmin(least, pixel_of(column, row).x);
        greatest = fmax(greatest, pixel_of(column, row).x);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(&first_level, (int)ceil((least - levels.z) / levels.y));
    atomic_max(&last_level, (int)floor((greatest + levels.z) / levels.y));
    float centres[RUN];
    Values totals[RUN];
    UNROLL for (int i = 0; i < RUN; i++) centres[i] = has_run ? run[radius + i].x : 0.0f, totals[i] = 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int step = first_level, last_step = last_level; step <= last_step; step++) {
        const float level = step * levels.y;
        Values heads[RUN], tails[RUN - 1], middle = 0.0f;
        for (int row = RUN; row < window; row++) middle += weighed(pixel_of(column, row), level);
        UNROLL for (int i = 0; i < RUN; i++) heads[i] = weighed(above[i], level);
        UNROLL for (int i = 0; i < RUN - 1; i++) tails[i] = weighed(below[i], level);
        sum_windows(heads, middle, tails);
        UNROLL for (int i = 0; i < RUN; i++) lines[i * PITCH + lane] = heads[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (has_run) {
            middle = 0.0f;
            for (int i = RUN; i < window; i++) middle += run[i];
            UNROLL for (int i = 0; i < RUN; i++) heads[i] = run[i];
            UNROLL for (int i = 0; i < RUN - 1; i++) tails[i] = run[window + i];
            sum_windows(heads, middle, tails);
            UNROLL for (int i = 0; i < RUN; i++) totals[i] += nearness(centres[i], level) * heads[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    // Back to columns, in which neighbouring work-items write neighbouring pixels.
    if (has_run) {
        UNROLL for (int i = 0; i < RUN; i++) run[i] = totals[i] / totals[i].x;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < RUN; i++) {
        const int2 pixel = corner + (int2)(lane, i);
        local const float *means = (local const float *)(lines + i * PITCH + lane) + 1;
        UNROLL for (int c = 0; c < CHANNELS; c++)
            if (has_run && is_inside(shape, pixel)) output[c * shape.plane + index_of(shape, pixel)] = means[c];
    }
}
