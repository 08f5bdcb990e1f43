// The weighted sum of three planes. One work-item for four pixels, padding included.

kernel void luma(global const float4 *restrict colour, Shape shape, float4 weights, global float4 *restrict grey) {
    const int2 quad = own_pixel();
    if (!is_inside(shape, quad * (int2)(4, 1))) return;
    const int index = quad.y * (shape.stride / 4) + quad.x, plane = shape.plane / 4;
    grey[index] = weights.x * colour[index] + weights.y * colour[plane + index] + weights.z * colour[2 * plane + index];
}
