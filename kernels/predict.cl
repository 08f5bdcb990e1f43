// Follows both guessed paths into both frames with a Lanczos filter of TAPS by TAPS. For each guess it
// writes the CHANNELS mixed values, and then the mean squared difference between the frames, once
// the second is multiplied by `gain`. One work-item a pixel.

typedef struct {
    global const float *colour, *alpha;
} Frame;

INLINE global const float *plane_of(Frame frame, Shape shape, int channel) {
    return channel < COLOURS ? frame.colour + channel * shape.plane : frame.alpha;
}

// `taps` has a row of weights for each of PHASES + 1 fractions of a pixel.
INLINE void sample(Frame frame, Shape shape, global const float8 *taps, float2 offset, float *values) {
    const int2 corner = own_pixel() + whole_part(offset) - (TAPS / 2 - 1);
    const int2 phase = convert_int2((offset - floor(offset)) * PHASES + 0.5f);
    float across[TAPS], down[TAPS];
    vstore8(taps[2 * phase.x], 0, across);
    vstore8(taps[2 * phase.y], 0, down);
    const bool is_interior = is_inside(shape, corner) && is_inside(shape, corner + TAPS - 1);
    UNROLL for (int c = 0; c < CHANNELS; c++) values[c] = 0.0f;
    if (is_interior) {
        UNROLL for (int y = 0; y < TAPS; y++) {
            UNROLL for (int c = 0; c < CHANNELS; c++) {
                global const float *row = plane_of(frame, shape, c) + index_of(shape, corner + (int2)(0, y));
                float sum = 0.0f;
                UNROLL for (int x = 0; x < TAPS; x++) sum = fma(across[x], row[x], sum);
                values[c] = fma(down[y], sum, values[c]);
            }
        }
    } else {
        _Pragma("unroll 1") for (int y = 0; y < TAPS; y++) {
            const float weight = ((global const float *)(taps + 2 * phase.y))[y];
            UNROLL for (int c = 0; c < CHANNELS; c++) {
                float sum = 0.0f;
                UNROLL for (int x = 0; x < TAPS; x++)
                    sum = fma(across[x], plane_of(frame, shape, c)[clamped_index(shape, corner + (int2)(x, y))], sum);
                values[c] = fma(weight, sum, values[c]);
            }
        }
    }
    // The filter overshoots. Next to a lamp that would be glaring, so there it keeps to its neighbours.
    const int4 near = bilinear_at(shape, own_pixel(), offset).corners;
    UNROLL for (int c = 0; c < CHANNELS; c++) {
        global const float *plane = plane_of(frame, shape, c);
        const float4 bounds = UNIT_RANGE ? (float4)(0.0f, 0.0f, 1.0f, 1.0f) : (float4)(plane[near.x], plane[near.y], plane[near.z], plane[near.w]);
        const float2 low = fmin(bounds.lo, bounds.hi), high = fmax(bounds.lo, bounds.hi);
        values[c] = clamp(values[c], fmin(low.x, low.y), fmax(high.x, high.y));
    }
}

kernel void predict(global const float *first_colour, global const float *first_alpha, global const float *second_colour,
                    global const float *second_alpha, Input paths, global const float8 *restrict taps, Shape shape,
                    float theta, float gain, float same_path, Output guesses) {
    if (!is_inside(shape, own_pixel())) return;
    const Frame first = {first_colour, first_alpha}, second = {second_colour, second_alpha};
    const int index = index_of(shape, own_pixel());
    const float2 from_first = vector_at(paths, shape, index), from_second = vector_at(paths + 3 * shape.plane, shape, index);
    const bool is_one_path = all(fabs(from_first - from_second) < same_path);
    const float trust = paths[6 * shape.plane + index];
    float before[CHANNELS], after[CHANNELS];
    _Pragma("unroll 1") for (int guess = 0; guess < 2; guess++) {
        if (guess == 0 || !is_one_path) {
            const float2 vector = is_one_path ? mix(from_first, from_second, theta) : guess ? from_second : from_first;
            sample(first, shape, taps, -theta * vector, before);
            sample(second, shape, taps, (1.0f - theta) * vector, after);
        }
        const float share = paths[(3 * guess + 2) * shape.plane + index];
        global float *output = guesses + guess * (CHANNELS + 1) * shape.plane + index;
        float squares = 0.0f;
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            float value = mix(before[c], after[c], share);
            if (trust < 1.0f) value = mix(mix(plane_of(first, shape, c)[index], plane_of(second, shape, c)[index], theta), value, trust);
            output[c * shape.plane] = value;
            squares += (gain * after[c] - before[c]) * (gain * after[c] - before[c]);
        }
        output[CHANNELS * shape.plane] = trust * squares / CHANNELS;
    }
}
