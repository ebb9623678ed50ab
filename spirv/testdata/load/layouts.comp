#version 450
layout(constant_id = 0) const uint rows = 3;
layout(local_size_x = 8, local_size_x_id = 1, local_size_y = 2) in;

struct Particle { uint id; vec3 position; float mass; };
layout(set = 0, binding = 0) readonly buffer Particles { Particle particles[]; };
layout(set = 2, binding = 5) buffer Results { uint count; float values[]; } results;
layout(set = 0, binding = 1) uniform Camera { mat3 turn; layout(row_major) mat2x3 lens; };
layout(set = 0, binding = 2) buffer Idle { int idle[]; };
layout(set = 0, binding = 3) buffer Words { uint words[]; };
layout(set = 0, binding = 3) buffer Quads { uvec4 quads[]; };
layout(set = 1, binding = 0) uniform sampler2D unusedImage;
layout(push_constant) uniform Push { float scale; } push;
shared vec3 tile[rows * 2 + 1];

float weigh(uint i) { return particles[i].mass * push.scale; }

void main() {
	uint i = gl_GlobalInvocationID.x;
	tile[i % rows] = turn * particles[i].position + lens[0];
	barrier();
	results.values[atomicAdd(results.count, 1)] = weigh(i) + tile[0].x;
	quads[i].x = words[i];
}
