//! Atomics, workgroup memory and subgroups.

use super::*;

pub fn all() -> Vec<Case> {
    let a = || input("a", 0, U32, 128);
    let data = |case: Case| case.run([("a", noise(128, 1))]);
    let tile = |index| E::load("tile", index);
    let local = E::local_x;
    let leader = |body| N::if_then(E::eq(E::subgroup_local_id(), u(0)), body);
    let mut tree = vec![N::store("tile", local(), own("a")), N::barrier()];
    for stride in [32, 16, 8, 4, 2, 1] {
        let sum = E::add(tile(local()), tile(E::add(local(), u(stride))));
        tree.extend([N::if_then(E::lt(local(), u(stride)), vec![N::store("tile", local(), sum)]), N::barrier()]);
    }
    tree.push(N::if_then(E::eq(local(), u(0)), vec![N::store("out", E::workgroup_x(), tile(u(0)))]));
    vec![
        data(case(
            "atomic_histogram",
            vec![a(), output("out", 1, U32, 16)],
            32,
            vec![N::let_bind("old", E::atomic_add("out", E::shr(own("a"), u(28)), u(1)))],
        )),
        case(
            "atomic_folds",
            vec![a(), state("folds", 1, U32, 5)],
            64,
            vec![
                N::let_bind("v", own("a")),
                N::let_bind("r0", E::atomic_min("folds", u(0), var("v"))),
                N::let_bind("r1", E::atomic_max("folds", u(1), var("v"))),
                N::let_bind("r2", E::atomic_and("folds", u(2), E::bitor(var("v"), u(0x0F0F)))),
                N::let_bind("r3", E::atomic_or("folds", u(3), E::bitand(var("v"), u(0xF0F0)))),
                N::let_bind("r4", E::atomic_xor("folds", u(4), var("v"))),
            ],
        )
        .run([("a", noise(128, 2)), ("folds", words([u32::MAX, 0, u32::MAX, 1, 5]))]),
        case(
            "atomic_exchanges",
            vec![state("cells", 0, U32, 32), output("out", 1, U32, 64)],
            32,
            rows(
                32,
                vec![E::atomic_compare_exchange("cells", id(), u(2), u(99)), E::atomic_exchange("cells", id(), id())],
            ),
        )
        .run([("cells", words((0..32).map(|i| i % 3)))]),
        case(
            "atomic_out_of_bounds",
            vec![a(), output("out", 1, U32, 4)],
            64,
            vec![N::let_bind("old", E::atomic_add("out", E::bitand(own("a"), u(7)), u(1)))],
        )
        .run([("a", noise(128, 3))]),
        data(case(
            "workgroup_reverse",
            vec![a(), BufferDecl::workgroup("tile", 32, U32), output("out", 1, U32, 128)],
            32,
            vec![
                N::store("tile", local(), own("a")),
                N::barrier(),
                N::store("out", id(), tile(E::sub(u(31), local()))),
            ],
        )),
        data(case(
            "workgroup_tree_sum",
            vec![a(), BufferDecl::workgroup("tile", 64, U32), output("out", 1, U32, 2)],
            64,
            tree,
        ))
        .on([2, 1, 1]),
        data(case(
            "workgroup_starts_zeroed",
            vec![a(), BufferDecl::workgroup("tile", 64, U32), output("out", 1, U32, 128)],
            32,
            vec![
                N::store("tile", E::mul(local(), u(2)), own("a")),
                N::barrier(),
                N::store("out", id(), tile(E::add(local(), u(7)))),
            ],
        )),
        data(case(
            "subgroup_reductions",
            vec![a(), output("out", 1, U32, 4)],
            64,
            vec![
                N::let_bind("sum", E::subgroup_add(own("a"))),
                N::let_bind("most", E::subgroup_max(own("a"))),
                N::let_bind("parity", E::subgroup_xor(own("a"))),
                N::let_bind("any", E::subgroup_or(E::shl(u(1), E::shr(own("a"), u(28))))),
                leader(vec![
                    N::let_bind("r0", E::atomic_add("out", u(0), var("sum"))),
                    N::let_bind("r1", E::atomic_max("out", u(1), var("most"))),
                    N::let_bind("r2", E::atomic_xor("out", u(2), var("parity"))),
                    N::let_bind("r3", E::atomic_or("out", u(3), var("any"))),
                ]),
            ],
        )),
        data(case(
            "subgroup_shuffle",
            vec![a(), output("out", 1, U32, 128)],
            64,
            vec![
                N::let_bind("other", E::subgroup_shuffle(own("a"), E::bitxor(E::subgroup_local_id(), u(3)))),
                N::store("out", id(), var("other")),
            ],
        )),
        // A ballot holds 32 lanes, so the workgroup is no wider.
        data(case(
            "subgroup_ballot",
            vec![a(), output("out", 1, U32, 1)],
            32,
            vec![
                N::let_bind("votes", E::subgroup_ballot(E::gt(own("a"), u(0x6000_0000)))),
                leader(vec![N::let_bind("old", E::atomic_add("out", u(0), E::popcount(var("votes"))))]),
            ],
        )),
    ]
}
