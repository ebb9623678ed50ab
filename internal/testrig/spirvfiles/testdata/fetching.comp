#version 450
layout(local_size_x = 1) in;
layout(binding = 0) uniform usampler2D labels;
#ifdef LINE
layout(binding = 1) uniform sampler1DShadow shadow;
#else
layout(binding = 1) uniform sampler2DShadow shadow;
#endif
layout(set = 2, binding = 5) writeonly buffer Results { uint values[]; } shadow_sampler;

void main() {
    shadow_sampler.values[0] = texelFetch(labels, ivec2(1, 0), 0).r;
    shadow_sampler.values[1] = textureSize(shadow, 0).x;
}
