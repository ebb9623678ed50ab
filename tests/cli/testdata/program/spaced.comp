// glslangValidator --target-env vulkan1.1 spaced.comp -o spaced.spv
#version 450
layout(local_size_x = 1) in;
layout(constant_id = 3) const int bias = 100;

struct Item { vec3 position; uint weight; };
struct Pair { float a; float b; };

layout(std140, binding = 0) uniform Spaced { float scalars[2]; mat2 turn; Pair pairs[2]; } spaced;
layout(std430, binding = 1) buffer Items { Item items[]; };

void main() {
    items[0].position = vec3(spaced.scalars[1], spaced.turn[1].x, spaced.pairs[1].b);
    items[0].weight += uint(bias);
}
