// The mean and deviation in a clipped window, from integral images. One work-item a pixel.

enum { MEAN, DEVIATION, SAUVOLA };

kernel void local_statistics(global const ulong2 *restrict sums, Input grey, Shape shape, int radius, float top_level,
                             int measure, float k, Output output) {
    const int2 pixel = own_pixel();
    if (!is_inside(shape, pixel)) return;
    const int2 from = max(pixel - radius, (int2)(0)), to = min(pixel + radius + 1, (int2)(shape.width, shape.height));
    const int pitch = shape.width + 1, count = (to.x - from.x) * (to.y - from.y);
    const ulong2 window = sums[to.y * pitch + to.x] - sums[to.y * pitch + from.x] - sums[from.y * pitch + to.x] +
                          sums[from.y * pitch + from.x];

    // Moving the origin to a level near the mean is exact in integers, and leaves f32 nothing to cancel.
    const float share = 1.0f / count;
    const uint origin = (uint)((float)window.x * share + 0.5f);
    const int sum = (uint)window.x - origin * count;
    const long squares = window.y - origin * (window.x + sum);
    const float offset = sum * share;
    const float mean = (origin + offset) / top_level;
    const float deviation = sqrt(fmax((float)squares * share - offset * offset, 0.0f)) / top_level;

    const int index = index_of(shape, pixel);
    if (measure == SAUVOLA) output[index] = grey[index] > mean * (1.0f + k * (2.0f * deviation - 1.0f));
    else output[index] = measure == MEAN ? fmin(mean, 1.0f) : deviation;
}
