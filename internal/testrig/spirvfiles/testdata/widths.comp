#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const uint64_t SEED = 1;
layout(constant_id = 1) const int8_t TINY = int8_t(-1);
layout(constant_id = 2) const uint16_t SHORT = uint16_t(2);
layout(constant_id = 3) const float16_t HALF = 0.5hf;
layout(constant_id = 4) const double WIDE = 0.1lf;
layout(binding = 0) buffer Integers { int64_t integers[]; };
layout(binding = 1) buffer Floats { double floats[]; };

void main() {
	integers[0] = int64_t(SEED + 1);
	integers[1] = int64_t(TINY);
	integers[2] = int64_t(TINY + TINY);
	integers[3] = int64_t(SHORT * SHORT);
	floats[0] = double(HALF);
	floats[1] = WIDE;
	floats[2] = double(float(WIDE));
}
