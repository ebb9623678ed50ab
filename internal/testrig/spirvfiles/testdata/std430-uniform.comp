#version 450
#extension GL_EXT_scalar_block_layout : require
layout(binding = 0, std430) uniform Table { uint table[3]; };
layout(binding = 1) buffer Output { uint results[]; };

void main() { results[gl_GlobalInvocationID.x] = table[2 - gl_GlobalInvocationID.x]; }
