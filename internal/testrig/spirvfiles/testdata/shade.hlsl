// The texture and the first sampler share a binding, as their registers have one number.
[[vk::binding(0)]] Texture2D<float4> photo;
[[vk::binding(1)]] Texture2D<float> depths;
[[vk::binding(0)]] SamplerState how;
[[vk::binding(2)]] SamplerComparisonState nearer;
[[vk::binding(3)]] RWTexture2D<float4> shaded;

float lit(Texture2D<float> map, float2 at) { return map.SampleCmpLevelZero(nearer, at, 0.5); }

[numthreads(2, 2, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint width, height;
    shaded.GetDimensions(width, height);
    float2 at = (id.xy + 0.5) / float2(width, height);
    shaded[id.xy] = photo.SampleLevel(how, at, 0) * lit(depths, at);
}
