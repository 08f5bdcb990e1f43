uniform vec2 size;
out vec2 pixel;

void main() {
    vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2);
    pixel = corner * size;
    gl_Position = vec4(2.0 * corner.x - 1.0, 1.0 - 2.0 * corner.y, 0.0, 1.0);
}
