#version 450
// dst = src * 3 + 1, with no binding at all.
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(push_constant) uniform Job { Words src; Words dst; uint count; } job;

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < job.count) job.dst.words[i] = job.src.words[i] * 3u + 1u;
}
