// The mean of each block of two by two pixels, times `gain`. One work-item an output pixel.

kernel void halve(Input input, Shape from, int channels, float gain, Output output, Shape to) {
    const int2 pixel = own_pixel();
    if (!is_inside(to, pixel)) return;
    const int4 corners = bilinear_at(from, 2 * pixel, 0.0f).corners;
    for (int channel = 0; channel < channels; channel++) {
        global const float *plane = input + channel * from.plane;
        const float sum = (plane[corners.s0] + plane[corners.s2]) + (plane[corners.s1] + plane[corners.s3]);
        output[channel * to.plane + index_of(to, pixel)] = sum * (0.25f * gain);
    }
}
