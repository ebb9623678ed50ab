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

fn finished(sums: Quad, addend: Results) -> Outs {
    let x = number(job.scale) * Results(sums) + addend;
    @if(TO_F16 || TO_BF16 || TO_F32 || F64) return narrow(activate(job.activation, x));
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
    var addend = bias_at(row, col);
    if accumulates() {
        addend += number(job.accumulate) * widen(Outs(c[at.x], c[at.y], c[at.z], c[at.w]));
    }
    let outs = finished(sums, addend);
    c[at.x] = outs.x;
    if count > 1u { c[at.y] = outs.y; }
    if count > 2u { c[at.z] = outs.z; }
    if count > 3u { c[at.w] = outs.w; }
}

// put_quad is put for a quad that is one access. The caller gives the bias, which serves a whole column.
@if(BY_QUADS) fn put_quad(origin: u32, row: u32, col: u32, sums: Quad, biases: Results) {
    if row >= job.rows || col >= job.cols {
        return;
    }
    let at = (origin + row * job.c.line_step + col) / 4u;
    if job.raw != 0u {
        @if(TO_F16 || TO_BF16) {
            c[2u * at] = bitcast<vec2u>(sums.xy);
            c[2u * at + 1u] = bitcast<vec2u>(sums.zw);
        } @elif(TO_F32) {
            c[at] = bitcast<vec4u>(sums);
        } @else {
            c[at] = sums;
        }
        return;
    }
    var addend = biases;
    if accumulates() {
        @if(TO_F16 || TO_BF16 || TO_F32) addend += number(job.accumulate) * widen(bitcast<Outs>(c[at]));
        @else addend += number(job.accumulate) * c[at];
    }
    @if(TO_F16 || TO_BF16 || TO_F32) c[at] = bitcast<Unit>(finished(sums, addend));
    @else c[at] = finished(sums, addend);
}
