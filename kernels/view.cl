// What the screen shows of a frame: each screen pixel is the mean of the frame over its square, so
// small pictures stay crisp and large ones do not shimmer. One work-item a screen pixel.

// `mapping` is the frame's position at the screen's corner, and its pixels to a screen pixel.
INLINE float4 view_pixel(global const float *colour, global const float *alpha, Shape shape, int colours,
                         int has_alpha, float4 mapping) {
    const float2 size = (float2)(shape.width, shape.height), step = mapping.zw;
    const float2 start = mapping.xy + convert_float2(own_pixel()) * step;
    const float2 from = clamp(start, (float2)(0.0f), size - 0.5f * fmin(step, 1.0f));
    const float2 to = clamp(start + step, from + 0.5f * fmin(step, 1.0f), size);
    const int green = 1 % colours * shape.plane, blue = 2 % colours * shape.plane;
    float4 sum = 0.0f;
    for (int y = from.y; y < to.y; y++) {
        for (int x = from.x; x < to.x; x++) {
            const float2 pixel = (float2)(x, y), cover = fmin(pixel + 1.0f, to) - fmax(pixel, from);
            const int index = index_of(shape, (int2)(x, y));
            const float4 value = (float4)(colour[index], colour[index + green], colour[index + blue], has_alpha ? alpha[index] : 1.0f);
            sum += cover.x * cover.y * value;
        }
    }
    return sum / ((to.x - from.x) * (to.y - from.y));
}

kernel void view(global const float *colour, global const float *alpha, Shape shape, int colours, int has_alpha,
                 float4 mapping, int2 size, global half *screen) {
    const int2 pixel = own_pixel();
    if (all(pixel < size))
        vstore_half4(view_pixel(colour, alpha, shape, colours, has_alpha, mapping), pixel.y * size.x + pixel.x, screen);
}

#ifdef __IMAGE_SUPPORT__
kernel void view_shared(global const float *colour, global const float *alpha, Shape shape, int colours, int has_alpha,
                        float4 mapping, int2 size, write_only image2d_t screen) {
    if (all(own_pixel() < size)) write_imagef(screen, own_pixel(), view_pixel(colour, alpha, shape, colours, has_alpha, mapping));
}
#endif
