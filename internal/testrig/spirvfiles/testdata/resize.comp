#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1, rgba8) writeonly uniform image2D resized;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(resized);
    if (all(lessThan(at, size))) {
        imageStore(resized, at, textureLod(photo, (vec2(at) + 0.5) / vec2(size), 0));
    }
}
