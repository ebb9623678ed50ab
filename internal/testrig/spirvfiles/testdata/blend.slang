struct Pair { float2 from; float2 to; };
[vk::constant_id(0)] const int WIDTH = 2;
[vk::constant_id(1)] const float BIAS = 0;
StructuredBuffer<Pair> pairs;
RWStructuredBuffer<float2> blends;
groupshared Pair staged[WIDTH];

[shader("compute")] [numthreads(WIDTH, 1, 1)]
void main(uint3 id: SV_DispatchThreadID, uint lane: SV_GroupIndex, uniform float part) {
	staged[lane] = pairs[id.x];
	GroupMemoryBarrierWithGroupSync();
	Pair pair = staged[WIDTH - 1 - lane];
	blends[id.x] = lerp(pair.from, pair.to, part) + BIAS;
}
