// Samples planes bilinearly at each pixel plus its flow. One work-item a pixel.

kernel void warp(Input input, Input flow, Shape shape, int channels, Output output) {
    const int2 pixel = own_pixel();
    if (!is_inside(shape, pixel)) return;
    const int index = index_of(shape, pixel);
    const Bilinear at = bilinear_at(shape, pixel, vector_at(flow, shape, index));
    for (int channel = 0; channel < channels; channel++)
        output[channel * shape.plane + index] = read_bilinear(input + channel * shape.plane, at);
}
