// glslangValidator --target-env vulkan1.1 required.comp -o required.spv
#version 450
// Each id has two defaults, 1 in the workgroup's size and the one below it, and so needs a value.
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(constant_id = 0) const uint columns = 16;
layout(constant_id = 1) const uint rows = 2;

layout(binding = 0) buffer Sums { uint sums[rows]; };
shared uint quads[columns / 4];

void main() {
    quads[0] = columns;
    sums[0] = quads[0];
}
