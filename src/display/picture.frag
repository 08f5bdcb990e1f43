uniform sampler2D first;
uniform sampler2D second;
uniform mediump sampler3D colour_table;
// Whether the table applies to each side, and whether its values are unbounded.
uniform vec3 conversion;
uniform float split;
uniform float square;
in vec2 pixel;
out vec4 colour;

const float TABLE_SIDE = 65.0;
const float UNBOUNDED_GAMMA = 2.4;

vec4 in_srgb(sampler2D picture, float is_converted) {
    vec4 value = clamp(texelFetch(picture, ivec2(pixel), 0), -65504.0, 65504.0);
    if (is_converted == 0.0) return value;
    vec3 light = max(value.rgb, 0.0);
    vec3 position = conversion.z > 0.0 ? pow(light / (1.0 + light), vec3(1.0 / UNBOUNDED_GAMMA)) : min(light, 1.0);
    return vec4(textureLod(colour_table, (position * (TABLE_SIDE - 1.0) + 0.5) / TABLE_SIDE, 0.0).rgb, value.a);
}

void main() {
    vec4 shown = pixel.x < split ? in_srgb(first, conversion.x) : in_srgb(second, conversion.y);
    shown = clamp(shown, 0.0, 1.0);
    vec2 cell = floor(pixel / square);
    colour = vec4(mix(vec3(0.4 + 0.15 * mod(cell.x + cell.y, 2.0)), shown.rgb, shown.a), 1.0);
}
