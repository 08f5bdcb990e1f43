// Makes one frame of two guesses, and removes the grain on which the two frames disagree.
// One work-item a pixel.

INLINE float mean_around(Input plane, Shape shape) {
    float sum = 0.0f;
    UNROLL for (int i = 0; i < 9; i++) sum += plane[clamped_index(shape, own_pixel() + (int2)(i % 3 - 1, i / 3 - 1))];
    return sum / 9.0f;
}

// Writes the CHANNELS values, and then their variance.
kernel void fuse(Input guesses, Input paths, Shape shape, float theta, float least_error, Output fused) {
    if (!is_inside(shape, own_pixel())) return;
    const int index = index_of(shape, own_pixel()), next = (CHANNELS + 1) * shape.plane;
    global const float *errors = guesses + CHANNELS * shape.plane;
    const float first = (1.0f - theta) / (least_error + mean_around(errors, shape));
    const float second = theta / (least_error + mean_around(errors + next, shape)), share = second / (first + second);
    UNROLL for (int c = 0; c < CHANNELS; c++)
        fused[c * shape.plane + index] = mix(guesses[c * shape.plane + index], guesses[next + c * shape.plane + index], share);
    const float2 mixing = (float2)(paths[2 * shape.plane + index], paths[5 * shape.plane + index]);
    const float2 variances = (float2)(errors[index], errors[next + index]) * mixing * (1.0f - mixing);
    fused[CHANNELS * shape.plane + index] = mix(variances.x, variances.y, share);
}

// A bilateral mean over 5 by 5 pixels whose range follows the local variance.
kernel void fuse_smooth(Input fused, Shape shape, float range_scale, float spatial_scale, global float *colour,
                        global float *alpha) {
    if (!is_inside(shape, own_pixel())) return;
    const int index = index_of(shape, own_pixel());
    const float sharpness = range_scale / (mean_around(fused + CHANNELS * shape.plane, shape) + 1e-14f);
    float centre[CHANNELS], sums[CHANNELS], total = 0.0f;
    UNROLL for (int c = 0; c < CHANNELS; c++) centre[c] = fused[c * shape.plane + index], sums[c] = 0.0f;
    UNROLL for (int i = 0; i < 25; i++) {
        const int2 offset = (int2)(i % 5 - 2, i / 5 - 2);
        const int at = clamped_index(shape, own_pixel() + offset);
        float differences[CHANNELS], squares = 0.0f;
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            differences[c] = fused[c * shape.plane + at] - centre[c];
            squares += differences[c] * differences[c];
        }
        const float weight = half_exp2(-(squares * sharpness + (offset.x * offset.x + offset.y * offset.y) * spatial_scale));
        total += weight;
        UNROLL for (int c = 0; c < CHANNELS; c++) sums[c] += weight * differences[c];
    }
    UNROLL for (int c = 0; c < CHANNELS; c++) *(c < COLOURS ? colour + c * shape.plane + index : alpha + index) = centre[c] + sums[c] / total;
}
