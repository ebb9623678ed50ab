//! Buffer roles, sizes and ranges, and graphs of several programs.

use super::*;
use vyre_foundation::ir::{MemoryHints, ShapePredicate};

pub fn all() -> Vec<Case> {
    let a = || input("a", 0, U32, 10);
    let ranged = |name: &str, range| {
        case(
            name,
            vec![a(), output("out", 1, U32, 10).with_output_byte_range(range)],
            8,
            rows(10, vec![E::bitnot(own("a"))]),
        )
        .run([("a", noise(10, 1))])
    };
    let whole = |buffer: &str, body| vec![N::if_then(E::lt(id(), E::buf_len(buffer)), body)];
    let hints = MemoryHints { coalesce_axis: Some(0), preferred_alignment: 16, ..MemoryHints::default() };
    let predicate = ShapePredicate::And(
        Box::new(ShapePredicate::AffineRange { scale: 2, offset: -3, min: -100, max: 1000 }),
        Box::new(ShapePredicate::Or(
            Box::new(ShapePredicate::ModEquals { modulus: 4, remainder: 2 }),
            Box::new(ShapePredicate::Not(Box::new(ShapePredicate::AtLeast(3)))),
        )),
    );
    vec![
        case(
            "outputs_three_kinds",
            vec![
                write_only("low", 5, U32, 10),
                a(),
                state("high", 2, U32, 10).with_pipeline_live_out(true),
                output("out", 3, U32, 10),
            ],
            4,
            below(
                10,
                vec![
                    N::store("low", id(), E::bitand(own("a"), u(0xFFFF))),
                    N::store("high", id(), E::shr(own("a"), u(16))),
                    N::store("out", id(), E::popcount(own("a"))),
                ],
            ),
        )
        .run([("a", noise(10, 2))]),
        case(
            "outputs_sparse",
            vec![a(), output("out", 1, U32, 100)],
            32,
            below(10, vec![N::store("out", E::mul(id(), u(9)), own("a"))]),
        )
        .run([("a", noise(10, 3))]),
        case("outputs_no_input", vec![output("out", 0, U32, 1000)], 128, rows(1000, vec![E::mul(id(), id())])).run([]),
        case(
            "outputs_with_hints",
            vec![
                a().with_hints(hints).with_shape_predicate(predicate),
                output("out", 1, U32, 10).with_output_byte_range(4..36),
            ],
            8,
            rows(10, vec![own("a")]),
        )
        .run([("a", noise(10, 4))]),
        ranged("range_aligned", 8..24),
        ranged("range_unaligned", 5..11),
        ranged("range_empty_at_end", 40..40),
        case(
            "range_of_retained",
            vec![state("tally", 0, U32, 100).with_output_byte_range(130..390)],
            64,
            below(100, vec![N::store("tally", id(), E::add(own("tally"), id()))]),
        )
        .run([("tally", noise(100, 5))]),
        case(
            "retained_accumulator",
            vec![a(), state("sum", 1, U32, 10), output("out", 2, U32, 10)],
            16,
            below(10, vec![N::store("out", id(), own("sum")), N::store("sum", id(), E::add(own("sum"), own("a")))]),
        )
        .run([("a", noise(10, 6)), ("sum", noise(10, 7))]),
        case(
            "retained_unwritten",
            vec![state("kept", 0, U32, 4), output("out", 1, U32, 4)],
            4,
            rows(4, vec![E::add(own("kept"), u(1))]),
        )
        .run([("kept", noise(4, 8))]),
        case(
            "runtime_sized_input",
            vec![input("a", 0, U32, 0), output("out", 1, U32, 2)],
            1,
            below(
                1,
                vec![
                    N::store("out", u(0), E::buf_len("a")),
                    N::store("out", u(1), E::load("a", E::sub(E::buf_len("a"), u(1)))),
                ],
            ),
        )
        .run([("a", noise(1, 9))])
        .run([("a", noise(77, 10))]),
        case(
            "runtime_sized_retained",
            vec![state("data", 0, U32, 0)],
            32,
            whole("data", vec![N::store("data", id(), E::add(own("data"), E::buf_len("data")))]),
        )
        .run([("data", noise(5, 11))])
        .run([("data", noise(150, 12))])
        .on([5, 1, 1]),
        case(
            "uniform_scale",
            vec![a(), BufferDecl::uniform("params", 1, U32).with_count(2), output("out", 2, U32, 10)],
            16,
            rows(10, vec![E::add(E::mul(own("a"), E::load("params", u(0))), E::load("params", u(1)))]),
        )
        .run([("a", noise(10, 13)), ("params", words([3, 1000]))]),
        case(
            "uniform_table",
            vec![BufferDecl::uniform("table", 0, F32).with_count(5), output("out", 1, F32, 20)],
            8,
            rows(20, vec![E::load("table", E::rem(id(), u(5)))]),
        )
        .run([("table", floats([0.5, -1.0, 3.25, 1e9, 7.0]))]),
        case(
            "bounds_load",
            vec![a(), input("at", 1, U32, 8), output("out", 2, U32, 8)],
            8,
            rows(8, vec![E::load("a", own("at"))]),
        )
        .run([("a", noise(10, 14)), ("at", words([0, 9, 10, 11, 64, 0x4000_0000, 0x4000_0001, u32::MAX]))]),
        case(
            "bounds_store",
            vec![input("at", 0, U32, 8), output("out", 1, U32, 10)],
            8,
            below(8, vec![N::store("out", own("at"), E::add(id(), u(1)))]),
        )
        .run([("at", words([0, 8, 10, 11, 64, 0x4000_0002, 0x8000_0003, u32::MAX]))]),
        case(
            "bounds_unguarded_tail",
            vec![a(), output("out", 1, U32, 13)],
            64,
            vec![N::store("out", id(), E::add(own("a"), u(1)))],
        )
        .run([("a", noise(10, 15))]),
        // vyre can emit fused nodes only if what they pass on does not depend on the invocation id.
        graph(
            "graph_fused",
            vec![
                Program::wrapped(
                    vec![input("a", 0, U32, 1), state("b", 1, U32, 1).with_pipeline_live_out(true)],
                    [1, 1, 1],
                    vec![N::store("b", u(0), E::mul(E::load("a", u(0)), u(3)))],
                ),
                Program::wrapped(
                    vec![input("b", 0, U32, 1), output("out", 1, U32, 1)],
                    [1, 1, 1],
                    vec![N::store("out", u(0), E::add(E::load("b", u(0)), u(5)))],
                ),
            ],
        )
        .run([("a", noise(1, 16))]),
        // A barrier stops vyre from fusing the stages, so each becomes a module.
        graph(
            "graph_three_modules",
            vec![
                stage("a", "b", 3, vec![]),
                stage(
                    "b",
                    "c",
                    5,
                    vec![N::barrier(), N::if_then(E::eq(own("b"), u(301)), vec![N::trap(id(), "second stage")])],
                ),
                stage("c", "out", 7, vec![]),
            ],
        )
        .run([("a", noise(64, 17))])
        .run([("a", words(60..124))]),
    ]
}

/// to = from * factor + 1, after `first`.
fn stage(from: &str, to: &str, factor: u32, mut first: Vec<N>) -> Program {
    first.push(N::store(to, id(), E::add(E::mul(own(from), u(factor)), u(1))));
    let result = if to == "out" { output(to, 1, U32, 64) } else { state(to, 1, U32, 64).with_pipeline_live_out(true) };
    Program::wrapped(vec![input(from, 0, U32, 64), result], [32, 1, 1], first)
}
