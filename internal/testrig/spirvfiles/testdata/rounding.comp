#version 450
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
spirv_execution_mode(capabilities = [CAPABILITY], MODE, 16);
layout(binding = 0) readonly buffer Input { float wide[]; };
layout(binding = 1) buffer Output { float16_t narrow[]; };

void main() { narrow[gl_GlobalInvocationID.x] = float16_t(wide[gl_GlobalInvocationID.x]); }
