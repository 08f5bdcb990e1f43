// Shows a field as colour: its direction picks the hue and its length the saturation. A field of one
// plane points along x, which gives its two signs opposite hues. One work-item a pixel.

kernel void colour_map(Input field, Shape shape, int channels, float half_saturation, float unknown, Output colour) {
    if (!is_inside(shape, own_pixel())) return;
    const int index = index_of(shape, own_pixel());
    const float2 vector = (float2)(field[index], channels > 1 ? field[shape.plane + index] : 0.0f);
    const float size = sqrt(dot(vector, vector));
    const float3 along = (float3)(vector.x, -0.5f * vector.x + 0.8660254f * vector.y, -0.5f * vector.x - 0.8660254f * vector.y);
    const float3 rgb = size <= unknown ? 1.0f - clamp(0.5f * size - along, 0.0f, size) / (size + half_saturation) : 0.0f;
    colour[index] = rgb.x;
    colour[shape.plane + index] = rgb.y;
    colour[2 * shape.plane + index] = rgb.z;
}
