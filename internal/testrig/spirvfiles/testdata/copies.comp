#version 450
#extension GL_EXT_control_flow_attributes2 : require
#extension GL_EXT_expect_assume : require
// From SPIR-V 1.4 glslang copies with OpCopyLogical, and selects whole structs and vectors.
struct Inner { vec2 pair; float rest[2]; };
struct Outer { float head; Inner inner[2]; };
layout(binding = 0) uniform Input { Outer given[2]; };
layout(binding = 1) buffer Output { Outer chosen; vec2 pair; };
layout(push_constant) uniform Push { uint which; };

void main() {
	Outer first = given[0], second = given[1];
	bool isFirst = expectEXT(which == 0, true);
	assumeEXT(which < 2);
	chosen = isFirst ? first : second;
	vec2 x = first.inner[1].pair, y = second.inner[1].pair, sum = vec2(0);
	[[min_iterations(1), max_iterations(2)]] for (uint i = 0; i <= which; i++) sum += isFirst ? x : y;
	pair = sum;
}
