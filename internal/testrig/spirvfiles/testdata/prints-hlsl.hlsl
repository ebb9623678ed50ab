// Both DXC and Slang compile this.
StructuredBuffer<float> data;

[numthreads(2, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    printf("x=%.1f id=%v3u %d\n", data[id.x], id, id.x == 1);
}
