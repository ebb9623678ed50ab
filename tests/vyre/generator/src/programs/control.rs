//! Loops, grids of several dimensions, and traps.

use super::*;

pub fn all() -> Vec<Case> {
    let io = |count| vec![input("a", 0, U32, count), output("out", 1, U32, count)];
    let add_to = |name: &str, value| N::assign(name, E::add(var(name), value));
    let trap_if = |value, address, tag: &str| N::if_then(E::eq(own("a"), u(value)), vec![N::trap(address, tag)]);
    let with = |lane, value| words((0..40).map(|i| if i == lane { value } else { 0 }));
    let cell = |buffer, row, column| E::load(buffer, E::add(E::mul(row, u(12)), column));
    let plane = E::add(E::mul(E::gid_z(), u(4)), E::gid_y());
    vec![
        case(
            "loop_prefix_sum",
            io(50),
            32,
            below(
                50,
                vec![
                    N::let_bind("sum", u(0)),
                    N::loop_for("i", u(0), E::add(id(), u(1)), vec![add_to("sum", E::load("a", var("i")))]),
                    N::store("out", id(), var("sum")),
                ],
            ),
        )
        .run([("a", noise(50, 1))]),
        case(
            "loop_collatz",
            io(40),
            64,
            below(
                40,
                vec![
                    N::let_bind("n", own("a")),
                    N::let_bind("steps", u(0)),
                    N::loop_for(
                        "i",
                        u(0),
                        u(150),
                        vec![N::if_then(
                            E::gt(var("n"), u(1)),
                            vec![
                                N::if_then_else(
                                    E::eq(E::bitand(var("n"), u(1)), u(0)),
                                    vec![N::assign("n", E::shr(var("n"), u(1)))],
                                    vec![N::assign("n", E::add(E::mul(var("n"), u(3)), u(1)))],
                                ),
                                add_to("steps", u(1)),
                            ],
                        )],
                    ),
                    N::store("out", id(), var("steps")),
                ],
            ),
        )
        .run([("a", words(1..41))]),
        case(
            "loop_nested_return",
            io(30),
            16,
            below(
                30,
                vec![N::loop_for(
                    "i",
                    u(2),
                    u(20),
                    vec![N::loop_for(
                        "j",
                        var("i"),
                        u(20),
                        vec![N::if_then(
                            E::eq(E::mul(var("i"), var("j")), own("a")),
                            vec![N::store("out", id(), var("i")), N::return_()],
                        )],
                    )],
                )],
            ),
        )
        .run([("a", words(20..50))]),
        graph(
            "grid_2d_matmul",
            vec![Program::wrapped(
                vec![input("a", 0, F32, 144), input("b", 1, F32, 144), output("out", 2, F32, 144)],
                [8, 8, 1],
                vec![N::if_then(
                    E::and(E::lt(id(), u(12)), E::lt(E::gid_y(), u(12))),
                    vec![
                        N::let_bind("sum", E::f32(0.0)),
                        N::loop_for(
                            "k",
                            u(0),
                            u(12),
                            vec![add_to("sum", E::mul(cell("a", E::gid_y(), var("k")), cell("b", var("k"), id())))],
                        ),
                        N::store("out", E::add(E::mul(E::gid_y(), u(12)), id()), var("sum")),
                    ],
                )],
            )],
        )
        .run([
            ("a", floats((0..144).map(|i| (i % 7) as f32 + 0.5))),
            ("b", floats((0..144).map(|i| (i % 11) as f32 - 3.25))),
        ]),
        graph(
            "grid_3d_ids",
            vec![Program::wrapped(
                vec![output("out", 0, U32, 64)],
                [2, 2, 2],
                vec![N::store(
                    "out",
                    E::add(E::mul(plane, u(4)), id()),
                    E::add(E::mul(E::workgroup_z(), u(100)), E::add(E::mul(E::local_y(), u(10)), E::workgroup_x())),
                )],
            )],
        )
        .run([])
        .run([])
        .on([2, 2, 1]),
        case(
            "trap_one_tag",
            io(40),
            16,
            below(40, vec![trap_if(1, E::add(id(), u(1000)), "bad input"), N::store("out", id(), id())]),
        )
        .run([("a", with(33, 1))])
        .run([("a", with(0, 0))]),
        // Codes go to a body's own traps before those of the bodies in it, so "last" is numbered before "nested".
        case(
            "trap_several_tags",
            io(40),
            16,
            below(
                40,
                vec![
                    N::if_then(
                        E::ge(own("a"), u(3)),
                        vec![trap_if(3, u(33), "nested"), trap_if(5, u(55), "first"), N::trap(u(u32::MAX), "last")],
                    ),
                    trap_if(1, u(11), "first"),
                    trap_if(2, id(), "a \"quoted\" tag, with ü"),
                    N::store("out", id(), id()),
                ],
            ),
        )
        .run([("a", with(3, 1))])
        .run([("a", with(17, 2))])
        .run([("a", with(39, 3))])
        .run([("a", with(0, 4))])
        .run([("a", with(21, 5))])
        .run([("a", with(0, 0))]),
        case(
            "trap_in_loop_with_state",
            vec![input("a", 3, U32, 40), state("total", 7, U32, 40)],
            8,
            below(
                40,
                vec![N::loop_for(
                    "i",
                    u(0),
                    own("a"),
                    vec![
                        N::if_then(E::ge(var("i"), u(9)), vec![N::trap(var("i"), "too many passes")]),
                        N::store("total", id(), E::add(own("total"), var("i"))),
                    ],
                )],
            ),
        )
        .run([("a", with(12, 9)), ("total", noise(40, 2))])
        .run([("a", with(12, 10)), ("total", noise(40, 2))]),
        case("trap_without_outputs", vec![input("a", 0, U32, 40)], 8, vec![trap_if(7, id(), "seven")])
            .run([("a", with(38, 7))])
            .run([("a", with(38, 6))]),
    ]
}
