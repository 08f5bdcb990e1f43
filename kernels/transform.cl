// Samples planes at an affine function of the pixel's indices. One work-item an output pixel.

INLINE float spline(float4 taps, float at) {
    const float cubic = 3.0f * (taps.s1 - taps.s2) + taps.s3 - taps.s0;
    const float value = ((cubic * at + taps.s0 + taps.s2 - 2.0f * taps.s1 - cubic) * at + taps.s2 - taps.s0) * 0.5f * at + taps.s1;
    return fmin(fmax(value, fmin(taps.s1, taps.s2)), fmax(taps.s1, taps.s2));
}

INLINE float4 taps_of(Input row, int4 columns) {
    return (float4)(row[columns.s0], row[columns.s1], row[columns.s2], row[columns.s3]);
}

kernel void transform(Input input, Shape from, int channels, float4 across, float4 down, int is_copy, Output output, Shape to) {
    const int2 pixel = own_pixel();
    if (!is_inside(to, pixel)) return;
    const float2 at = (float2)(across.x, down.x) * pixel.x + ((float2)(across.y, down.y) * pixel.y + (float2)(across.z, down.z));
    const int2 cell = whole_part(at);
    const float2 fraction = at - floor(at);
    const int4 columns = clamp(cell.x + (int4)(-1, 0, 1, 2), 0, from.width - 1);
    const int4 rows = clamp(cell.y + (int4)(-1, 0, 1, 2), 0, from.height - 1) * from.stride;
    for (int channel = 0; channel < channels; channel++) {
        global const float *plane = input + channel * from.plane;
        float value = plane[rows.s1 + columns.s1];
        if (!is_copy) {
            const float4 lines = (float4)(spline(taps_of(plane + rows.s0, columns), fraction.x),
                                          spline(taps_of(plane + rows.s1, columns), fraction.x),
                                          spline(taps_of(plane + rows.s2, columns), fraction.x),
                                          spline(taps_of(plane + rows.s3, columns), fraction.x));
            value = spline(lines, fraction.y);
        }
        output[channel * to.plane + index_of(to, pixel)] = value;
    }
}
