// What the host chooses for every kernel. A kernel reads its own choices from constants too.

// T is the type that arithmetic on the element is done in. element.wesl has the type that it is stored as.
@if(F32 || F16 || BF16) alias T = f32;
@elif(F64) alias T = f64;
@elif(U64) alias T = u64;
@elif(I64) alias T = i64;
@elif(I32 || I8) alias T = i32;
@else alias T = u32;

alias Quad = vec4<T>;

// WIDTH is the invocations in a workgroup.
const WIDTH: u32 = constants::WIDTH;
