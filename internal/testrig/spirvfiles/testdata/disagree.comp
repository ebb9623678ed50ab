#version 450
// Id 3 is both the workgroup's width, whose default is 1, and WIDTH.
layout(local_size_x_id = 3) in;
layout(constant_id = 3) const int WIDTH = 16;
layout(binding = 0) buffer Output { int counts[]; };

void main() {
	atomicAdd(counts[0], 1);
#ifndef UNUSED
	counts[1] = WIDTH;
#endif
}
