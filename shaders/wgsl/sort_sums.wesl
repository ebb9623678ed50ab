// Replaces each row of a radix sort's table, and one more, by the sum of the rows above it. A workgroup has four columns.

import package::squads::{Invocation, join};
import package::team::team_scan;
import package::variant::{Quad, WIDTH};

// The table has a column for each digit.
const DIGIT_BITS = 8u;
const DIGITS = 1u << DIGIT_BITS;

@group(0) @binding(0) var<storage, read_write> table: array<Quad>;
// The number of tiles may be known only to the device.
@group(0) @binding(1) var<storage> tiles: u32;

// ROWS is how many adjacent rows an invocation takes in each step.
const ROWS = 8u;

@compute @workgroup_size(WIDTH)
fn sum_columns(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let me = join(invocation);
    var above = Quad();
    for (var step = 0u; step < tiles / (ROWS * WIDTH) + 1u; step++) {
        let first = (step * WIDTH + me.rank) * ROWS;
        var counts: array<Quad, ROWS>;
        var own = Quad();
        for (var i = 0u; i < ROWS; i++) {
            if first + i < tiles {
                counts[i] = table[(first + i) * (DIGITS / 4u) + group.x];
            }
        }
        for (var i = 0u; i < ROWS; i++) {
            own += counts[i];
        }
        let sums = team_scan(me, own);
        var sum = above + sums.before;
        for (var i = 0u; i < ROWS; i++) {
            if first + i <= tiles {
                table[(first + i) * (DIGITS / 4u) + group.x] = sum;
            }
            sum += counts[i];
        }
        above += sums.total;
    }
}
