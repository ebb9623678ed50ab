#version 450
// Every value here is an OpSpecConstantOp.
layout(constant_id = 0) const int A = 1;
layout(constant_id = 1) const int B = 1;
layout(constant_id = 2) const int SHIFT = 0;
const uint UA = uint(A), UB = uint(B);
const ivec3 MIXED = (ivec3(A, B, 3) * ivec3(2, 3, B)).zxy;
const bool LESS = A < B, BELOW = UA < UB;
layout(binding = 0) buffer Output { int results[]; };

void main() {
	int all[] = int[](
		A + B, A - B, A * B, B != 0 ? A / B : 77, B != 0 ? A % B : 77, B != 0 ? int(UA / UB) : 77, B != 0 ? int(UA % UB) : 77,
		-A, ~A, A & B, A | B, A ^ B, A << SHIFT, A >> SHIFT, int(UA >> SHIFT), MIXED.x, MIXED.y, MIXED.z,
		int(LESS), int(A <= B), int(A > B), int(A >= B), int(BELOW), int(UA <= UB), int(UA > UB), int(UA >= UB), int(A == B),
		int(LESS && BELOW), int(LESS || BELOW), int(LESS == BELOW), int(LESS != BELOW), int(!LESS));
	for (int i = 0; i < all.length(); i++) results[i] = all[i];
}
