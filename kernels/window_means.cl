// Means of VALUES quantities over a square window that is clipped to the picture, at a cost that
// barely depends on the radius. The file that builds on this one defines the hooks below.
//
// A work-group walks down a strip, ROWS rows at a time. Each work-item keeps the running sums of COLUMNS
// columns in registers. The sums across go through local memory, a SEGMENT of a line for each
// work-item, and only ever add, so a bright spot cannot spoil the pixels beside it.
//
// A window wider than half a line has a gap cut from its middle. The gap's sums are prepared for
// each row beforehand, and ride along with the column after the gap, which is in every window.

// A value must round the same way when it leaves a running sum as when it entered.
#pragma OPENCL FP_CONTRACT OFF

#define LINES (VALUES * ROWS)
#define SPAN (COLUMNS * GROUP)
#define SEGMENTS ((SPAN + SEGMENT - 1) / SEGMENT)
// SEGMENT is odd, so with this pitch neighbouring work-items use different banks.
#define PITCH (SEGMENTS * SEGMENT + 32)
#define HALF_SPAN (SPAN / 2)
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
// Such windows always get one column for each work-item.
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
        if (COLUMNS == 1 && window < SEGMENT) add_narrow_windows(own, window, sums);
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

// What a work-item holds for one of its columns. `place` is in the lines, and `x` in the picture.
typedef struct {
    int place, x;
    global const float *gap;
    float sums[VALUES], errors[VALUES], entering[ROWS][INPUTS], leaving[ROWS][INPUTS], own[ROWS][OWN_INPUTS];
} Column;

INLINE void load_rows(Job job, Column *column, int row, int y, int radius) {
    load_pixel(job, column->x, y + radius, column->entering[row]);
    load_pixel(job, column->x, y - radius - 1, column->leaving[row]);
}

// Moves the column's window down to `y`, and puts its sums in that row's lines.
INLINE void advance(Job job, Column *column, int row, int y, int radius, const bool exact, local float *lines) {
    float added[VALUES], removed[VALUES];
    column_values(job, column->entering[row], column->gap, y + radius, added);
    column_values(job, column->leaving[row], column->gap, y - radius - 1, removed);
    UNROLL for (int i = 0; i < VALUES; i++) {
        if (exact) {
            add_exactly(added[i], &column->sums[i], &column->errors[i]);
            add_exactly(-removed[i], &column->sums[i], &column->errors[i]);
        } else {
            column->sums[i] += added[i] - removed[i];
        }
        lines[(row * VALUES + i) * PITCH + column->place] = exact ? column->sums[i] + column->errors[i] : column->sums[i];
    }
}

// `tile` is the width of a strip and the height of a band. `exact` sums leave no residue behind.
INLINE void walk_strip(Job job, int radius, int2 tile, global const float *gaps, const bool exact,
                       local float *lines, local float *totals) {
    const int lane = get_local_id(0), left = get_group_id(0) * tile.x;
    const int top = get_group_id(1) * tile.y, bottom = min(top + tile.y, job.shape.height);
    const int gap_width = max(2 * radius - HALF_SPAN, 0);
    // Segments reach past the end of a line, for sums that no pixel uses.
    for (int i = lane; i < LINES * (PITCH - SPAN); i += GROUP) lines[i % LINES * PITCH + SPAN + i / LINES] = 0.0f;

    Column columns[COLUMNS];
    UNROLL for (int c = 0; c < COLUMNS; c++) {
        const int place = columns[c].place = c * GROUP + lane;
        columns[c].x = left + place - radius + (place >= HALF_SPAN ? gap_width : 0);
        columns[c].gap = gap_width > 0 && place == HALF_SPAN ? gaps + get_group_id(0) * job.shape.height * VALUES : 0;
        UNROLL for (int i = 0; i < VALUES; i++) columns[c].sums[i] = columns[c].errors[i] = 0.0f;
    }
    const int primed = min(top + radius, job.shape.height);
    _Pragma("unroll 4") for (int y = max(top - radius - 1, 0); y < primed; y++) {
        UNROLL for (int c = 0; c < COLUMNS; c++) {
            float inputs[INPUTS], values[VALUES];
            load_pixel(job, columns[c].x, y, inputs);
            column_values(job, inputs, columns[c].gap, y, values);
            UNROLL for (int i = 0; i < VALUES; i++) {
                if (exact) add_exactly(values[i], &columns[c].sums[i], &columns[c].errors[i]);
                else columns[c].sums[i] += values[i];
            }
        }
    }
    UNROLL for (int row = 0; row < ROWS; row++) {
        UNROLL for (int c = 0; c < COLUMNS; c++) load_rows(job, &columns[c], row, top + row, radius);
    }

    for (int y = top; y < bottom; y += ROWS) {
        UNROLL for (int row = 0; row < ROWS; row++) {
            UNROLL for (int c = 0; c < COLUMNS; c++) {
                advance(job, &columns[c], row, y + row, radius, exact, lines);
                const int2 pixel = (int2)(left + min(columns[c].place, tile.x - 1), y + row);
                load_own(job, clamped_index(job.shape, pixel), columns[c].own[row]);
                // The next rows load while these are summed across.
                load_rows(job, &columns[c], row, y + ROWS + row, radius);
            }
        }
        sum_across(lines, totals, 2 * radius + 1 - gap_width, tile.x);
        UNROLL for (int row = 0; row < ROWS; row++) {
            UNROLL for (int c = 0; c < COLUMNS; c++) {
                const int place = columns[c].place, x = left + place;
                if (place >= tile.x || x >= job.shape.width || y + row >= bottom) continue;
                const int count =
                    clipped_length(x, radius, job.shape.width) * clipped_length(y + row, radius, job.shape.height);
                const float share = 1.0f / count;
                float means[VALUES];
                UNROLL for (int i = 0; i < VALUES; i++) means[i] = lines[(row * VALUES + i) * PITCH + place] * share;
                finish_pixel(job, index_of(job.shape, (int2)(x, y + row)), columns[c].own[row], means);
            }
        }
    }
}

// Every gap starts at a multiple of HALF_SPAN less the radius, and ends at one such multiple plus a
// fixed remainder. Cutting each row at both kinds of place gives pieces that the gaps share.
INLINE void sum_pieces(Job job, int radius, global float *pieces, local float *lines) {
    const int lane = get_local_id(0) % PIECE_LANES, y = get_global_id(0) / PIECE_LANES, piece = get_group_id(1);
    const int start = (piece / 2 + 1) * HALF_SPAN - radius, cut = start + 2 * radius % HALF_SPAN;
    const int from = piece % 2 ? cut : start, to = piece % 2 ? start + HALF_SPAN : cut;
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
