// What the host chooses for every kernel. A kernel reads its own choices from constants too.

// T is the element. Integers of both signs add and multiply alike, as u32.
@if(FLOATS) alias T = f32;
@else alias T = u32;

alias Quad = vec4<T>;

// WIDTH is the invocations in a workgroup.
const WIDTH: u32 = constants::WIDTH;
