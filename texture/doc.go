// Package texture describes textures and samplers. It holds plain values, and needs no device.
//
// Package vkcompute binds Go images and slices to a kernel's textures, and package resident keeps textures on a device.
// docs/textures.md shows both.
package texture
