// The linear system of one variational step around a flow. One work-item a pixel.
// The six planes are the data term's matrix (xx, xy, yy), its right side, and the smoothness weight.

typedef struct {
    float brightness, gradient, smoothness, flat_gradient, least_residual, least_flow_change;
} Weights;

// The outer product of (slope, residual) with its slope, over the slope's squared length, and then
// the squared residual over the same.
typedef struct {
    float3 matrix;
    float2 slope;
    float residual;
} Term;

INLINE void add_constraint(Term *term, float2 slope, float residual, float flat) {
    const float normal = 1.0f / (dot(slope, slope) + flat * flat);
    term->matrix += normal * slope.xxy * slope.xyy;
    term->slope += normal * residual * slope;
    term->residual += normal * residual * residual;
}

kernel void linearise(Input first, Input warped, Input flow, Shape shape, Weights weights, Output system) {
    const int2 pixel = own_pixel();
    if (!is_inside(shape, pixel)) return;
    float mean[3][3], change[3][3];
    int indices[3][3];
    UNROLL for (int i = 0; i < 9; i++) {
        const int index = indices[i / 3][i % 3] = clamped_index(shape, pixel + (int2)(i % 3 - 1, i / 3 - 1));
        mean[i / 3][i % 3] = 0.5f * (warped[index] + first[index]);
        change[i / 3][i % 3] = warped[index] - first[index];
    }
    const float xx = mean[1][0] + mean[1][2] - 2.0f * mean[1][1], yy = mean[0][1] + mean[2][1] - 2.0f * mean[1][1];
    const float xy = 0.25f * ((mean[2][2] - mean[2][0]) - (mean[0][2] - mean[0][0]));
    Term brightness = {0}, gradient = {0};
    add_constraint(&brightness, 0.5f * (float2)(mean[1][2] - mean[1][0], mean[2][1] - mean[0][1]), change[1][1], weights.flat_gradient);
    add_constraint(&gradient, (float2)(xx, xy), 0.5f * (change[1][2] - change[1][0]), weights.flat_gradient);
    add_constraint(&gradient, (float2)(xy, yy), 0.5f * (change[2][1] - change[0][1]), weights.flat_gradient);

    // A pixel that has left the picture has nothing to match, and follows its neighbours.
    const int index = indices[1][1];
    const float2 vector = vector_at(flow, shape, index), target = convert_float2(pixel) + vector;
    const float seen = all(target >= -0.5f) && all(target <= (float2)(shape.width, shape.height) - 0.5f);
    const float least = weights.least_residual * weights.least_residual;
    const float by_brightness = seen * weights.brightness * rsqrt(brightness.residual + least);
    const float by_gradient = seen * weights.gradient * rsqrt(gradient.residual + least);
    const float3 matrix = by_brightness * brightness.matrix + by_gradient * gradient.matrix;
    const float2 slope = by_brightness * brightness.slope + by_gradient * gradient.slope;

    const float2 across = vector_at(flow, shape, indices[1][2]) - vector_at(flow, shape, indices[1][0]);
    const float2 down = vector_at(flow, shape, indices[2][1]) - vector_at(flow, shape, indices[0][1]);
    const float roughness = 0.25f * (dot(across, across) + dot(down, down));

    system[index] = matrix.x;
    system[shape.plane + index] = matrix.y;
    system[2 * shape.plane + index] = matrix.z;
    set_vector(system + 3 * shape.plane, shape, index, matrix.xy * vector.x + matrix.yz * vector.y - slope);
    system[5 * shape.plane + index] =
        weights.smoothness * rsqrt(roughness + weights.least_flow_change * weights.least_flow_change);
}
