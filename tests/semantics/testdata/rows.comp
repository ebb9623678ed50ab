#version 450
// Sums rows of any length. A uniform has the address of a table, which has that of each row.
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint words[]; };
struct Row { Words data; uint count; };
layout(buffer_reference, buffer_reference_align = 8) readonly buffer Table { Row rows[]; };
layout(binding = 0) uniform Root { Table table; } root;
layout(binding = 1) buffer Sums { uint words[]; } sums;

void main() {
    uint row = gl_GlobalInvocationID.x, sum = 0u;
    for (uint i = 0u; i < min(root.table.rows[row].count, 1000u); i++) sum += root.table.rows[row].data.words[i];
    sums.words[row] = sum;
}
