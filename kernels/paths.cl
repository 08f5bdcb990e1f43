// Turns landed flows into two guesses at each pixel's path: for each a vector and the second frame's
// share, and then how far either is trusted. A work-item makes RUN pixels down one column, so that
// the rows of the 5 by 5 binomial mean are summed across only once.

typedef struct {
    float theta, other_direction, least_share, all_mismatch, no_mismatch;
} Blending;

// 1 inside the picture, falling to 0 a pixel outside.
INLINE float presence(Shape shape, float2 at) {
    const float2 room = fmin(at, (float2)(shape.width - 1, shape.height - 1) - at);
    return clamp(fmin(room.x, room.y) + 1.0f, 0.0f, 1.0f);
}

INLINE float binomial(float a, float b, float c, float d, float e) {
    return (a + e) + 4.0f * (b + d) + 6.0f * c;
}

kernel void paths(Input landed, Input forward, Input backward, Input wide_mismatch, Shape shape, Blending blending,
                  Output output) {
    const int2 top = own_pixel() * (int2)(1, RUN);
    if (!is_inside(shape, top)) return;
    float across[RUN + 4][6];
    UNROLL for (int row = 0; row < RUN + 4; row++) {
        int at[5];
        UNROLL for (int i = 0; i < 5; i++) at[i] = clamped_index(shape, top + (int2)(i, row) - 2);
        UNROLL for (int c = 0; c < 6; c++) {
            global const float *plane = landed + c * shape.plane;
            across[row][c] = binomial(plane[at[0]], plane[at[1]], plane[at[2]], plane[at[3]], plane[at[4]]);
        }
    }
    UNROLL for (int row = 0; row < RUN; row++) {
        const int2 pixel = top + (int2)(0, row);
        if (pixel.y >= shape.height) break;
        const int index = index_of(shape, pixel);
        float sums[6];
        UNROLL for (int c = 0; c < 6; c++)
            sums[c] = binomial(across[row][c], across[row + 1][c], across[row + 2][c], across[row + 3][c], across[row + 4][c]);
        UNROLL for (int guess = 0; guess < 2; guess++) {
            const int own = 3 * guess, other = 3 - own;
            const float3 sum = (float3)(sums[own], sums[own + 1], sums[own + 2]) +
                               blending.other_direction * (float3)(sums[other], sums[other + 1], sums[other + 2]);
            const float2 vector = sum.xy / sum.z, back = -blending.theta * vector, forth = (1.0f - blending.theta) * vector;
            // What one frame knows to be hidden in the other is not taken from the other.
            const float only_first = forward[3 * shape.plane + clamped_index(shape, pixel + whole_part(back + 0.5f))];
            const float only_second = backward[3 * shape.plane + clamped_index(shape, pixel + whole_part(forth + 0.5f))];
            const float2 seen = (float2)(presence(shape, convert_float2(pixel) + back), presence(shape, convert_float2(pixel) + forth));
            const float2 weights = (float2)(1.0f - blending.theta, blending.theta) * (seen + blending.least_share) *
                                   (1.0f + blending.least_share - (float2)(only_second, only_first));
            set_vector(output + own * shape.plane, shape, index, vector);
            output[(own + 2) * shape.plane + index] = weights.y / (weights.x + weights.y);
        }
        const float trust = (blending.all_mismatch - wide_mismatch[index]) / (blending.all_mismatch - blending.no_mismatch);
        output[6 * shape.plane + index] = clamp(trust, 0.0f, 1.0f);
    }
}
