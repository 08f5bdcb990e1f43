// Samples both frames along a carried flow and mixes them by its third plane. One work-item a pixel.

kernel void blend(Input first, Input second, Input carried, Shape shape, int channels, float theta, Output output) {
    const int2 pixel = own_pixel();
    if (!is_inside(shape, pixel)) return;
    const int index = index_of(shape, pixel);
    const float2 flow = vector_at(carried, shape, index);
    const float share = carried[2 * shape.plane + index];
    const Bilinear in_first = bilinear_at(shape, pixel, -theta * flow);
    const Bilinear in_second = bilinear_at(shape, pixel, (1.0f - theta) * flow);
    for (int plane = 0; plane < channels * shape.plane; plane += shape.plane)
        output[plane + index] =
            (1.0f - share) * read_bilinear(first + plane, in_first) + share * read_bilinear(second + plane, in_second);
}
