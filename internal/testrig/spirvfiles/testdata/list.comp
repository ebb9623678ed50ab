#version 450
#extension GL_EXT_buffer_reference : require
// The type of a node refers to itself, and the kernel has no binding.
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; uint sumSoFar; };
layout(push_constant) uniform Push { Node first; uint count; } push;

void main() {
	Node node = push.first;
	uint sum = 0;
	for (uint i = 0; i < push.count; i++) {
		sum += node.value;
		node.sumSoFar = sum;
		node = node.next;
	}
}
