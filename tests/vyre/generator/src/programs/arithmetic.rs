//! Operators, conversions and element types.

use super::*;

const EDGES: [u32; 8] = [0, 1, 7, 31, 32, 0x7FFF_FFFF, 0x8000_0000, u32::MAX];

pub fn all() -> Vec<Case> {
    let (a, b) = (|| own("a"), || own("b"));
    let pairs = |case: Case| {
        case.run([("a", words((0..64).map(|i| EDGES[i / 8]))), ("b", words((0..64).map(|i| EDGES[i % 8])))])
            .run([("a", noise(64, 1)), ("b", noise(64, 2))])
    };
    let binary = |operators: &[fn(E, E) -> E]| operators.iter().map(|op| op(a(), b())).collect::<Vec<_>>();
    let unary = |operators: &[fn(E) -> E]| operators.iter().map(|op| op(a())).collect::<Vec<_>>();
    let flags = |tests: Vec<E>| tests.into_iter().map(|test| E::select(test, u(1), u(0))).collect::<Vec<_>>();
    let ramp = |from: f32, step: f32| floats((0..64).map(move |i| from + step * i as f32));
    let special = [0.0, 1.5, -2.5, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 5e9, 1e6];
    let specials = |case: Case| {
        case.run([("a", floats((0..64).map(|i| special[i / 8]))), ("b", floats((0..64).map(|i| special[i % 8])))])
    };
    let small = |seed: i32| words((0..64).map(|i: i32| (((i * 37 + seed) % 201 - 100) | 1) as u32));
    vec![
        pairs(table(
            "arithmetic_unsigned",
            U32,
            U32,
            binary(&[E::add, E::sub, E::mul, E::div, E::rem, E::min, E::max]),
        )),
        pairs(table(
            "arithmetic_saturating",
            U32,
            U32,
            binary(&[E::saturating_add, E::saturating_sub, E::saturating_mul, E::abs_diff, E::mulhi]),
        )),
        pairs(table(
            "arithmetic_shifts",
            U32,
            U32,
            binary(&[E::shl, E::shr, E::rotate_left, E::rotate_right, E::bitxor]),
        )),
        pairs(table("arithmetic_bits", U32, U32, unary(&[E::popcount, E::clz, E::ctz, E::reverse_bits, E::bitnot]))),
        pairs(table("arithmetic_compare_signed", I32, U32, flags(binary(&[E::lt, E::le, E::gt, E::ge, E::eq, E::ne])))),
        table("arithmetic_signed", I32, I32, binary(&[E::add, E::sub, E::mul, E::div, E::min, E::max]))
            .run([("a", small(5)), ("b", small(90))]),
        table(
            "arithmetic_float",
            F32,
            F32,
            [binary(&[E::add, E::sub, E::mul, E::min]), vec![E::fma(a(), b(), a())]].concat(),
        )
        .run([("a", ramp(-7.75, 0.25)), ("b", ramp(40.5, -1.5))]),
        table("arithmetic_rounding", F32, F32, unary(&[E::floor, E::ceil, E::trunc, E::abs, E::sign]))
            .run([("a", ramp(1.125, 0.25)), ("b", ramp(0.0, 0.0))])
            .run([("a", ramp(-1.125, -0.25)), ("b", ramp(0.0, 0.0))]),
        table(
            "arithmetic_transcendental",
            F32,
            F32,
            unary(&[E::sin, E::cos, E::exp, E::exp2, E::log, E::log2, E::sqrt, E::inverse_sqrt, E::tanh, E::atan]),
        )
        .run([("a", ramp(0.05, 0.045)), ("b", ramp(0.0, 0.0))])
        .within(1e-3),
        specials(table(
            "arithmetic_float_classes",
            F32,
            U32,
            flags([unary(&[E::is_nan, E::is_inf, E::is_finite]), binary(&[E::lt, E::ge, E::eq])].concat()),
        )),
        table("arithmetic_casts", F32, U32, vec![E::cast(U32, a()), E::cast(U32, E::cast(I32, b()))]).run([
            ("a", floats((0..64).map(|i| [0.0, 1.5, -2.5, f32::NAN, 3e9, 1e6][i % 6]))),
            ("b", ramp(-40.5, 1.75)),
        ]),
        narrow_load("narrow_load_u8", U8, 1, U32),
        narrow_load("narrow_load_i8", I8, 1, I32),
        narrow_load("narrow_load_u16", U16, 2, U32),
        narrow_load("narrow_load_i16", I16, 2, I32),
        case(
            "narrow_runtime_sized_u16",
            vec![state("a", 0, U16, 0)],
            16,
            vec![N::store("a", id(), E::cast(U16, E::add(E::cast(U32, a()), E::buf_len("a"))))],
        )
        .run([("a", noise(6, 9)[..22].to_vec())]),
        case(
            "narrow_store_u16",
            vec![input("a", 0, U32, 7), output("out", 1, U16, 7)],
            4,
            rows(7, vec![E::cast(U16, a())]),
        )
        .run([("a", noise(7, 8))]),
        // A byte store rewrites its whole word, so one invocation does them all.
        case(
            "narrow_store_u8",
            vec![input("a", 0, U32, 10), output("out", 1, U8, 10)],
            1,
            below(
                1,
                vec![N::loop_for(
                    "i",
                    u(0),
                    u(10),
                    vec![N::store("out", var("i"), E::cast(U8, E::load("a", var("i"))))],
                )],
            ),
        )
        .run([("a", noise(10, 4))]),
        pairs(table(
            "narrow_bool",
            U32,
            Bool,
            vec![E::lt(a(), b()), E::and(E::ne(a(), u(0)), E::not(E::eq(b(), u(1))))],
        )),
        case(
            "wide_u64",
            vec![input("a", 0, U64, 20), input("b", 1, U32, 20), output("out", 2, U64, 40)],
            32,
            rows(20, vec![E::load("a", E::sub(u(19), id())), E::cast(U64, b())]),
        )
        .run([("a", noise(40, 5)), ("b", noise(20, 6))]),
    ]
}

/// A program that applies each expression to 64 pairs of operands.
fn table(name: &str, operand: DataType, result: DataType, results: Vec<E>) -> Case {
    let out = output("out", 2, result, 64 * results.len() as u32);
    case(name, vec![input("a", 0, operand.clone(), 64), input("b", 1, operand, 64), out], 64, rows(64, results))
}

/// The reference does not extend the sign of a narrow element that it loads, though vyre's WGSL does.
/// Casting to the narrow type first makes them agree.
fn narrow_load(name: &str, narrow: DataType, bytes: usize, wide: DataType) -> Case {
    let element = E::cast(wide.clone(), E::cast(narrow.clone(), E::cast(U32, own("a"))));
    let buffers = vec![input("a", 0, narrow, 37), output("out", 1, wide, 37)];
    case(name, buffers, 16, rows(37, vec![element])).run([("a", noise(20, 3)[..37 * bytes].to_vec())])
}
