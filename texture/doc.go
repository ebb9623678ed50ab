// Package texture describes textures and samplers. A texture is an image on the GPU, with a [Shape] and a [Format].
// A [Sampler] says how a kernel reads between its pixels. All are plain values, and need no device.
//
// Package vkcompute binds Go images and slices to a kernel's textures, and package resident keeps textures on a device.
// docs/textures.md shows both.
package texture
