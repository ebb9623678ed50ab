#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { T data[]; };

void main() {
	T own = T(gl_GlobalInvocationID.x) - T(2.5);
#ifdef ADD
	atomicAdd(data[0], own);
#else
	atomicMin(data[0], own);
	atomicMax(data[1], own);
#endif
}
