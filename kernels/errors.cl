// How far two pictures are apart, within `part` (x, y, width, height). A work-item walks ROWS rows down
// one column, and each work-group leaves one Tally.
//
// SSIM is worked out from the pictures' sum and difference, which needs no covariance
// and gives exactly 1 for equal pictures. WINDOW is the side of its square.

#define REACH (WINDOW / 2)

typedef struct {
    float squares, absolutes, dissimilarity, largest;
    int largest_at;
} Tally;

// The mean of WINDOW pairs, and the sum of their squared distances from it. Subtracting the mean
// first keeps the variance of a bright, flat window precise.
INLINE float4 mean_and_spread(const float2 *pairs) {
    float2 mean = 0.0f, spread = 0.0f;
    UNROLL for (int i = 0; i < WINDOW; i++) mean += pairs[i];
    mean *= 1.0f / WINDOW;
    UNROLL for (int i = 0; i < WINDOW; i++) spread += (pairs[i] - mean) * (pairs[i] - mean);
    return (float4)(mean.x, mean.y, spread.x, spread.y);
}

// From the means and spreads of a window's rows. `stabilisers` are 2 C1 and 2 C2.
INLINE float dissimilarity(const float2 *means, const float2 *spreads, float2 stabilisers) {
    const float4 down = mean_and_spread(means);
    float2 spread = WINDOW * down.zw;
    UNROLL for (int i = 0; i < WINDOW; i++) spread += spreads[i];
    const float2 squares = down.xy * down.xy;
    const float light = 2.0f * squares.y / (squares.x + squares.y + stabilisers.x);
    const float structure = 2.0f * spread.y / (spread.x + spread.y + stabilisers.y * (WINDOW * WINDOW - 1));
    return light + structure - light * structure;
}

INLINE Tally merged(Tally a, Tally b) {
    const bool takes_b = b.largest > a.largest || (b.largest == a.largest && b.largest_at < a.largest_at);
    const Tally both = {a.squares + b.squares, a.absolutes + b.absolutes, a.dissimilarity + b.dissimilarity,
                        takes_b ? b.largest : a.largest, takes_b ? b.largest_at : a.largest_at};
    return both;
}

// `limits` clamp both pictures first. A picture of one plane repeats it for each of the other's.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void errors(
    global const float *first, global const float *second, Shape shape, int first_channels, int second_channels,
    int4 part, float2 limits, float2 stabilisers, global Tally *restrict tallies) {
    local Tally shared[GROUP];
    const int lane = get_local_id(0), x = part.x + get_global_id(0);
    const int top = part.y + get_group_id(1) * ROWS, bottom = min(top + ROWS, part.y + part.w);
    const bool has_windows = x >= REACH && x + REACH < shape.width;
    const int channels = x < part.x + part.z ? max(first_channels, second_channels) : 0;
    Tally tally = {0.0f, 0.0f, 0.0f, 0.0f, INT_MAX};
    for (int channel = 0; channel < channels; channel++) {
        global const float *a = first + channel % first_channels * shape.plane;
        global const float *b = second + channel % second_channels * shape.plane;
        float2 means[WINDOW], spreads[WINDOW];
        UNROLL for (int i = 0; i < WINDOW; i++) means[i] = spreads[i] = 0.0f;
        for (int y = max(top - REACH, 0); y < min(bottom + REACH, shape.height); y++) {
            const int index = index_of(shape, (int2)(x, y));
            if (has_windows) {
                float2 pairs[WINDOW];
                UNROLL for (int i = 0; i < WINDOW; i++) {
                    const float2 values = clamp((float2)(a[index + i - REACH], b[index + i - REACH]), limits.x, limits.y);
                    pairs[i] = (float2)(values.x + values.y, values.x - values.y);
                }
                const float4 across = mean_and_spread(pairs);
                UNROLL for (int i = 0; i < WINDOW; i++) {
                    means[i] = i + 1 < WINDOW ? means[(i + 1) % WINDOW] : across.xy;
                    spreads[i] = i + 1 < WINDOW ? spreads[(i + 1) % WINDOW] : across.zw;
                }
                if (y - REACH >= max(top, REACH)) tally.dissimilarity += dissimilarity(means, spreads, stabilisers);
            }
            if (y >= top && y < bottom) {
                const float error = fabs(clamp(a[index], limits.x, limits.y) - clamp(b[index], limits.x, limits.y));
                const Tally own = {error * error, error, 0.0f, error, index};
                tally = merged(tally, own);
            }
        }
    }
    for (int width = GROUP / 2; width > 0; width /= 2) {
        shared[lane] = tally;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < width) tally = merged(tally, shared[lane + width]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0) tallies[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = tally;
}
