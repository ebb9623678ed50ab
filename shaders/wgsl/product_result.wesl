// Turns sums into the elements of c, four neighbours in a row at a time. A kernel writes c in one of two ways: by
// elements, wherever they lie, or by whole quads, which is faster.

import package::activation::{activate, RELU};
import package::bfloat::{from_bfloats, to_bfloats};
import package::product_job::{Bits, job};
import package::variant::{Quad, T};

enable f16, wgpu_int16;

// Result is the type in which a sum is finished, and Out the type of c and the bias.
@if(TO_F16 || TO_BF16 || TO_F32) alias Result = f32;
@else alias Result = T;
alias Results = vec4<Result>;

@if(TO_F16) alias Out = f16;
@elif(TO_BF16) alias Out = u16;
@else alias Out = Result;
alias Outs = vec4<Out>;

// The values of job.bias.
const NO_BIAS = 0u;
const BIAS_BY_ROW = 2u;

@if(BY_QUADS && (TO_F16 || TO_BF16)) alias Unit = vec2u;
@elif(BY_QUADS && TO_F32) alias Unit = vec4u;
@elif(BY_QUADS) alias Unit = Outs;
@else alias Unit = Out;

@group(0) @binding(2) var<storage, read_write> c: array<Unit>;
@group(0) @binding(3) var<storage> bias: array<Out>;

fn widen(outs: Outs) -> Results {
    @if(TO_BF16) return from_bfloats(vec4u(outs));
    @else return Results(outs);
}

fn narrow(results: Results) -> Outs {
    @if(TO_BF16) return Outs(to_bfloats(results));
    @else return Outs(results);
}

fn number(bits: Bits) -> Result {
    @if(F64) return bitcast<f64>(vec2(bits.low, bits.high));
    @elif(U64) return (u64(bits.high) << 32u) | u64(bits.low);
    @else return bitcast<Result>(bits.low);
}

// bias_at gives the bias of four elements of a row.
fn bias_at(row: u32, col: u32) -> Results {
    if job.bias == NO_BIAS {
        return Results();
    }
    let i = job.bias_offset + select(min(col + vec4(0u, 1u, 2u, 3u), vec4(job.cols - 1u)), vec4(row), job.bias == BIAS_BY_ROW);
    return widen(Outs(bias[i.x], bias[i.y], bias[i.z], bias[i.w]));
}

fn accumulates() -> bool {
    return (job.accumulate.low | job.accumulate.high) != 0u;
}

fn activated(x: Results) -> Results {
    @if(TO_F16 || TO_BF16 || TO_F32 || (F64 && FINISH)) return activate(job.activation, x);
    @elif(F64) return x; // the host leaves these to product_finish.wesl
    @else {
        // Signed integers share the kernels of unsigned ones, for which the host asks for no ReLU.
        @if(U64) const SIGN = 63u;
        @else const SIGN = 31u;
        return select(x, Results(), ((x >> vec4(SIGN)) != Results()) & vec4(job.activation == RELU));
    }
}

// put finishes and stores those of four elements that exist. origin is where their matrix begins.
@if(!BY_QUADS) fn put(origin: u32, row: u32, col: u32, sums: Quad) {
    if row >= job.rows {
        return;
    }
    // Raw sums have room for whole quads, and all of that is read.
    let count = select(min(4u, job.cols - col), 4u, job.raw != 0u);
    let at = origin + row * job.c.line_step + (col + min(vec4(0u, 1u, 2u, 3u), vec4(count - 1u))) * job.c.step;
    var x = number(job.scale) * Results(sums) + bias_at(row, col);
    if accumulates() {
        x += number(job.accumulate) * widen(Outs(c[at.x], c[at.y], c[at.z], c[at.w]));
    }
    let outs = narrow(activated(x));
    c[at.x] = outs.x;
    if count > 1u { c[at.y] = outs.y; }
    if count > 2u { c[at.z] = outs.z; }
    if count > 3u { c[at.w] = outs.w; }
}

@if(BY_QUADS) {
    // put_block is put for the quads of four rows that are so many apart, each of which is one access. The caller
    // gives the bias, which serves whole columns.
    fn put_block(origin: u32, top: u32, apart: u32, col: u32, sums: array<Quad, 4>, biases: Results) {
        let rows = top + apart * vec4(0u, 1u, 2u, 3u);
        let exists = (rows < vec4(job.rows)) & vec4(col < job.cols);
        let at = (origin + col) / 4u + rows * (job.c.line_step / 4u);
        if job.raw != 0u {
            for (var i = 0u; i < 4u; i++) {
                if exists[i] {
                    store_sums(at[i], sums[i]);
                }
            }
            return;
        }
        var x: array<Results, 4>;
        for (var i = 0u; i < 4u; i++) {
            x[i] = number(job.scale) * Results(sums[i]) + biases;
        }
        if accumulates() {
            for (var i = 0u; i < 4u; i++) {
                x[i] += number(job.accumulate) * widen(load_quad(at[i], exists[i]));
            }
        }
        if job.activation != 0u {
            // A driver may keep so long a loop, and an array that it indexed would leave the registers.
            for (var i = 0u; i < 4u; i++) {
                x = array(x[1], x[2], x[3], activated(x[0]));
            }
        }
        if exists.w {
            // Nearly all blocks are whole, and a branch for each store would double the time of finishing them.
            for (var i = 0u; i < 4u; i++) {
                c[min(at[i], arrayLength(&c) - 1u)] = unit_of(x[i]);
            }
            return;
        }
        for (var i = 0u; i < 3u; i++) {
            if exists[i] {
                c[at[i]] = unit_of(x[i]);
            }
        }
    }

    fn unit_of(x: Results) -> Unit {
        @if(TO_F16 || TO_BF16 || TO_F32) return bitcast<Unit>(narrow(x));
        @else return x;
    }

    fn load_quad(at: u32, exists: bool) -> Outs {
        var unit = Unit();
        if exists & (at < arrayLength(&c)) {
            unit = c[at];
        }
        @if(TO_F16 || TO_BF16 || TO_F32) return bitcast<Outs>(unit);
        @else return unit;
    }

    fn store_sums(at: u32, sums: Quad) {
        @if(TO_F16 || TO_BF16) {
            c[2u * at] = bitcast<vec2u>(sums.xy);
            c[2u * at + 1u] = bitcast<vec2u>(sums.zw);
        } @elif(TO_F32) {
            c[at] = bitcast<vec4u>(sums);
        } @else {
            c[at] = sums;
        }
    }
}
