// The corner response of a grey plane, from Sobel derivatives with a mirrored border.
//
// A work-item makes RUN pixels down one column. It filters each row across once, and keeps the
// results in registers for all the pixels that need them.

#define WIDEST 7

// For each aperture: smoothing, first derivative, second derivative.
typedef struct {
    float taps[3][WIDEST];
} Sobel;

INLINE int mirrored(int at, int length) {
    if ((uint)at < (uint)length) return at;
    const int period = max(2 * length - 2, 1), phase = abs(at) % period;
    return min(phase, period - phase);
}

INLINE void respond(Input grey, Shape shape, Sobel sobel, float scale, Output response, const int reach) {
    const int2 pixel = own_pixel() * (int2)(1, RUN);
    if (!is_inside(shape, pixel)) return;
    int columns[WIDEST], rows[RUN + WIDEST - 1];
    const bool is_interior = is_inside(shape, pixel - reach) && is_inside(shape, pixel + (int2)(0, RUN - 1) + reach);
    if (is_interior) {
        UNROLL for (int i = 0; i <= 2 * reach; i++) columns[i] = pixel.x + i - reach;
        UNROLL for (int i = 0; i < RUN + 2 * reach; i++) rows[i] = pixel.y + i - reach;
    } else {
        UNROLL for (int i = 0; i <= 2 * reach; i++) columns[i] = mirrored(pixel.x + i - reach, shape.width);
        UNROLL for (int i = 0; i < RUN + 2 * reach; i++) rows[i] = mirrored(pixel.y + i - reach, shape.height);
    }

    // Derivatives are taken of differences from the middle tap, which makes them exactly zero along a
    // straight edge, and loses less to rounding.
    const float level = grey[index_of(shape, pixel)];
    float smoothing = 0.0f;
    UNROLL for (int i = 0; i <= 2 * reach; i++) smoothing += sobel.taps[0][i];
    float3 across[RUN + WIDEST - 1];
    UNROLL for (int row = 0; row < RUN + 2 * reach; row++) {
        const float middle = grey[rows[row] * shape.stride + columns[reach]];
        across[row] = (float3)((middle - level) * smoothing, 0.0f, 0.0f);
        UNROLL for (int i = 0; i <= 2 * reach; i++) {
            const float3 taps = (float3)(sobel.taps[0][i], sobel.taps[1][i], sobel.taps[2][i]);
            if (i != reach) across[row] += taps * (grey[rows[row] * shape.stride + columns[i]] - middle);
        }
    }
    UNROLL for (int row = 0; row < RUN; row++) {
        float dx = 0.0f, dy = 0.0f, dxx = 0.0f, dyy = 0.0f, dxy = 0.0f;
        UNROLL for (int i = 0; i <= 2 * reach; i++) {
            dx += sobel.taps[0][i] * across[row + i].y;
            dxx += sobel.taps[0][i] * across[row + i].z;
            if (i == reach) continue;
            const float2 change = across[row + i].xy - across[row + reach].xy;
            dy += sobel.taps[1][i] * change.x;
            dxy += sobel.taps[1][i] * change.y;
            dyy += sobel.taps[2][i] * change.x;
        }
        if (pixel.y + row < shape.height)
            response[index_of(shape, pixel + (int2)(0, row))] = scale * (dx * dx * dyy + dy * dy * dxx - 2.0f * dx * dy * dxy);
    }
}

#define CORNER_RESPONSE(name, reach)                                                                             \
    kernel void name(Input grey, Shape shape, Sobel sobel, float scale, Output response) {                       \
        respond(grey, shape, sobel, scale, response, reach);                                                     \
    }

CORNER_RESPONSE(corner_response_3, 1)
CORNER_RESPONSE(corner_response_5, 2)
CORNER_RESPONSE(corner_response_7, 3)
