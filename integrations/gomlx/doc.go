// Package gomlx is a Vulkan backend for GoMLX. Importing it registers the backend "vulkan" with
// [github.com/gomlx/compute]:
//
//	import _ "github.com/vkcompute/vkcompute/integrations/gomlx"
//
// GOMLX_BACKEND=vulkan then picks the best device, and vulkan:1 the second that Vulkan lists. [New] describes the rest
// of the configuration.
//
// Errors wrap those of packages vkerr and trapsidecar. Errors and profiles name an operation by its method and its
// position in the graph's builder, as in "Log#12".
package gomlx

// A builder only notes operations, with their possibly dynamic shapes (operation.go). Once the shapes are known, each
// stretch of them that needs nothing from the host becomes a stage (stage.go): its operations expand to a graph of
// package ir, which package schedule fuses and orders, package kernel writes WGSL for, and package runner records.
