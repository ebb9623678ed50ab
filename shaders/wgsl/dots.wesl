// A product too narrow for the tiles of matmul.wesl, with the same arguments: a workgroup sums each element of c.

import package::squads::{Invocation, join};
import package::team::team_fold;
import package::variant::{T, WIDTH};

struct Shape {
    rows: u32,
    inner: u32,
    cols: u32,
    start: u32,
    end: u32,
}

var<push_constant> shape: Shape;
@group(0) @binding(0) var<storage> a: array<T>;
@group(0) @binding(1) var<storage> b: array<T>;
@group(0) @binding(2) var<storage, read_write> c: array<T>;

@compute @workgroup_size(WIDTH)
fn dots(@builtin(workgroup_id) group: vec3u, invocation: Invocation) {
    let line = group.x / shape.cols * shape.inner;
    let col = group.x % shape.cols;
    var sum = T();
    for (var k = shape.start + invocation.local; k < shape.end; k += WIDTH) {
        sum += a[line + k] * b[k * shape.cols + col];
    }
    let me = join(invocation);
    sum = team_fold(me, sum, false);
    if me.rank == 0u {
        c[group.x] = sum + select(T(), c[group.x], shape.start != 0u);
    }
}
