#version 450
// To rebuild double.spv: glslangValidator -V --target-env vulkan1.1 double.comp -o double.spv
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(push_constant) uniform Pointers { Words src, dst; } pointers;

void main() { pointers.dst.words[gl_WorkGroupID.x] = 2u * pointers.src.words[gl_WorkGroupID.x]; }
