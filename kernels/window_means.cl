// Means of VALUES quantities over a square window that is clipped to the picture, at a cost that
// barely depends on the radius. The file that builds on this one defines the hooks below.
//
// A work-group walks down a strip, ROWS rows at a time. Each work-item keeps the running sums of one
// column in registers. The sums across go through local memory, a SEGMENT of a line for each
// work-item, and only ever add, so a bright spot cannot spoil the pixels beside it.
//
// A window wider than half the group has a gap cut from its middle. The gap's sums are prepared for
// each row beforehand, and ride along with the column after the gap, which is in every window.

// A value must round the same way when it leaves a running sum as when it entered.
#pragma OPENCL FP_CONTRACT OFF

#define LINES (VALUES * ROWS)
#define SEGMENTS ((GROUP + SEGMENT - 1) / SEGMENT)
// SEGMENT is odd, so with this pitch neighbouring work-items use different banks.
#define PITCH (SEGMENTS * SEGMENT + 32)
#define HALF_GROUP (GROUP / 2)
#define OWN_INPUTS 3
// Work-items that share one row of a piece of a gap.
#define PIECE_LANES 8

typedef struct {
    global const float *first, *second, *third;
    global float *output;
    Shape shape;
    float4 settings;
} Job;

// Loads the INPUTS samples of a pixel, or for a negative index those whose values are all zero.
INLINE void load_inputs(Job job, int index, float *inputs);
INLINE void expand(const float *inputs, float *values);
// Loads up to OWN_INPUTS samples that finishing a pixel needs, early enough to hide the wait.
INLINE void load_own(Job job, int index, float *own);
INLINE void finish_pixel(Job job, int index, const float *own, const float *means);

INLINE void load_pixel(Job job, int x, int y, float *inputs) {
    load_inputs(job, is_inside(job.shape, (int2)(x, y)) ? index_of(job.shape, (int2)(x, y)) : -1, inputs);
}

// `gap` is null except in the column that carries it.
INLINE void column_values(Job job, const float *inputs, global const float *gap, int y, float *values) {
    expand(inputs, values);
    if (gap && (uint)y < (uint)job.shape.height) {
        UNROLL for (int i = 0; i < VALUES; i++) values[i] += gap[y * VALUES + i];
    }
}

// Adds to a sum that keeps its rounding error (Knuth's two-sum).
INLINE void add_exactly(float value, float *sum, float *error) {
    const float total = *sum + value, taken = total - *sum;
    *error += (*sum - (total - taken)) + (value - taken);
    *sum = total;
}

// Turns a segment's entries in `sums` into the sums of windows that are shorter than a segment.
INLINE void add_narrow_windows(local const float *own, int window, float *sums) {
    float entries[2 * SEGMENT];
    UNROLL for (int i = 0; i < SEGMENT; i++) entries[i] = sums[i];
    UNROLL for (int shift = 1; shift < SEGMENT - 2; shift += 2) {
        if (shift >= window) break;
        entries[SEGMENT + shift - 1] = own[SEGMENT + shift - 1];
        entries[SEGMENT + shift] = own[SEGMENT + shift];
        UNROLL for (int i = 0; i < SEGMENT; i++) sums[i] += entries[i + shift] + entries[i + shift + 1];
    }
}

// Replaces the first `outputs` entries of each line by the sum of the `window` entries from there on.
INLINE void sum_across(local float *lines, local float *totals, int window, int outputs) {
    const int task = get_local_id(0), start = task % SEGMENTS * SEGMENT;
    const bool has_segment = task < LINES * SEGMENTS, has_outputs = has_segment && start < outputs;
    local float *own = lines + task / SEGMENTS * PITCH + start;
    const int whole_segments = window / SEGMENT;
    float sums[SEGMENT];
    barrier(CLK_LOCAL_MEM_FENCE);
    // The two cases stand apart, not as if and else, on which PoCL 5's compiler crashes.
    if (has_segment) {
        UNROLL for (int i = 0; i < SEGMENT; i++) sums[i] = own[i];
        if (window < SEGMENT) add_narrow_windows(own, window, sums);
    }
    if (has_segment && whole_segments > 0) {
        // A window is the end of its first segment, some whole segments, and a tail.
        UNROLL for (int i = SEGMENT - 2; i >= 0; i--) sums[i] += sums[i + 1];
        totals[task] = sums[0];
        if (has_outputs) {
            float tail = 0.0f;
            for (int i = whole_segments * SEGMENT; i < window; i++) tail += own[i];
            UNROLL for (int i = 0; i < SEGMENT; i++) {
                sums[i] += tail;
                if (i < SEGMENT - 1) tail += own[window + i];
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (has_outputs) {
        float middle = 0.0f;
        for (int i = 1; i < whole_segments; i++) middle += totals[task + i];
        UNROLL for (int i = 0; i < SEGMENT; i++) own[i] = sums[i] + middle;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE int clipped_length(int centre, int radius, int length) {
    return min(centre + radius, length - 1) - max(centre - radius, 0) + 1;
}

// `tile` is the width of a strip and the height of a band. `exact` sums leave no residue behind.
INLINE void walk_strip(Job job, int radius, int2 tile, global const float *gaps, const bool exact,
                       local float *lines, local float *totals) {
    const int lane = get_local_id(0), left = get_group_id(0) * tile.x, x = left + lane;
    const int top = get_group_id(1) * tile.y, bottom = min(top + tile.y, job.shape.height);
    const int gap_width = max(2 * radius - HALF_GROUP, 0);
    const int column = x - radius + (lane >= HALF_GROUP ? gap_width : 0);
    global const float *gap =
        gap_width > 0 && lane == HALF_GROUP ? gaps + get_group_id(0) * job.shape.height * VALUES : 0;

    // Segments reach past the end of a line, for sums that no pixel uses.
    for (int i = lane; i < LINES * (PITCH - GROUP); i += GROUP) lines[i % LINES * PITCH + GROUP + i / LINES] = 0.0f;
    float sums[VALUES], errors[VALUES], entering[ROWS][INPUTS], leaving[ROWS][INPUTS];
    UNROLL for (int i = 0; i < VALUES; i++) sums[i] = errors[i] = 0.0f;
    const int primed = min(top + radius, job.shape.height);
    _Pragma("unroll 4") for (int y = max(top - radius - 1, 0); y < primed; y++) {
        float inputs[INPUTS], values[VALUES];
        load_pixel(job, column, y, inputs);
        column_values(job, inputs, gap, y, values);
        UNROLL for (int i = 0; i < VALUES; i++) {
            if (exact) add_exactly(values[i], &sums[i], &errors[i]);
            else sums[i] += values[i];
        }
    }
    UNROLL for (int row = 0; row < ROWS; row++) {
        load_pixel(job, column, top + row + radius, entering[row]);
        load_pixel(job, column, top + row - radius - 1, leaving[row]);
    }

    for (int y = top; y < bottom; y += ROWS) {
        float own[ROWS][OWN_INPUTS];
        UNROLL for (int row = 0; row < ROWS; row++) {
            float added[VALUES], removed[VALUES];
            column_values(job, entering[row], gap, y + row + radius, added);
            column_values(job, leaving[row], gap, y + row - radius - 1, removed);
            UNROLL for (int i = 0; i < VALUES; i++) {
                if (exact) {
                    add_exactly(added[i], &sums[i], &errors[i]);
                    add_exactly(-removed[i], &sums[i], &errors[i]);
                } else {
                    sums[i] += added[i] - removed[i];
                }
                lines[(row * VALUES + i) * PITCH + lane] = exact ? sums[i] + errors[i] : sums[i];
            }
            load_own(job, clamped_index(job.shape, (int2)(min(x, left + tile.x - 1), y + row)), own[row]);
            // The next rows load while these are summed across.
            load_pixel(job, column, y + ROWS + row + radius, entering[row]);
            load_pixel(job, column, y + ROWS + row - radius - 1, leaving[row]);
        }
        sum_across(lines, totals, 2 * radius + 1 - gap_width, tile.x);
        UNROLL for (int row = 0; row < ROWS; row++) {
            if (lane < tile.x && x < job.shape.width && y + row < bottom) {
                const int count =
                    clipped_length(x, radius, job.shape.width) * clipped_length(y + row, radius, job.shape.height);
                const float share = 1.0f / count;
                float means[VALUES];
                UNROLL for (int i = 0; i < VALUES; i++) means[i] = lines[(row * VALUES + i) * PITCH + lane] * share;
                finish_pixel(job, index_of(job.shape, (int2)(x, y + row)), own[row], means);
            }
        }
    }
}

// Every gap starts at a multiple of HALF_GROUP less the radius, and ends at one such multiple plus a
// fixed remainder. Cutting each row at both kinds of place gives pieces that the gaps share.
INLINE void sum_pieces(Job job, int radius, global float *pieces, local float *lines) {
    const int lane = get_local_id(0) % PIECE_LANES, y = get_global_id(0) / PIECE_LANES, piece = get_group_id(1);
    const int start = (piece / 2 + 1) * HALF_GROUP - radius, cut = start + 2 * radius % HALF_GROUP;
    const int from = piece % 2 ? cut : start, to = piece % 2 ? start + HALF_GROUP : cut;
    float sums[VALUES];
    UNROLL for (int i = 0; i < VALUES; i++) sums[i] = 0.0f;
    _Pragma("unroll 2") for (int x = from + lane; x < to; x += PIECE_LANES) {
        float inputs[INPUTS], values[VALUES];
        load_pixel(job, x, y, inputs);
        expand(inputs, values);
        UNROLL for (int i = 0; i < VALUES; i++) sums[i] += values[i];
    }
    UNROLL for (int i = 0; i < VALUES; i++) lines[i * (GROUP + 1) + get_local_id(0)] = sums[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = lane; i < VALUES && y < job.shape.height; i += PIECE_LANES) {
        float sum = 0.0f;
        UNROLL for (int other = 0; other < PIECE_LANES; other++)
            sum += lines[i * (GROUP + 1) + get_local_id(0) - lane + other];
        pieces[(piece * job.shape.height + y) * VALUES + i] = sum;
    }
}

// Adds up the `count` pieces of each strip's gap. `size` is the values in a piece, and the strips.
kernel void window_gaps(Input pieces, int2 size, int count, Output gaps) {
    const int2 at = own_pixel();
    if (any(at >= size)) return;
    float sum = 0.0f;
    for (int i = 0; i < count; i++) sum += pieces[(2 * at.y + i) * size.x + at.x];
    gaps[at.y * size.x + at.x] = sum;
}

#define WINDOW_KERNEL(name, call)                                                                                \
    kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void name(                                         \
        Input first, Input second, Input third, Output output, Shape shape, float4 settings, int radius,        \
        int2 tile, global float *restrict gaps) {                                                                \
        local float lines[LINES * PITCH], totals[GROUP];                                                         \
        const Job job = {first, second, third, output, shape, settings};                                         \
        call;                                                                                                    \
    }

// No name may start another: Oclgrind would add up their local memory.
#define WINDOW_KERNELS(name)                                                                                     \
    WINDOW_KERNEL(name##_plain, walk_strip(job, radius, tile, gaps, false, lines, totals))                       \
    WINDOW_KERNEL(name##_exact, walk_strip(job, radius, tile, gaps, true, lines, totals))                        \
    WINDOW_KERNEL(name##_pieces, sum_pieces(job, radius, gaps, lines))
