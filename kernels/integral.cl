// The integral image of a grey plane's levels and of their squares, in 64-bit integers.
//
// A work-group crosses a band of BAND rows, GROUP columns at a time. It does so twice: first for the
// band's own last row alone, and, once those rows are summed downwards, for all the others.

#define SEGMENT 16
#define SEGMENTS (GROUP / SEGMENT)
#define PITCH (SEGMENTS * (SEGMENT + 1))
// Over 256 columns, levels add up within 24 bits and squares within 40, so one ulong scans both.
#define LEVEL_BITS 24

INLINE ulong2 unpacked(ulong both) {
    return (ulong2)(both & ((1 << LEVEL_BITS) - 1), both >> LEVEL_BITS);
}

INLINE void cross_band(Input grey, Shape shape, float top_level, global ulong2 *sums, const bool last_row_only,
                       local ulong *lines, local ulong *starts) {
    const int lane = get_local_id(0), top = get_group_id(1) * BAND, rows = min(BAND, shape.height - top);
    const int slot = lane + lane / SEGMENT;
    const size_t pitch = shape.width + 1;
    global ulong2 *above = sums + top * pitch + 1;
    if (!last_row_only && lane <= rows && (lane > 0 || top == 0)) above[lane * pitch - 1] = 0;

    ulong2 carried[BAND];
    float values[BAND];
    UNROLL for (int row = 0; row < BAND; row++) {
        carried[row] = 0;
        values[row] = grey[clamped_index(shape, (int2)(lane, top + row))];
    }
    for (int left = 0; left < shape.width; left += GROUP) {
        const int x = left + lane;
        UNROLL for (int row = 0; row < BAND; row++) {
            const uint level = convert_uint_rte(clamp(values[row], 0.0f, 1.0f) * top_level);
            lines[row * PITCH + slot] = (ulong)(level * level) << LEVEL_BITS | level;
            values[row] = grey[clamped_index(shape, (int2)(x + GROUP, top + row))];
        }
        ulong2 sum = last_row_only || top == 0 || x >= shape.width ? 0 : above[x];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < BAND * SEGMENTS) {
            local ulong *segment = lines + lane * (SEGMENT + 1);
            ulong running = 0;
            UNROLL for (int i = 0; i < SEGMENT; i++) segment[i] = running += segment[i];
            starts[lane / SEGMENTS * (SEGMENTS + 1) + lane % SEGMENTS + 1] = running;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < BAND) {
            local ulong *row = starts + lane * (SEGMENTS + 1);
            ulong running = row[0] = 0;
            UNROLL for (int i = 1; i <= SEGMENTS; i++) row[i] = running += row[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!last_row_only && top == 0 && x < shape.width) above[x] = 0;
        UNROLL for (int row = 0; row < BAND; row++) {
            local const ulong *row_starts = starts + row * (SEGMENTS + 1);
            sum += carried[row] + unpacked(row_starts[lane / SEGMENT] + lines[row * PITCH + slot]);
            carried[row] += unpacked(row_starts[SEGMENTS]);
            if (x < shape.width && row < rows && last_row_only == (row == BAND - 1)) above[(row + 1) * pitch + x] = sum;
        }
    }
}

#define CROSS_BANDS(name, last_row_only)                                                                         \
    kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void name(                                         \
        Input grey, Shape shape, float top_level, global ulong2 *sums) {                                         \
        local ulong lines[BAND * PITCH], starts[BAND * (SEGMENTS + 1)];                                          \
        cross_band(grey, shape, top_level, sums, last_row_only, lines, starts);                                  \
    }

CROSS_BANDS(integral_bands, true)
CROSS_BANDS(integral_rows, false)

// Sums the last rows of the whole bands downwards. One work-item for each ulong of a row.
kernel void integral_down(Shape shape, global ulong *sums) {
    enum { BATCH = 16 };
    if (get_global_id(0) >= 2 * shape.width) return;
    const size_t step = (size_t)BAND * 2 * (shape.width + 1);
    global ulong *column = sums + step + 2 + get_global_id(0);
    const int bands = shape.height / BAND;
    ulong running = 0;
    for (int first = 0; first < bands; first += BATCH) {
        // All of a batch's loads are under way before the first is needed.
        ulong batch[BATCH];
        UNROLL for (int i = 0; i < BATCH; i++) batch[i] = first + i < bands ? column[(first + i) * step] : 0;
        UNROLL for (int i = 0; i < BATCH; i++)
            if (first + i < bands) column[(first + i) * step] = running += batch[i];
    }
}
