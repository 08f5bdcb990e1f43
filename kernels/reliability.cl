// How far each vector of a flow can be believed. One work-item a pixel.

typedef struct {
    float round_trip, round_trip_share, poor_match, noise;
} Tolerances;

// `scores` gets the reliability, and then the weight with which the vector claims a place.
kernel void reliability(Input first, Input second, Input flow, Input reverse, Shape shape, Tolerances tolerances,
                        Output mismatch, Output scores) {
    const int2 pixel = own_pixel();
    if (!is_inside(shape, pixel)) return;
    const int index = index_of(shape, pixel);
    const float2 vector = vector_at(flow, shape, index);
    const Bilinear target = bilinear_at(shape, pixel, vector);
    const float2 gap = vector + (float2)(read_bilinear(reverse, target), read_bilinear(reverse + shape.plane, target));
    const float allowed = tolerances.round_trip + tolerances.round_trip_share * dot(vector, vector);
    const float consistency = allowed / (allowed + dot(gap, gap));
    const float error = fabs(read_bilinear(second, target) - first[index]);
    const float poorness = error / tolerances.poor_match, closeness = tolerances.noise / (tolerances.noise + error);
    const float believed = consistency / (1.0f + poorness * poorness);
    mismatch[index] = 1.0f - consistency;
    set_vector(scores, shape, index, (float2)(believed, (believed + 0.01f) * closeness * closeness));
}
