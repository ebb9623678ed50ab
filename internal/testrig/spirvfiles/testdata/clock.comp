#version 450
#extension GL_ARB_shader_clock : require
layout(binding = 0) buffer Output { uvec2 now; };

void main() { now = clock2x32ARB(); }
