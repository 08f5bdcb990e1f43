// The bilateral filter, for GUIDES planes of guide and CHANNELS of source (the same ones if SELF).
//
// A work-item makes a run of pixels down one column, so each neighbour that it loads serves the whole
// run. Values are scaled such that a weight is exp2 of minus their squared distance.

#define LONG_RUN 8
#define SHORT_RUN 4

typedef struct {
    global const float *source, *guide;
    Shape shape;
    int radius;
    float range_scale, spatial_scale;
    int2 pixel;
} Patch;

typedef struct {
    float centre[LONG_RUN][GUIDES], sum[LONG_RUN][CHANNELS], weight[LONG_RUN];
} Run;

// Adds the neighbours in row `row` of the run's patches to its pixels `first` to `last`.
INLINE void add_row(Patch patch, Run *run, int row, const int first, const int last, const bool spatial) {
    const int start = clamp(patch.pixel.y + row - patch.radius, 0, patch.shape.height - 1) * patch.shape.stride;
    float down[LONG_RUN];
    UNROLL for (int i = 0; i < LONG_RUN; i++) down[i] = (row - patch.radius - i) * patch.spatial_scale;
    _Pragma("unroll 3") for (int dx = -patch.radius; dx <= patch.radius; dx++) {
        const int index = start + clamp(patch.pixel.x + dx, 0, patch.shape.width - 1);
        float edge[GUIDES], value[CHANNELS];
        UNROLL for (int c = 0; c < GUIDES; c++) edge[c] = patch.guide[c * patch.shape.plane + index];
        UNROLL for (int c = 0; c < CHANNELS; c++) value[c] = SELF ? edge[c] : patch.source[c * patch.shape.plane + index];
        const float across = dx * patch.spatial_scale;
        UNROLL for (int i = 0; i < LONG_RUN; i++) {
            if (i < first || i > last) continue;
            float distance = spatial ? mad(down[i], down[i], across * across) : -0.0f;
            UNROLL for (int c = 0; c < GUIDES; c++) {
                const float difference = mad(edge[c], patch.range_scale, -run->centre[i][c]);
                distance = mad(difference, difference, distance);
            }
            const float weight = native_exp2(-distance);
            run->weight[i] += weight;
            UNROLL for (int c = 0; c < CHANNELS; c++) run->sum[i][c] = mad(weight, value[c], run->sum[i][c]);
        }
    }
}

// The patch must be at least `length` - 1 wide.
INLINE void filter_run(Patch patch, Output output, const int length, const bool spatial) {
    if (!is_inside(patch.shape, patch.pixel)) return;
    Run run;
    UNROLL for (int i = 0; i < LONG_RUN; i++) {
        const int index = clamped_index(patch.shape, patch.pixel + (int2)(0, i));
        UNROLL for (int c = 0; c < GUIDES; c++) run.centre[i][c] = patch.guide[c * patch.shape.plane + index] * patch.range_scale;
        UNROLL for (int c = 0; c < CHANNELS; c++) run.sum[i][c] = 0.0f;
        run.weight[i] = 0.0f;
    }
    const int side = 2 * patch.radius + 1;
    UNROLL for (int i = 0; i < LONG_RUN - 1; i++)
        if (i < length - 1) add_row(patch, &run, i, 0, i, spatial);
    for (int row = length - 1; row < side; row++) add_row(patch, &run, row, 0, length - 1, spatial);
    UNROLL for (int i = 0; i < LONG_RUN - 1; i++)
        if (i < length - 1) add_row(patch, &run, side + i, i + 1, length - 1, spatial);

    UNROLL for (int i = 0; i < LONG_RUN; i++) {
        if (i >= length || patch.pixel.y + i >= patch.shape.height) continue;
        const int index = index_of(patch.shape, patch.pixel + (int2)(0, i));
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            // Far above 1, rounding can leave even the centre without weight. It then stays as it is.
            const int at = c * patch.shape.plane + index;
            output[at] = run.weight[i] > 0.0f ? run.sum[i][c] / run.weight[i] : patch.source[at];
        }
    }
}

#define BILATERAL(name, length, spatial)                                                                         \
    kernel void name(Input source, Input guide, Shape shape, int radius, float range_scale, float spatial_scale, \
                     Output output) {                                                                            \
        const Patch patch = {source, guide, shape, radius, range_scale, spatial_scale,                           \
                             own_pixel() * (int2)(1, length)};                                                   \
        filter_run(patch, output, length, spatial);                                                              \
    }

BILATERAL(bilateral, LONG_RUN, false)
BILATERAL(bilateral_spatial, LONG_RUN, true)
BILATERAL(bilateral_small, SHORT_RUN, true)
