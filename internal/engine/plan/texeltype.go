package plan

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/vkerr"
)

// checkPacked refuses length bytes of a Go type unless they are the texels of a shape that a device supports.
func checkPacked(name string, shape texture.Shape, element reflect.Type, length int64) error {
	if err := checkTexelType(name, shape.Format, element); err != nil {
		return err
	}
	texelLayout, _ := texel.LayoutOf(shape.Format)
	whole, unit := resources.Part{Shape: shape}, int64(element.Size())
	need := int64(whole.Texels()) * int64(texelLayout.Size())
	if length == need {
		return nil
	}
	levels := ""
	if shape.Levels > 1 {
		levels = fmt.Sprintf(" with %d levels", shape.Levels)
	}
	return &vkerr.ArgumentError{Name: name, Fix: "give exactly that many, with no gaps between the rows",
		Problem: fmt.Sprintf("it has %d values of %v, and %s texels of %v%s take %d", length/unit, element, resources.SizeText(shape), shape.Format, levels, need/unit)}
}

// checkTexelType accepts a texel, one channel, an unsigned integer in which a texel's channels are packed, and byte.
func checkTexelType(name string, format texture.Format, element reflect.Type) error {
	if err := layout.Plain(element); err != nil || element.Kind() == reflect.Uint8 {
		return err
	}
	l, _ := texel.LayoutOf(format)
	channel, size := channelOf(l), int(element.Size())
	isPacked := l.Channels() > 1 && l.Number != texel.Float && element.Kind() == unsignedKinds[l.Size()]
	if isPacked || scalarOf(element) == channel.kind && (size == l.Size() || size == channel.size) {
		return nil
	}
	fix := "use " + channel.name
	if count := l.Size() / channel.size; count > 1 {
		fix = fmt.Sprintf("use [%d]%s or a struct like it for a texel, or %[2]s for a channel", count, channel.name)
	}
	return &vkerr.LayoutError{Binding: name, GoType: element.String(), WGSLType: format.String(),
		Problem: "it is neither a texel nor a channel of that format", Fix: fix + "; raw bytes fit any format"}
}

var (
	unsignedKinds = map[int]reflect.Kind{1: reflect.Uint8, 2: reflect.Uint16, 4: reflect.Uint32, 8: reflect.Uint64}
	signedKinds   = map[int]reflect.Kind{1: reflect.Int8, 2: reflect.Int16, 4: reflect.Int32}
)

// goChannel is the Go type of a channel, or of a whole texel whose channels are not whole bytes.
type goChannel struct {
	kind reflect.Kind
	size int
	name string
}

func channelOf(l texel.Layout) goChannel {
	size := int(l.Bits[0]) / 8
	kind := unsignedKinds[size]
	switch {
	case l.Bits[0]%8 != 0:
		size, kind = l.Size(), unsignedKinds[l.Size()]
	case l.Number == texel.Float && size == 2:
		return goChannel{kind, size, "vkcompute.Float16"}
	case l.Number == texel.Float:
		kind = reflect.Float32
	case l.Number == texel.Snorm || l.Number == texel.Sint:
		kind = signedKinds[size]
	}
	return goChannel{kind, size, kind.String()}
}

// scalars maps each struct type seen to what scalarOf gives.
var scalars sync.Map

// scalarOf gives the one kind of number that a plain type consists of, or reflect.Invalid.
func scalarOf(t reflect.Type) reflect.Kind {
	switch t.Kind() {
	case reflect.Array:
		return scalarOf(t.Elem())
	case reflect.Struct:
		kind, known := scalars.Load(t)
		if !known {
			kind = scalarOfFields(t)
			scalars.Store(t, kind)
		}
		return kind.(reflect.Kind)
	}
	return t.Kind()
}

func scalarOfFields(t reflect.Type) (kind reflect.Kind) {
	seen := false
	for field := range t.Fields() {
		if field.Type.Size() == 0 {
			continue
		}
		own := scalarOf(field.Type)
		if seen && own != kind {
			return reflect.Invalid
		}
		kind, seen = own, true
	}
	return kind
}
