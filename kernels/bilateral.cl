// The bilateral filter, for GUIDES planes of guide and CHANNELS of source (the same ones if SELF).
//
// A work-group makes a tile WIDTH wide. It takes the patch in chunks of CHUNK by CHUNK offsets, and for
// each stages the pixels that it needs in local memory. A work-item makes RUN pixels down one column,
// so each neighbour that it reads serves the whole run. The guide is scaled such that a weight is
// exp2 of minus the squared distance.

// The centre must be rounded just like its staged copy, or far above 1 it would not match itself.
#pragma OPENCL FP_CONTRACT OFF

#define HEIGHT (GROUP / WIDTH * RUN)
#define STAGED_WIDTH (WIDTH + CHUNK - 1)
#define STAGED_AREA (STAGED_WIDTH * (HEIGHT + CHUNK - 1))
#define SOURCE (SELF ? 0 : GUIDES)

// The guide, then any other source, and then if there is room the guide's square. It is read in as few loads as may be.
typedef struct __attribute__((aligned(4 * (PLANES & -PLANES)))) {
    float planes[PLANES];
} Staged;

// The squared distance is |a|² - 2 a·b + |b|², and the centre's |a|² cancels when the weights are normalised.
// `by_product` leaves it out, which halves the arithmetic for a weight. It is for flat patches, and for
// guides that are bounded closely enough around a half for the weights to stay finite.
INLINE void filter_tile(global const float *source, global const float *guide, Shape shape, int radius, float range_scale,
                        float spatial_scale, int first_row, global float *output, local Staged *staged,
                        const bool by_product) {
    const float middle = by_product ? 0.5f : 0.0f;
    const int lane = get_local_id(0);
    const int2 corner = (int2)(get_group_id(0) * WIDTH, first_row + get_group_id(1) * HEIGHT);
    const int2 place = (int2)(lane % WIDTH, lane / WIDTH * RUN);

    float centre[RUN][GUIDES], sums[RUN][CHANNELS], weights[RUN];
    UNROLL for (int i = 0; i < RUN; i++) {
        const int index = clamped_index(shape, corner + place + (int2)(0, i));
        UNROLL for (int c = 0; c < GUIDES; c++) centre[i][c] = (guide[c * shape.plane + index] - middle) * range_scale * (by_product ? 2.0f : 1.0f);
        UNROLL for (int c = 0; c < CHANNELS; c++) sums[i][c] = 0.0f;
        weights[i] = 0.0f;
    }

    const int chunks = 2 * radius / CHUNK + 1;
    for (int chunk = 0; chunk < chunks * chunks; chunk++) {
        const int2 offset = (int2)(chunk % chunks, chunk / chunks) * CHUNK - radius;
        const int2 count = min(radius + 1 - offset, (int2)(CHUNK));
        barrier(CLK_LOCAL_MEM_FENCE);
        _Pragma("unroll 4") for (int at = lane; at < STAGED_WIDTH * (HEIGHT + count.y - 1); at += GROUP) {
            const int index = clamped_index(shape, corner + offset + (int2)((uint)at % STAGED_WIDTH, (uint)at / STAGED_WIDTH));
            Staged pixel = {{0.0f}};
            UNROLL for (int c = 0; c < GUIDES; c++) {
                pixel.planes[c] = (guide[c * shape.plane + index] - middle) * range_scale;
                if (by_product) pixel.planes[PLANES - 1] = fma(pixel.planes[c], pixel.planes[c], pixel.planes[PLANES - 1]);
            }
            UNROLL for (int c = 0; c < (SELF ? 0 : CHANNELS); c++) pixel.planes[SOURCE + c] = source[c * shape.plane + index];
            staged[at] = pixel;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int dx = 0; dx < count.x; dx++) {
            const int top = place.y * STAGED_WIDTH + place.x + dx;
            const float across = (offset.x + dx) * spatial_scale;
            Staged column[RUN + CHUNK - 1];
            UNROLL for (int row = 0; row < RUN + CHUNK - 1; row++) {
                const int dy = row - (RUN - 1);
                if (dy >= count.y) break;
                column[row] = staged[top + row * STAGED_WIDTH];
                if (dy < 0) continue;
                const float down = (offset.y + dy) * spatial_scale, spatial = fma(down, down, across * across);
                UNROLL for (int i = 0; i < RUN; i++) {
                    const float *other = column[dy + i].planes;
                    float distance = by_product ? other[PLANES - 1] : spatial;
                    UNROLL for (int c = 0; c < GUIDES; c++) {
                        const float difference = other[c] - centre[i][c];
                        distance = by_product ? fma(-centre[i][c], other[c], distance) : fma(difference, difference, distance);
                    }
                    // Unlike native_exp2, this spends nothing on subnormal results. Its 10 bits are enough.
                    const float weight = half_exp2(-distance);
                    weights[i] += weight;
                    UNROLL for (int c = 0; c < CHANNELS; c++) sums[i][c] = fma(weight, other[SOURCE + c], sums[i][c]);
                }
            }
        }
    }

    UNROLL for (int i = 0; i < RUN; i++) {
        const int2 pixel = corner + place + (int2)(0, i);
        const float share = 1.0f / (SELF ? weights[i] * range_scale : weights[i]);
        UNROLL for (int c = 0; c < CHANNELS; c++)
            if (is_inside(shape, pixel)) output[c * shape.plane + index_of(shape, pixel)] = sums[i][c] * share + middle;
    }
}

// `first_row` is where this launch's slice of the picture starts.
#define BILATERAL(name, by_product)                                                                              \
    kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void name(                                         \
        Input source, Input guide, Shape shape, int radius, float range_scale, float spatial_scale,             \
        int first_row, Output output) {                                                                          \
        local Staged staged[STAGED_AREA];                                                                        \
        filter_tile(source, guide, shape, radius, range_scale, spatial_scale, first_row, output, staged, by_product); \
    }

BILATERAL(bilateral_by_distance, false)
#if SELF && GUIDES == 3
BILATERAL(bilateral_by_product, true)
#endif
