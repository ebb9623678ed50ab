#version 450
#extension GL_EXT_scalar_block_layout : require
struct Body { float mass; vec3 position; vec2 spin; float charge; };
layout(binding = 0, scalar) readonly buffer Bodies { Body bodies[]; };
layout(binding = 1, scalar) buffer Moved { vec3 moved[]; };
layout(binding = 2, scalar) uniform Motion { mat3 turn; vec3 shift; float weights[2]; } motion;

void main() {
	Body body = bodies[gl_GlobalInvocationID.x];
	moved[gl_GlobalInvocationID.x] = motion.turn * body.position * body.mass + motion.shift + body.charge * motion.weights[1];
}
