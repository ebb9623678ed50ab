package writer

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

func (w *writer) declareImage(channel ir.TypeID, image *ir.Image) id {
	use := uint32(spv.ForSampling)
	if image.Storage {
		use = spv.ForStorage
	}
	switch {
	case image.Dim == spv.Dim1D && image.Storage:
		w.require(spv.CapImage1D)
	case image.Dim == spv.Dim1D:
		w.require(spv.CapSampled1D)
	case image.Dim == spv.DimCube && image.Arrayed:
		w.require(spv.CapSampledCubeArray)
	}
	w.require(image.Format.Capability())
	return w.declare(spv.OpTypeImage,
		w.typeID(channel), uint32(image.Dim), bit(image.Depth), bit(image.Arrayed), bit(image.Multisampled), use, uint32(image.Format))
}

// handle loads a texture or a sampler from its variable.
func (w *writer) handle(variable ir.Value) id {
	return w.emit(spv.OpLoad, w.m.TypeOf(variable), w.value(variable))
}

func (w *writer) imageQuery(op spv.Op, t ir.TypeID, variable ir.Value) id {
	if w.m.ImageOf(variable) == nil { // a sampler
		return w.launchWord(w.m.Variable(variable).SizeWord)
	}
	w.require(spv.CapImageQuery)
	if image := w.m.ImageOf(variable); op == spv.OpImageQuerySize && !image.Storage && !image.Multisampled {
		return w.emit(spv.OpImageQuerySizeLod, t, w.handle(variable), w.uint(0))
	}
	return w.emit(op, t, w.handle(variable))
}

func (w *writer) imageRead(v ir.Value) id {
	op, operands, values := w.m.ImageOperands(v)
	variable, args := w.m.Args(v)[0], w.m.Args(v)[1:]
	image := w.handle(variable)
	if sampler := w.m.SamplerOf(v); sampler != 0 {
		image, args = w.emitTyped(spv.OpSampledImage, w.sampledImageType(w.m.TypeOf(variable)), image, w.handle(sampler)), args[1:]
	}
	words := w.with(args[:len(args)-values], image)
	if operands != 0 {
		words = append(words, uint32(operands))
	}
	for _, arg := range args[len(args)-values:] {
		words = append(words, w.value(arg))
	}
	return w.emit(op, w.m.TypeOf(v), w.withTexelAccess(variable, spv.ImageMakeVisible, words)...)
}

func (w *writer) sampledImageType(image ir.TypeID) id {
	if w.sampledImages == nil {
		w.sampledImages = map[ir.TypeID]id{}
	}
	if w.sampledImages[image] == 0 {
		w.sampledImages[image] = w.declare(spv.OpTypeSampledImage, w.typeID(image))
	}
	return w.sampledImages[image]
}

func (w *writer) imageWrite(args []ir.Value) {
	w.code.put(spv.OpImageWrite, w.withTexelAccess(args[0], spv.ImageMakeAvailable, w.with(args[1:], w.handle(args[0])))...)
}

func (w *writer) imageAtomic(op spv.Op, variable, position, value ir.Value) {
	t := w.m.TypeOf(value)
	if t.Bits() == 64 {
		w.require(spv.CapInt64Atomics)
	}
	texel := w.emitTyped(spv.OpImageTexelPointer, w.pointer(spv.ImageTexel, w.typeID(t)), w.value(variable), w.value(position), w.uint(0))
	w.emit(op, t, texel, w.uint(uint32(spv.ScopeDevice)), w.uint(uint32(spv.Relaxed)), w.value(value))
}
