// Package vkcompute runs WGSL compute kernels on a GPU, through Vulkan and without cgo.
//
// A kernel is a function that the GPU calls once for each element of your data. [Open] a [Device], compile a [Kernel]
// with [Device.Compile], and run it on Go slices, which are matched to the shader's variables by name:
//
//	src, dst := []uint32{1, 2, 3}, make([]uint32, 3)
//	check(kernel.Run(ctx, vkcompute.Threads(len(dst)), vkcompute.In("src", src), vkcompute.Out("dst", dst)))
//
// The example of [Kernel.Run] has the rest of this program. From there:
//
//   - [InImage] and [OutImage] pass Go images as textures.
//   - [Resident] and [Texture] pass data that stays on the GPU between calls. Package resident makes it.
//   - A [Batch] sends many steps to the GPU at once, and a [Recording] repeats a batch cheaply.
//   - Start is Run without the wait. It returns a pending result of package readback.
//   - Package shaders has ready-made kernels, and package pool spreads jobs over several GPUs.
//
// # Errors
//
// A fault in a kernel comes back as a *trapsidecar.Error, and the output slices and images are then left untouched.
// The error for a mistake in WGSL wraps a *spirv.Error. All other errors are those of package vkerr. Arguments are
// checked before anything runs.
//
// # Concurrency and cancellation
//
// Every type but [Batch] is safe for concurrent use, and work runs in the order in which it was submitted.
//
// A context stops only your wait. The GPU finishes the work, whose memory is then released. Once a call has returned,
// for any reason, nothing touches its slices or images. The outputs of Start are written only when you wait for them.
// A call whose context has no deadline gives up after 30 seconds, or the time set by [WithTimeout].
package vkcompute
