#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_rotate : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Output { uint right; };

void main() {
	uint lane = gl_SubgroupInvocationID;
	if (subgroupRotate(lane, 3) % 4 == (lane + 3) % 4) atomicAdd(right, 1);
}
