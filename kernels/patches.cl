// Dense inverse search: matches square patches of one grey plane in another, then spreads their
// vectors over the pixels. Patch (i, j) is centred on block (i, j) of STRIDE by STRIDE pixels.

#define SIDE (2 * STRIDE)
#define AREA (SIDE * SIDE)
#define CANDIDATES 5

INLINE int2 patch_corner(int2 patch) {
    return patch * STRIDE - STRIDE / 2;
}

// Compares the patch, held with a rim of one pixel, to `second` at `flow`. Gives the sums of the
// differences times the gradient in x and in y, of the differences, and of their squares.
INLINE float4 compare(float patch[SIDE + 2][SIDE + 2], Input second, Shape shape, int2 corner, float2 flow) {
    const int2 cell = corner + whole_part(flow);
    const float2 fraction = flow - floor(flow);
    int columns[SIDE + 1];
    UNROLL for (int x = 0; x <= SIDE; x++) columns[x] = clamp(cell.x + x, 0, shape.width - 1);
    float above[SIDE];
    float4 sums = 0.0f;
    UNROLL for (int y = 0; y <= SIDE; y++) {
        const int row = clamp(cell.y + y, 0, shape.height - 1) * shape.stride;
        float left = second[row + columns[0]];
        UNROLL for (int x = 0; x < SIDE; x++) {
            const float right = second[row + columns[x + 1]], across = mix(left, right, fraction.x);
            if (y > 0) {
                const float difference = mix(above[x], across, fraction.y) - patch[y][x + 1];
                const float2 gradient = (float2)(patch[y][x + 2] - patch[y][x], patch[y + 1][x + 1] - patch[y - 1][x + 1]);
                sums += difference * (float4)(gradient, 1.0f, difference);
            }
            above[x] = across;
            left = right;
        }
    }
    return sums;
}

// One work-item a patch. It takes the best of its own vector in `prior` and those `reach` patches
// away, then takes Gauss-Newton steps while they help. `mean_share` of a change in brightness is ignored.
kernel void search_patches(Input first, Input second, Shape shape, Input prior, Shape grid, int reach, int steps,
                           float mean_share, float damping, float same_flow, Output found) {
    const int2 cell = own_pixel(), corner = patch_corner(cell);
    if (!is_inside(grid, cell)) return;
    float patch[SIDE + 2][SIDE + 2];
    UNROLL for (int y = 0; y < SIDE + 2; y++) {
        UNROLL for (int x = 0; x < SIDE + 2; x++) patch[y][x] = first[clamped_index(shape, corner + (int2)(x, y) - 1)];
    }
    float2 gradient_sum = 0.0f;
    float3 hessian = 0.0f;
    UNROLL for (int y = 1; y <= SIDE; y++) {
        UNROLL for (int x = 1; x <= SIDE; x++) {
            const float2 gradient = (float2)(patch[y][x + 1] - patch[y][x - 1], patch[y + 1][x] - patch[y - 1][x]);
            gradient_sum += gradient;
            hessian += gradient.xxy * gradient.xyy;
        }
    }
    const float share = mean_share / AREA;
    hessian += (float3)(damping, 0.0f, damping) - share * gradient_sum.xxy * gradient_sum.xyy;
    // The gradients span two pixels, which the 2 makes up for.
    const float3 inverse = hessian * (2.0f / (hessian.x * hessian.z - hessian.y * hessian.y));

    float2 best = 0.0f, step = 0.0f;
    float least = INFINITY;
    for (int i = 0; i < CANDIDATES + steps; i++) {
        const int2 neighbour = cell + reach * (int2)((i == 2) - (i == 1), (i == 4) - (i == 3));
        const float2 flow = i < CANDIDATES ? vector_at(prior, grid, clamped_index(grid, neighbour)) : best - step;
        if (i > 0 && i < CANDIDATES && all(fabs(flow - best) < same_flow)) continue;
        const float4 sums = compare(patch, second, shape, corner, flow);
        const float cost = sums.w - share * sums.z * sums.z;
        if (cost < least) {
            const float2 slope = sums.xy - share * sums.z * gradient_sum;
            step = (float2)(inverse.z * slope.x - inverse.y * slope.y, inverse.x * slope.y - inverse.y * slope.x);
            best = flow;
            least = cost;
        } else if (i >= CANDIDATES) {
            break;
        }
    }
    set_vector(found, grid, index_of(grid, cell), best);
}

// One work-item a pixel: the mean of the four patches over it, weighted by how well each fits there.
kernel void spread_patches(Input first, Input second, Shape shape, Input found, Shape grid, float least_error,
                           Output flow) {
    const int2 pixel = own_pixel();
    if (!is_inside(shape, pixel)) return;
    const float value = first[index_of(shape, pixel)];
    float3 sum = 0.0f;
    UNROLL for (int i = 0; i < 4; i++) {
        const int2 cell = (pixel + STRIDE / 2) / STRIDE - (int2)(i % 2, i / 2);
        if (!is_inside(grid, cell)) continue;
        const float2 vector = vector_at(found, grid, index_of(grid, cell));
        const float error = fabs(read_bilinear(second, bilinear_at(shape, pixel, vector)) - value);
        sum += (float3)(vector, 1.0f) / fmax(error, least_error);
    }
    set_vector(flow, shape, index_of(shape, pixel), sum.xy / sum.z);
}
