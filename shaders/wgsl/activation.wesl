// The activation functions of neural networks. No step of them overflows, whatever the argument.

// The values of Activation in Go.
const RELU = 1u;
const GELU = 2u;
const GELU_TANH = 3u;
const SILU = 4u;
const TANH = 5u;
const SIGMOID = 6u;

@if(F64) alias Reals = vec4<f64>;
@else alias Reals = vec4f;

fn activate(activation: u32, x: Reals) -> Reals {
    if activation == 0u {
        return x;
    }
    // Drivers turn a choice by comparison into min or max, which drop a NaN.
    if activation == RELU {
        return select(max(x, Reals()), x, isNan(x));
    }
    if activation == GELU {
        return x * normal_share(x);
    }
    if activation == TANH {
        return select(tanh(bounded(x)), x, isNan(x));
    }
    // (1 + tanh(u)) / 2 is the sigmoid of 2u.
    let near = bounded(x);
    let share = sigmoid(select(x, near * (1.5957691216057308 + 0.07135481627260025 * near * near), activation == GELU_TANH));
    // The share is 0 long before -1000, and carries a NaN that max drops.
    let factor = select(x, max(x, Reals(-1000.0)), activation == SILU);
    return select(factor * share, share, activation == SIGMOID);
}

// bounded clamps to where all the curves have gone flat.
fn bounded(x: Reals) -> Reals {
    return clamp(x, Reals(-40.0), Reals(40.0));
}

fn sigmoid(x: Reals) -> Reals {
    let small = exp(-abs(x));
    return select(Reals(1.0), small, x < Reals()) / (1.0 + small);
}

// normal_share is the share of the standard normal distribution that lies below x.
@if(F64) fn normal_share(x: Reals) -> Reals {
    // The series x + x³/3 + x⁵/(3·5) + ... has terms of one sign, so nothing cancels. Beyond FLAT the share rounds to 0 or 1.
    const FLAT = 8.5;
    let near = clamp(x, Reals(-FLAT), Reals(FLAT));
    var term = near;
    var sum = near;
    for (var odd = 3u; odd < 256u; odd += 2u) {
        term *= near * near / f64(odd);
        sum += term;
    }
    let share = clamp(0.5 + 0.3989422804014327 * exp(-0.5 * near * near) * sum, Reals(), Reals(1.0));
    return select(share, step(Reals(), x), abs(x) > Reals(FLAT));
} @else fn normal_share(x: Reals) -> Reals {
    // Formula 26.2.17 of Abramowitz and Stegun, which is within 7.5e-8.
    let far = abs(bounded(x));
    let t = 1.0 / (1.0 + 0.2316419 * far);
    let polynomial = t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
    let tail = 0.3989422804014327 * exp(-0.5 * far * far) * polynomial;
    return select(1.0 - tail, tail, x < Reals());
}
