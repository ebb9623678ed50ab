#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const int SHIFT = 0;
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1) uniform texture2D left;
layout(binding = 2) uniform texture2D right;
layout(binding = 3) uniform sampler blocky;
layout(binding = 4) uniform sampler smoothly;
layout(binding = 5) uniform sampler2DShadow shadow;
layout(binding = 6) uniform utexture3D volume;
layout(binding = 7) uniform isampler1D line;
layout(binding = 8) uniform samplerCube sky;
layout(binding = 9) uniform texture2DArray measured;
layout(binding = 10) uniform sampler2D idle;
layout(set = 1, binding = 0) writeonly buffer Results { float results[]; };

float look(texture2D picture, sampler how, vec2 at) { return textureLod(sampler2D(picture, how), at, 0).r; }
float middle(sampler how, texture2D picture) { return look(picture, how, vec2(0.625, 0.25)); }
float corner(sampler2D picture) { return textureGrad(picture, vec2(0.25), vec2(0), vec2(0)).r; }

void main() {
    results[0] = corner(photo);
    results[1] = textureLodOffset(photo, vec2(0.25), 0, ivec2(SHIFT, 1)).r;
    results[2] = dot(textureGather(photo, vec2(0.5)), vec4(1000, 100, 10, 1));
    results[3] = middle(blocky, left);
    results[4] = middle(smoothly, right);
    results[5] = textureLod(shadow, vec3(0.25, 0.25, 0.5), 0);
    results[6] = texelFetch(volume, ivec3(0, 0, 1), 0).r;
    results[7] = texelFetch(line, 1, 0).r;
    results[8] = textureLod(sky, vec3(0, -1, 0), 0).r;
    results[9] = textureSize(measured, 0).z + 10 * textureQueryLevels(measured);
}
