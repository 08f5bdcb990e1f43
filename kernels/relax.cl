// STEPS Jacobi steps with Chebyshev's acceleration on the system of linearise.cl, in one launch.
//
// A work-group holds a square of TILE pixels in local memory. Each step spoils one more ring of its
// rim, so it writes only the middle.

#define CELLS (TILE * TILE / GROUP)

typedef struct {
    float of_step[STEPS];
} Momentum;

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void relax(Input system, Input flow, Shape shape,
                                                                     Momentum momentum, Output relaxed) {
    local float2 vectors[TILE * (TILE + 2)];
    local float2 *own = vectors + TILE + get_local_id(0);
    const int2 corner = (int2)(get_group_id(0), get_group_id(1)) * (TILE - 2 * STEPS) - STEPS;
    const int2 first = corner + (int2)(get_local_id(0) % TILE, get_local_id(0) / TILE);
    const int2 to_next = (int2)(0, GROUP / TILE);
    global const float *smoothness = system + 5 * shape.plane;

    float2 current[CELLS], previous[CELLS], right_side[CELLS];
    float3 inverse[CELLS];
    float4 links[CELLS];
    if (get_local_id(0) < TILE) own[-TILE] = own[TILE * TILE] = 0.0f;
    UNROLL for (int i = 0; i < CELLS; i++) {
        const int2 pixel = first + i * to_next;
        const int index = clamped_index(shape, pixel);
        links[i] = smoothness[index] + (float4)(smoothness[clamped_index(shape, pixel - (int2)(1, 0))],
                                                smoothness[clamped_index(shape, pixel + (int2)(1, 0))],
                                                smoothness[clamped_index(shape, pixel - (int2)(0, 1))],
                                                smoothness[clamped_index(shape, pixel + (int2)(0, 1))]);
        const float total = (links[i].x + links[i].y) + (links[i].z + links[i].w);
        const float3 matrix =
            (float3)(system[index] + total, system[shape.plane + index], system[2 * shape.plane + index] + total);
        inverse[i] = matrix * (1.0f / (matrix.x * matrix.z - matrix.y * matrix.y));
        right_side[i] = vector_at(system + 3 * shape.plane, shape, index);
        current[i] = previous[i] = vector_at(flow, shape, index);
    }
    UNROLL for (int step = 0; step < STEPS; step++) {
        UNROLL for (int i = 0; i < CELLS; i++) own[i * GROUP] = current[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int i = 0; i < CELLS; i++) {
            local const float2 *at = own + i * GROUP;
            const float2 pull = right_side[i] + links[i].x * at[-1] + links[i].y * at[1] + links[i].z * at[-TILE] +
                                links[i].w * at[TILE];
            const float2 solved = inverse[i].zx * pull - inverse[i].y * pull.yx;
            const float2 next = previous[i] + momentum.of_step[step] * (solved - previous[i]);
            previous[i] = current[i];
            current[i] = next;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    UNROLL for (int i = 0; i < CELLS; i++) {
        const int2 pixel = first + i * to_next, place = pixel - corner;
        if (all(place >= STEPS) && all(place < TILE - STEPS) && is_inside(shape, pixel))
            set_vector(relaxed, shape, index_of(shape, pixel), current[i]);
    }
}
