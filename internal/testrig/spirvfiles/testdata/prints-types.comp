#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer Data { vec3 v; int n; } data;

void main() {
	if (gl_LocalInvocationIndex == 1) {
		debugPrintfEXT("v=%.1v3f n=%d %u %d\n", data.v, data.n, data.n, data.n < 0);
	}
	for (int i = 0; i < 2 - 2 * int(gl_LocalInvocationIndex); i++) {
#ifdef WIDE
		debugPrintfEXT("%ul %ld %d %g", uint64_t(data.n), int64_t(data.n), int8_t(data.n + i), double(data.v.x));
#else
		debugPrintfEXT("pass %i", i);
#endif
	}
	debugPrintfEXT("%s", data.n);
	debugPrintfEXT("%f", data.n);
	debugPrintfEXT("%d %d", data.n);
}
