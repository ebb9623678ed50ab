#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Block { uint word; };
layout(push_constant) uniform Push { Block block; };
void main() { block.word = 1; }
