package shaders

import (
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/resident"
)

// uncleared is [resident.Temp] without the zeros, which cost a pass over the memory and a barrier. Nothing of it may
// reach a result before a step has written it.
func uncleared[T any](n int) *resident.Buffer[T] {
	return (*resident.Buffer[T])(resources.NewUnclearedTemp(rawbytes.Count[T](n)))
}
