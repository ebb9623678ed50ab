#version 450
#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform sampler2D pages;
layout(binding = 1) buffer Found { vec4 texel; int code; };
void main() { code = sparseTexelFetchARB(pages, ivec2(0), 0, texel); }
