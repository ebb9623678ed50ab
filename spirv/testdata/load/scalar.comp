#version 450
#extension GL_EXT_scalar_block_layout : require
layout(binding = 0, scalar) buffer Block { vec3 points[]; };
void main() { points[0] = vec3(1); }
