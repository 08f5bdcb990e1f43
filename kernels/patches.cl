// Dense inverse search: matches square patches of one grey plane in another, then spreads their
// vectors over the pixels. Patch (i, j) is centred on block (i, j) of STRIDE by STRIDE pixels.

#define SIDE (2 * STRIDE)
#define AREA (SIDE * SIDE)
#define CANDIDATES 5

typedef struct {
    float mean_share, damping, same_flow, settled, poor_cost, scan_pitch, scan_gain, margin;
} Tuning;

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
                sums += difference * (float4)(gradient.x, gradient.y, 1.0f, difference);
            }
            above[x] = across;
            left = right;
        }
    }
    return sums;
}

// One work-item a patch. It takes the best of its own vector in `prior` and those `reach` patches
// away, then takes Gauss-Newton steps while they help. If it still fits poorly, it may scan a grid of
// places and step on from there.
kernel void search_patches(Input first, Input second, Shape shape, Input prior, Shape grid, int reach, int steps,
                           int scans, Tuning tuning, Output found) {
    const int2 cell = own_pixel(), corner = patch_corner(cell);
    if (!is_inside(grid, cell)) return;
    const float2 own = vector_at(prior, grid, index_of(grid, cell)), target = convert_float2(corner + STRIDE) + own;
    const float2 limit = (float2)(shape.width, shape.height) - tuning.margin;
    if (any((own < -1.0f && target < tuning.margin) || (own > 1.0f && target > limit))) {
        set_vector(found, grid, index_of(grid, cell), own);
        return;
    }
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
    const float share = tuning.mean_share / AREA;
    hessian += (float3)(tuning.damping, 0.0f, tuning.damping) - share * gradient_sum.xxy * gradient_sum.xyy;
    // The gradients span two pixels, which the 2 makes up for.
    const float3 inverse = hessian * (2.0f / (hessian.x * hessian.z - hessian.y * hessian.y));

    // The attempts of all four phases share one loop, so that the long comparison is compiled once.
    const int scan_start = CANDIDATES + steps, scan_end = scan_start + SCAN_SIDE * SCAN_SIDE;
    float2 best = 0.0f, step = 0.0f, centre = 0.0f;
    float least = INFINITY, bar = INFINITY;
    for (int i = 0; i < scan_end + steps; i++) {
        const bool is_scan = i >= scan_start && i < scan_end, is_step = i >= CANDIDATES && !is_scan;
        if (i == scan_start) {
            if (!scans || least < tuning.poor_cost) break;
            centre = best;
            bar = least * tuning.scan_gain;
        }
        if (i == scan_end && least >= bar) break;
        float2 flow = best - step;
        if (i < CANDIDATES) {
            flow = vector_at(prior, grid, clamped_index(grid, cell + reach * (int2)((i == 2) - (i == 1), (i == 4) - (i == 3))));
            if (i > 0 && all(fabs(flow - best) < tuning.same_flow)) continue;
        } else if (is_scan) {
            const int2 place = (int2)((i - scan_start) % SCAN_SIDE, (i - scan_start) / SCAN_SIDE) - SCAN_SIDE / 2;
            flow = centre + convert_float2(place) * tuning.scan_pitch;
        }
        const bool is_settled = is_step && all(fabs(step) < tuning.settled);
        const float4 sums = is_settled ? 0.0f : compare(patch, second, shape, corner, flow);
        const float cost = sums.w - share * sums.z * sums.z;
        if (!is_settled && cost < fmin(least, bar)) {
            const float2 slope = sums.xy - share * sums.z * gradient_sum;
            step = (float2)(inverse.z * slope.x - inverse.y * slope.y, inverse.x * slope.y - inverse.y * slope.x);
            best = flow;
            least = cost;
        } else if (is_step) {
            i = i < scan_start ? scan_start - 1 : scan_end + steps;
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
        sum += (float3)(vector.x, vector.y, 1.0f) / fmax(error, least_error);
    }
    set_vector(flow, shape, index_of(shape, pixel), sum.xy / sum.z);
}
