#version 450
#ifdef MODEL
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#endif
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0, r32i) readonly uniform iimage2D given;
layout(binding = 1, rgba8ui) coherent uniform uimage2D changed;
layout(binding = 2, r32ui) uniform uimage1D counts;
layout(binding = 3) writeonly uniform image2D anyFormat;

void put(writeonly image2D picture, ivec2 at, float value) { imageStore(picture, at, vec4(value, 0, 1, 1)); }

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    int value = imageLoad(given, at).r;
    imageStore(changed, at, imageLoad(changed, at) + uvec4(imageSize(given), 0, 0));
    imageAtomicAdd(counts, value < 0 ? 0 : 1, 1);
    put(anyFormat, at, value < 0 ? 0 : 1);
}
