// Slang's pointers step by the natural size, 12 bytes here, which is scalar layout.
[shader("compute")] [numthreads(1, 1, 1)]
void main(uint3 id: SV_DispatchThreadID, uniform float3* points, uniform float* sums) {
	float3 point = points[id.x];
	sums[id.x] = point.x + point.y + point.z;
}
