#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 32;
layout(constant_id = 1) const float GAIN = 1;
layout(binding = 0) buffer Data { float data[]; };
shared float tile[WIDTH];

void main() {
    tile[gl_LocalInvocationID.x] = data[gl_GlobalInvocationID.x];
    barrier();
    data[gl_GlobalInvocationID.x] = GAIN * tile[WIDTH - 1 - gl_LocalInvocationID.x];
}
