kernel void scale(global const float* low, global const float* high, global float* out, float factor, uint split) {
	uint i = get_global_id(0);
	global const float* from = i < split ? low : high;
	out[i] = from[i] * factor;
}

__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void reverse(global int* data, local int* scratch) {
	uint i = get_local_id(0);
	scratch[i] = data[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	data[get_global_id(0)] = scratch[get_local_size(0) - 1 - i];
}
