#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_debug_printf : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_16bit_storage : require
layout(buffer_reference) buffer Node { uint n; };
layout(binding = 0) readonly buffer Data { uvec2 address; float16_t h; } data;

void main() { debugPrintfEXT("%p %g", Node(data.address), data.h); }
