// Between a video frame's three planes of levels, of SAMPLE_BYTES each, and planes of red, green and blue.

#if SAMPLE_BYTES == 1
typedef uchar Sample;
#else
typedef ushort Sample;
#endif

// Each pair is across and down. `halved` is 0 or 1, and `sites` is where a chroma sample lies after
// its first pixel: 0 or a half. The three `mixing` rows go from one kind of planes to the other.
typedef struct {
    float4 mixing[3];
    int2 size, chroma_size, halved;
    float2 sites;
} Format;

INLINE float3 mixed(const Format *format, float3 values) {
    const float4 all = (float4)(values.x, values.y, values.z, 1.0f);
    return (float3)(dot(format->mixing[0], all), dot(format->mixing[1], all), dot(format->mixing[2], all));
}

// With chroma interpolated bilinearly.
INLINE float3 levels_at(global const Sample *frame, const Format *format, int2 pixel) {
    const int2 last = format->chroma_size - 1;
    const float2 position = (convert_float2(pixel) - format->sites) / convert_float2(1 + format->halved);
    const float2 inside = clamp(position, (float2)(0.0f), convert_float2(last)), fraction = inside - floor(inside);
    const int2 low = convert_int2(inside), high = min(low + 1, last);
    const int4 corners = (int4)(low.y, low.y, high.y, high.y) * format->chroma_size.x + (int4)(low.x, high.x, low.x, high.x);
    global const Sample *u = frame + format->size.x * format->size.y, *v = u + format->chroma_size.x * format->chroma_size.y;
    const float2 top = mix((float2)(u[corners.s0], v[corners.s0]), (float2)(u[corners.s1], v[corners.s1]), fraction.x);
    const float2 bottom = mix((float2)(u[corners.s2], v[corners.s2]), (float2)(u[corners.s3], v[corners.s3]), fraction.x);
    const float2 chroma = mix(top, bottom, fraction.y);
    return (float3)(frame[pixel.y * format->size.x + pixel.x], chroma.x, chroma.y);
}

// Averages blocks of `reduction` squared pixels, from the block at `part.xy` on. One work-item a block.
kernel void from_yuv(global const Sample *restrict frame, const Format format, int4 part, int reduction, Output colour, Shape shape) {
    if (!is_inside(shape, own_pixel())) return;
    const int2 from = (part.xy + own_pixel()) * reduction, to = min(from + reduction, format.size);
    float3 sum = 0.0f;
    for (int y = from.y; y < to.y; y++)
        for (int x = from.x; x < to.x; x++) sum += levels_at(frame, &format, (int2)(x, y));
    const float3 rgb = mixed(&format, sum / (float)((to.x - from.x) * (to.y - from.y)));
    const int index = index_of(shape, own_pixel());
    colour[index] = rgb.x;
    colour[shape.plane + index] = rgb.y;
    colour[2 * shape.plane + index] = rgb.z;
}

// The weights of the pixels from two before a chroma sample's first to two after.
typedef struct {
    float across[5], down[5];
} Taps;

// One work-item a chroma sample, with the luma of its pixels. Grey planes stand for all three colours.
kernel void to_yuv(Input colour, Shape shape, int channels, const Format format, const Taps taps, float top_level,
                   global Sample *restrict frame) {
    const int2 site = own_pixel(), first = site << format.halved;
    if (any(site >= format.chroma_size)) return;
    float2 chroma = 0.0f;
    UNROLL for (int dy = -2; dy <= 2; dy++) {
        UNROLL for (int dx = -2; dx <= 2; dx++) {
            const float weight = taps.across[dx + 2] * taps.down[dy + 2];
            if (weight == 0.0f) continue;
            const int2 pixel = first + (int2)(dx, dy);
            const int index = index_of(shape, clamp(pixel, (int2)(0), format.size - 1));
            const float3 rgb = (float3)(colour[index], colour[1 % channels * shape.plane + index], colour[2 % channels * shape.plane + index]);
            const float3 levels = mixed(&format, rgb);
            chroma += weight * levels.yz;
            if (dx >= 0 && dy >= 0 && dx <= format.halved.x && dy <= format.halved.y && all(pixel < format.size))
                frame[pixel.y * format.size.x + pixel.x] = rint(clamp(levels.x, 0.0f, top_level));
        }
    }
    global Sample *u = frame + format.size.x * format.size.y + site.y * format.chroma_size.x + site.x;
    u[0] = rint(clamp(chroma.x, 0.0f, top_level));
    u[format.chroma_size.x * format.chroma_size.y] = rint(clamp(chroma.y, 0.0f, top_level));
}
