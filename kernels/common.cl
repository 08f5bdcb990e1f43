// Compiled ahead of every other file here.

// For helpers whose loops unroll, and whose arrays stay in registers, only once they are inlined.
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

typedef global const float *restrict Input;
typedef global float *restrict Output;

// Where the samples of planar images lie. `stride` and `plane` count floats.
typedef struct {
    int width, height, stride, plane;
} Shape;

// The pixel of this work-item, in kernels that have one for each.
INLINE int2 own_pixel(void) {
    return (int2)(get_global_id(0), get_global_id(1));
}

INLINE bool is_inside(Shape shape, int2 pixel) {
    return (uint)pixel.x < (uint)shape.width && (uint)pixel.y < (uint)shape.height;
}

INLINE int index_of(Shape shape, int2 pixel) {
    return pixel.y * shape.stride + pixel.x;
}

// The index of `pixel`, or of the nearest one inside.
INLINE int clamped_index(Shape shape, int2 pixel) {
    return index_of(shape, clamp(pixel, (int2)(0), (int2)(shape.width - 1, shape.height - 1)));
}

INLINE float2 vector_at(Input field, Shape shape, int index) {
    return (float2)(field[index], field[shape.plane + index]);
}

INLINE void set_vector(Output field, Shape shape, int index, float2 vector) {
    field[index] = vector.x;
    field[shape.plane + index] = vector.y;
}

// A position between four pixels, at which any plane can be read.
typedef struct {
    int4 corners;
    float2 fraction;
} Bilinear;

// Keeping pixel and offset apart keeps the fraction precise far from the origin.
INLINE int2 whole_part(float2 offset) {
    const float farthest = 1 << 24;
    return convert_int2(clamp(floor(offset), -farthest, farthest));
}

// The position at `offset` from `pixel`, with edge pixels repeated.
INLINE Bilinear bilinear_at(Shape shape, int2 pixel, float2 offset) {
    const int2 last = (int2)(shape.width - 1, shape.height - 1), cell = pixel + whole_part(offset);
    const int2 low = clamp(cell, (int2)(0), last), high = clamp(cell + 1, (int2)(0), last);
    const Bilinear position = {
        (int4)(low.y, low.y, high.y, high.y) * shape.stride + (int4)(low.x, high.x, low.x, high.x), offset - floor(offset)};
    return position;
}

INLINE float read_bilinear(Input plane, Bilinear at) {
    const float top = mix(plane[at.corners.s0], plane[at.corners.s1], at.fraction.x);
    const float bottom = mix(plane[at.corners.s2], plane[at.corners.s3], at.fraction.x);
    return mix(top, bottom, at.fraction.y);
}
