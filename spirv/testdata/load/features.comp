#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_debug_printf : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { double d; int64_t sum; float16_t h; uint8_t b; } data;

void main() {
	data.sum = subgroupAdd(data.sum);
	data.d += double(data.h * data.h) + double(data.b * data.b);
	debugPrintfEXT("%u", gl_LocalInvocationIndex);
}
