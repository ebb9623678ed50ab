#version 450
#extension GL_EXT_null_initializer : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Output { uint results[]; };
shared uint count = {};

void main() {
	atomicAdd(count, 1);
	barrier();
	results[gl_WorkGroupID.x] = count;
}
