// Package vk binds the part of Vulkan that compute work needs, without cgo.
//
// It has two layers. [Table] holds the calls themselves, as typed Go functions that a test or a tracer can wrap. Its
// structs, enumerations and flags are those of vulkan_core.h, named without "Vk", "VK_" and "_BIT"; the caller sets
// SType. Above it, [Adapters] describes the machine's devices and [Open] makes a [Context] on one of them.
//
// Most programs need neither: package vkcompute opens a device by itself. Only 64-bit targets are supported.
package vk
