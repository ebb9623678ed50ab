#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 4) in;
layout(binding = 0) workgroupcoherent buffer Data { uint data[]; };
layout(binding = 1) buffer Total { uint total; };

void main() {
	uint i = gl_GlobalInvocationID.x;
	data[i] *= 2;
	controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
	atomicAdd(total, data[i ^ 1] * (i + 1), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
}
