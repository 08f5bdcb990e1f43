// A part (x, y, width, height) of planes enlarged bilinearly by 1 / `step`. Those whose bits are set in
// `gained` are multiplied by `gain`. One work-item an output pixel.

kernel void resample(Input input, Shape from, int channels, int4 part, float step, float gain, int gained, Output output, Shape to) {
    const int2 pixel = own_pixel();
    if (!is_inside(to, pixel)) return;
    const Bilinear at = bilinear_at(from, 0, (convert_float2(part.xy + pixel) + 0.5f) * step - 0.5f);
    for (int channel = 0; channel < channels; channel++)
        output[channel * to.plane + index_of(to, pixel)] =
            (gained >> channel & 1 ? gain : 1.0f) * read_bilinear(input + channel * from.plane, at);
}
