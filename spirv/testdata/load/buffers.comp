#version 450
layout(binding = 0) buffer Block { uint word; } blocks[2];
void main() { blocks[0].word = blocks[1].word; }
