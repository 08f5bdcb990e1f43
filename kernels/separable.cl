// The least value, or the weighted sum, along a row or a column. One work-item a pixel.

kernel void separable(Input input, Shape shape, int channels, int radius, int is_down, float falloff, float gain, Output output) {
    const int2 pixel = own_pixel(), along = (int2)(!is_down, is_down);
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
