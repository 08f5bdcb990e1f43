// Between a file's interleaved samples, of SAMPLE_BYTES each, and planes. One work-item a pixel.

#if SAMPLE_BYTES == 4
typedef float Sample;
#define to_value(sample) (sample)
#define to_sample(value) (value)
#else
#if SAMPLE_BYTES == 1
typedef uchar Sample;
#else
typedef ushort Sample;
#endif
#define TOP_LEVEL ((float)((1 << 8 * SAMPLE_BYTES) - 1))

// The correctly rounded quotient, which OpenCL's division does not promise.
INLINE float to_value(float level) {
    const float estimate = level * (1.0f / TOP_LEVEL);
    return fma(fma(-estimate, TOP_LEVEL, level), 1.0f / TOP_LEVEL, estimate);
}

INLINE Sample to_sample(float value) {
    return (Sample)rint(clamp(value, 0.0f, 1.0f) * TOP_LEVEL);
}
#endif

// Averages blocks of `reduction` squared pixels of a band, into the rows from `first_row` on.
kernel void unpack(global const Sample *restrict band, int2 band_size, int colours, int channels, int reduction,
                   global float *colour, global float *alpha, Shape shape, int first_row) {
    const int2 from = own_pixel() * reduction, to = min(from + reduction, band_size);
    if (any(from >= to)) return;
    const int index = index_of(shape, own_pixel() + (int2)(0, first_row));
    for (int channel = 0; channel < channels; channel++) {
        float sum = 0.0f;
        for (int y = from.y; y < to.y; y++)
            for (int x = from.x; x < to.x; x++) sum += to_value(band[(y * band_size.x + x) * channels + channel]);
        const float mean = reduction == 1 ? sum : sum / ((to.x - from.x) * (to.y - from.y));
        if (channel < colours) colour[channel * shape.plane + index] = mean;
        else alpha[index] = mean;
    }
}

// Interleaves `part` (x, y, width, height) of the planes.
kernel void pack(global const float *colour, global const float *alpha, Shape shape, int4 part, int colours,
                 int channels, global Sample *restrict band) {
    const int2 pixel = own_pixel();
    if (any(pixel >= part.zw)) return;
    const int index = index_of(shape, part.xy + pixel);
    for (int channel = 0; channel < channels; channel++) {
        const float value = channel < colours ? colour[channel * shape.plane + index] : alpha[index];
        band[(pixel.y * part.z + pixel.x) * channels + channel] = to_sample(value);
    }
}
