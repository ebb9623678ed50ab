#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
// From SPIR-V 1.5 the lane of a broadcast need not be a constant.
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { uint lane; };
layout(binding = 0) buffer Output { uint results[]; };

void main() {
	uint own = gl_SubgroupInvocationID + 1;
	uvec2 pair = subgroupQuadBroadcast(uvec2(10, 100) * own, lane);
	results[gl_LocalInvocationIndex] = subgroupBroadcast(own, lane) + pair.x + pair.y;
}
