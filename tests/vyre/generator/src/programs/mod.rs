//! The programs, and shorthand for writing them. A name starts with the feature that the program is there for.
//!
//! No result may depend on the order of invocations or on the subgroup size, and a run traps in at most one lane.

mod arithmetic;
mod buffers;
mod control;
mod cooperation;

pub use vyre_foundation::ir::{
    BufferAccess, BufferDecl, DataType,
    DataType::{Bool, F32, I16, I32, I8, U16, U32, U64, U8},
    Expr as E, Node as N, Program,
};

use crate::export::{Case, Run};

pub fn all() -> Vec<Case> {
    [arithmetic::all(), buffers::all(), control::all(), cooperation::all()].into_iter().flatten().collect()
}

pub fn case(name: &str, buffers: Vec<BufferDecl>, workgroup: u32, body: Vec<N>) -> Case {
    graph(name, vec![Program::wrapped(buffers, [workgroup, 1, 1], body)])
}

pub fn graph(name: &str, programs: Vec<Program>) -> Case {
    Case { name: name.into(), programs, ..Case::default() }
}

impl Case {
    pub fn run<const K: usize>(mut self, inputs: [(&str, Vec<u8>); K]) -> Self {
        self.runs.push(Run { inputs: inputs.map(|(name, bytes)| (name.into(), bytes)).into(), grid: None });
        self
    }

    /// Sets the grid of the latest run.
    pub fn on(mut self, grid: [u32; 3]) -> Self {
        self.runs.last_mut().unwrap().grid = Some(grid);
        self
    }

    pub fn within(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }
}

pub fn input(name: &str, binding: u32, element: DataType, count: u32) -> BufferDecl {
    BufferDecl::read(name, binding, element).with_count(count)
}

pub fn output(name: &str, binding: u32, element: DataType, count: u32) -> BufferDecl {
    BufferDecl::output(name, binding, element).with_count(count)
}

pub fn write_only(name: &str, binding: u32, element: DataType, count: u32) -> BufferDecl {
    BufferDecl::storage(name, binding, BufferAccess::WriteOnly, element).with_count(count)
}

pub fn state(name: &str, binding: u32, element: DataType, count: u32) -> BufferDecl {
    BufferDecl::read_write(name, binding, element).with_count(count)
}

pub fn id() -> E {
    E::gid_x()
}

pub fn u(value: u32) -> E {
    E::u32(value)
}

pub fn var(name: &str) -> E {
    E::var(name)
}

/// This invocation's element of a buffer.
pub fn own(buffer: &str) -> E {
    E::load(buffer, id())
}

pub fn below(count: u32, body: Vec<N>) -> Vec<N> {
    vec![N::if_then(E::lt(id(), u(count)), body)]
}

/// Stores each result in its own row of `out`, whose rows are `count` long.
pub fn rows(count: u32, results: Vec<E>) -> Vec<N> {
    let store = |(row, result)| N::store("out", E::add(id(), u(row * count)), result);
    below(count, (0..).zip(results).map(store).collect())
}

pub fn words(values: impl IntoIterator<Item = u32>) -> Vec<u8> {
    values.into_iter().flat_map(u32::to_le_bytes).collect()
}

pub fn floats(values: impl IntoIterator<Item = f32>) -> Vec<u8> {
    words(values.into_iter().map(f32::to_bits))
}

/// Words that look random and are the same every time.
pub fn noise(count: u32, seed: u32) -> Vec<u8> {
    words((1..=count).map(|i| (i + 977 * seed).wrapping_mul(0x9E37_79B9).rotate_left(13).wrapping_mul(0x85EB_CA6B)))
}
