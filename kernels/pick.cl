// Every channel of the pixels at some indices, interleaved. One work-item a pixel.

kernel void pick(Input input, Shape shape, int channels, global const int *restrict indices, int count, Output values) {
    const int at = get_global_id(0);
    for (int channel = 0; channel < channels && at < count; channel++)
        values[at * channels + channel] = input[channel * shape.plane + indices[at]];
}
