// The least value, or the weighted sum, of pixels that lie multiples of `along` away.
// One work-item a pixel.

kernel void separable(Input input, Shape shape, int channels, int radius, int2 along, float falloff, float gain, Output output) {
    const int2 pixel = own_pixel();
    if (!is_inside(shape, pixel)) return;
    for (int plane = 0; plane < channels * shape.plane; plane += shape.plane) {
        float result = input[plane + index_of(shape, pixel)];
        for (int tap = 1; tap <= radius; tap++) {
            const float before = input[plane + clamped_index(shape, pixel - tap * along)];
            const float after = input[plane + clamped_index(shape, pixel + tap * along)];
            result = LEAST ? fmin(result, fmin(before, after)) : result + exp(-falloff * (tap * tap)) * (before + after);
        }
        output[plane + index_of(shape, pixel)] = LEAST ? result : gain * result;
    }
}
