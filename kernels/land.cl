// Moves both mended flows to the time theta. Where vectors collide the heaviest wins, so the order
// in which work-items run cannot matter. One work-item a pixel.
//
// A claim is the top bits of the weight above the number of the pixel that it came from.

INLINE void claim(Input mended, Shape shape, float time, global uint *claims) {
    const int2 pixel = own_pixel();
    const int index = index_of(shape, pixel);
    const int2 target = pixel + whole_part(time * vector_at(mended, shape, index) + 0.5f);
    const int rank = (int)(as_uint(mended[2 * shape.plane + index]) >> RANK_SHIFT) - LEAST_RANK;
    if (rank > 0 && is_inside(shape, target))
        atomic_max(claims + index_of(shape, target), (uint)rank << PIXEL_BITS | (pixel.y * shape.width + pixel.x));
}

kernel void land_claims(Input forward, Input backward, Shape shape, float theta, global uint *claims) {
    if (!is_inside(shape, own_pixel())) return;
    claim(forward, shape, theta, claims);
    claim(backward, shape, 1.0f - theta, claims + shape.plane);
}

// For each direction: the winner's forward vector times its weight, and that weight.
kernel void land(Input forward, Input backward, global const uint *claims, Shape shape, float theta, float unclaimed,
                 Output landed) {
    if (!is_inside(shape, own_pixel())) return;
    const int index = index_of(shape, own_pixel());
    UNROLL for (int direction = 0; direction < 2; direction++) {
        const uint winner = claims[direction * shape.plane + index], number = winner & ((1 << PIXEL_BITS) - 1);
        float2 vector;
        float weight = unclaimed;
        if (winner) {
            global const float *mended = direction ? backward : forward;
            const int from = index_of(shape, (int2)(number % shape.width, number / shape.width));
            vector = vector_at(mended, shape, from) * (direction ? -1.0f : 1.0f);
            weight = mended[2 * shape.plane + from];
        } else {
            vector = (1.0f - theta) * vector_at(forward, shape, index) - theta * vector_at(backward, shape, index);
        }
        set_vector(landed + 3 * direction * shape.plane, shape, index, weight * vector);
        landed[(3 * direction + 2) * shape.plane + index] = weight;
    }
}
