#version 450
// Each workgroup adds up its part of the input, through an array whose length comes from two constants.
layout(local_size_x = 4, local_size_x_id = 7, local_size_y_id = 8) in;
layout(constant_id = 1) const int PER_THREAD = 2;
layout(constant_id = 2) const bool NEGATE = false;
layout(constant_id = 3) const float GAIN = 1.5;
layout(constant_id = 4) const uint GROUPS = 1;
layout(constant_id = 5) const uint SPARE = 0;
const uint COUNT = gl_WorkGroupSize.x * gl_WorkGroupSize.y * PER_THREAD;

layout(binding = 0) readonly buffer Input { float values[]; };
layout(binding = 1) buffer Output { float sums[GROUPS]; };
shared float tile[COUNT];
shared float idle[SPARE / 2 + GROUPS - 1];

void main() {
	for (uint i = 0; i < PER_THREAD; i++) {
		uint at = gl_LocalInvocationIndex * PER_THREAD + i;
		tile[at] = values[gl_WorkGroupID.x * COUNT + at];
	}
	barrier();
	if (gl_LocalInvocationIndex != 0) return;
	float sum = 0;
	for (uint i = 0; i < COUNT; i++) sum += tile[i];
	sums[gl_WorkGroupID.x] = (NEGATE ? -sum : sum) * GAIN;
}
