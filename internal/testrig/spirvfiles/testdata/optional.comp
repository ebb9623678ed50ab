#version 450
// Arrays that a constant of 0 turns off. The only unsigned type is declared after them.
layout(constant_id = 0) const int PARTS = 0;
layout(constant_id = 1) const int TOTAL = 8;
layout(binding = 0) buffer Results { int results[]; };
const bool LARGE = TOTAL / PARTS > 2, EVEN = TOTAL % PARTS == 0;
const int SLOTS = PARTS > 0 && LARGE ? 4 : 2;
const int SPARE = PARTS == 0 || EVEN ? 1 : 3;
int slots[SLOTS], spare[SPARE];

void uncalled() { int unused[PARTS + 0]; unused[0] = 1; }

void main() {
    slots[SLOTS - 1] = SLOTS;
    spare[SPARE - 1] = SPARE;
    results[0] = slots[SLOTS - 1];
    results[1] = spare[SPARE - 1];
    if (PARTS != 0) {
        int parts[PARTS + 0];
        parts[PARTS - 1] = TOTAL / PARTS;
        results[2] = parts[PARTS - 1] + int(gl_LocalInvocationIndex);
    }
}
