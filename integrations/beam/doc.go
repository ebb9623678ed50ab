// Package vkbeam runs GPU kernels inside pipelines of Apache Beam's Go SDK.
//
// [Map] applies a [Program] to each element of a PCollection. The program travels to the workers inside the pipeline.
// There, elements are gathered into batches, which run on a pool of all the process's GPUs. Each element comes out
// once, with its key, windows, pane and timestamp: as a result or, if it trapped, as a [DeadLetter].
//
// # The kernel
//
// An element is a record of fixed size, such as a float32 or a struct, or a slice of records. The kernel sees a batch:
//
//   - The one binding that it writes is the output: an array with the results in order, which starts as zeros.
//   - The one binding that it only reads, apart from those below, is the input: an array with the elements in order.
//     If there is no such binding, the output starts as the input, and the kernel works in place.
//   - If the elements are slices, a binding named spans, an array<vec2u>, says where each starts and how long it is.
//   - [WithValue] and [WithSlice] supply any others.
//
// A result must depend on its own element alone, since a batch may end at any element and may run more than once.
//
// # Counters
//
// The namespace "vkbeam" has four counters: batches, dead_letters, reruns (runs of a part of a batch, to find the
// elements that trap) and retries (runs that were repeated because a device was lost).
package vkbeam
