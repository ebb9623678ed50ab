// Package vkcompute runs WGSL compute kernels on a GPU, through Vulkan and without cgo.
//
// [Open] a [Device], [Device.Compile] a [Kernel], and [Kernel.Run] it over a [Grid] with Go slices bound by name:
// see [In], [Out], [InOut] and [Value]. To keep data on the GPU between calls, bind a buffer of package resident with
// [Resident]. Textures take Go images, with [InImage] and [OutImage], or stay on the GPU, with [Texture].
// A [Batch] puts many dispatches and transfers in one submit, and a [Recording] replays one.
// Wherever there is Run there is also Start, which returns a pending result of package readback instead of waiting.
//
// # Errors
//
// A fault in a kernel comes back as a *trapsidecar.Error, and the output slices are then left untouched. An error in
// WGSL holds a *spirv.Error. All other errors are those of package vkerr. Arguments are checked before anything is
// submitted.
//
// # Concurrency and cancellation
//
// Every type but [Batch] is safe for concurrent use. Work runs in the order of its submission. A context stops only
// the wait: the device finishes what was submitted, and its memory is released then. Once a call has returned, for
// any reason, nothing touches the slices that it was given; the outputs of Start are written only by an await.
// A call whose context has no deadline gives up after 30 seconds, or the time set by [WithTimeout].
package vkcompute
