uniform sampler2D result;
uniform sampler2D original;
uniform float split;
uniform float difference_gain;
uniform float square;
in vec2 pixel;
out vec4 colour;

void main() {
    vec4 shown = pixel.x < split ? texelFetch(original, ivec2(pixel), 0) : texelFetch(result, ivec2(pixel), 0);
    if (difference_gain > 0.0) shown.rgb = difference_gain * abs(shown.rgb - texelFetch(original, ivec2(pixel), 0).rgb);
    shown = clamp(shown, 0.0, 1.0);
    vec2 cell = floor(pixel / square);
    colour = vec4(mix(vec3(0.4 + 0.15 * mod(cell.x + cell.y, 2.0)), shown.rgb, shown.a), 1.0);
}
