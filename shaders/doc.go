// Package shaders holds ready-made kernels. For data there are reductions, scans, sorts, top-k, group-by, gather and
// scatter, and searches. For models there are matrix products, softmax, norms, attention and nearest neighbours.
// [Map] and [MapReduce] run an expression of your own.
//
// Each job comes in two forms. [Sort], for example, takes slices: it sends them to the device, waits, and brings the result
// back. [AddSort] takes resident buffers, and adds its steps to a batch, where they mix with other kernels and
// transfers and may be recorded. Outputs come before inputs, as in copy. On slices, a function that picks or groups
// elements, such as [Compact], [TopK] or [Unique], returns new slices instead. Any length from 0 up is accepted.
//
// A call costs tens of microseconds, and a slice must travel to the GPU and back, so small jobs are faster in plain Go.
// docs/kernels.md gives the measured sizes from which a GPU pays.
//
// # Buffers
//
// A buffer may be a [resident.Temp], or a slice of a buffer that starts at a multiple of 256 bytes. A buffer that only
// receives a count may start anywhere. If a buffer is longer than the job needs, the rest of it is left alone.
// An output must not overlap another argument, unless its function says so.
//
// Where a comment says that something must "fit a binding", it must be no larger than the device's
// maxStorageBufferRange, which is at least 128 MiB.
//
// # Errors
//
// An Add function checks lengths and limits. If it returns an error, it has added nothing. What is wrong with a buffer
// itself, such as being freed or misaligned, is reported when the batch runs. Errors are those of package vkerr, but a bad
// index in a buffer is a *trapsidecar.Error.
//
// # Numbers
//
// Integer sums and products wrap, as in Go. Float sums and products are not formed from left to right, so they may
// round differently from a loop, but the same way on every run on one device. A device may flush subnormal numbers to
// zero in them, and Vulkan does not promise that they keep infinities and NaNs. Whatever only compares or moves floats
// works on their bits, and is exact on every device.
//
// # Kernels
//
// A kernel is compiled when a device first needs it, or ahead of that by [WarmUp], and kept until the device is closed.
// After [vkcompute.Device.Recover] it is compiled again. All functions are safe for concurrent use, as long as
// no two goroutines add to the same batch.
package shaders
