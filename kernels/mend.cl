// Gives pixels that are hidden in the other frame the motion of their surroundings. One work-item a
// pixel. The four planes are the flow, its weight, and how surely the pixel is hidden.

typedef struct {
    float x, y, weight;
} Probe;

typedef struct {
    Probe probes[PROBES];
    float reliable, agreement, sure, longest;
} Mending;

kernel void mend(Input flow, Input scores, Input other_scores, Shape shape, Mending mending, Output mended) {
    const int2 pixel = own_pixel();
    if (!is_inside(shape, pixel)) return;
    const int index = index_of(shape, pixel);
    float2 vector = vector_at(flow, shape, index), own = vector_at(scores, shape, index);
    if (!all(fabs(vector) < mending.longest)) vector = own = 0.0f;
    float hidden = 0.0f;
    if (own.x <= mending.reliable) {
        float covered = 0.0f;
        float4 sums = (own.x * own.x + 1e-9f) * (float4)(vector.x, vector.y, dot(vector, vector), 1.0f);
        UNROLL for (int i = 0; i < PROBES; i++) {
            const int neighbour = clamped_index(shape, pixel + (int2)(mending.probes[i].x, mending.probes[i].y));
            const float2 candidate = clamp(vector_at(flow, shape, neighbour), -mending.longest, mending.longest);
            const int2 target = pixel + whole_part(candidate + 0.5f);
            const float cover = is_inside(shape, target) ? other_scores[index_of(shape, target)] : 1.0f;
            const float both = scores[neighbour] * cover, weight = both * both * both * both * mending.probes[i].weight;
            if (all(fabs(candidate) < mending.longest)) {
                sums += weight * (float4)(candidate.x, candidate.y, dot(candidate, candidate), 1.0f);
                covered += weight * cover;
            }
        }
        const float3 mean = sums.xyz / sums.w;
        hidden = covered / sums.w / (1.0f + fmax(mean.z - dot(mean.xy, mean.xy), 0.0f) / mending.agreement);
        if (hidden > mending.sure) vector = mean.xy;
    }
    set_vector(mended, shape, index, vector);
    set_vector(mended + 2 * shape.plane, shape, index, (float2)(own.y, hidden));
}
