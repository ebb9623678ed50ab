#version 450
#extension GL_KHR_shader_subgroup_clustered : require
// The results do not depend on which invocation is in which lane.
layout(local_size_x = 8) in;
layout(binding = 0) buffer Output { uint results[]; };

void main() {
	uint lane = gl_SubgroupInvocationID;
	results[gl_LocalInvocationIndex] = subgroupClusteredAdd(lane, 4) - 4 * (lane & ~3u);
}
