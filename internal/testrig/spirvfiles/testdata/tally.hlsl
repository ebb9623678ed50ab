// DXC packs a cbuffer so that a vector may follow a scalar, and gives an append buffer a counter of its own.
[[vk::constant_id(0)]] const uint STEP = 1;
cbuffer Settings : register(b0) { uint least; uint3 weights; };
ByteAddressBuffer words : register(t1);
RWStructuredBuffer<uint> total : register(u2);
[[vk::counter_binding(4)]] AppendStructuredBuffer<uint> large : register(u3);

[numthreads(4, 1, 1)]
void main(uint3 id: SV_DispatchThreadID) {
	uint value = dot(words.Load3(12 * id.x), weights) * STEP;
	uint sum = WaveActiveSum(value);
	if (WaveIsFirstLane()) InterlockedAdd(total[0], sum);
	if (value >= least) large.Append(value);
}
