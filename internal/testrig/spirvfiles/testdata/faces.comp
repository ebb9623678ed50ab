#version 450
#extension GL_EXT_shader_atomic_float : enable
layout(binding = 0, r32f) uniform imageCube sky;
void main() {
    ivec3 at = ivec3(0, 0, gl_GlobalInvocationID.x);
#ifdef ATOMIC
    imageAtomicAdd(sky, at, float(at.z));
#else
    imageStore(sky, at, imageLoad(sky, at) + at.z);
#endif
}
