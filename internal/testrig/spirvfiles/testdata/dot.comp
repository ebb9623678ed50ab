#version 450
#extension GL_EXT_integer_dot_product : require
layout(binding = 0) buffer Data { int data[]; };

void main() {
	int a = data[0], b = data[1];
	data[0] = dotPacked4x8EXT(a, b);
	data[1] = int(dotPacked4x8EXT(uint(a), uint(b)));
	data[2] = dotPacked4x8AccSatEXT(b, b, data[2]);
}
