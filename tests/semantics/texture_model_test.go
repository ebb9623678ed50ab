package semantics

import (
	"image"
	"maps"
	"slices"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
)

// A model of textures in plain Go, which does a batch's steps one by one on bytes.

// store is a texture, a buffer, a slice or an image. Only the fields of its kind are set.
type store struct {
	// bytes is what the store should hold. A temporary texture keeps zeros here.
	bytes []byte

	texture *resident.Texture
	isTemp  bool
	buffer  *resident.Buffer[byte]
	// host is a slice, or the memory of the whole image that imageOver cuts a part from.
	host      []byte
	imageOver func(memory []byte) image.Image
	image     image.Image

	// twin makes another store that a replay can swap in.
	twin func() *store
}

func (s *store) owner() *store { return s }

func (s *store) swapFor(other *store) vkc.Swap {
	switch {
	case s.texture != nil:
		return vkc.SwapTexture(s.texture, other.texture)
	case s.buffer != nil:
		return vkc.SwapBuffer(s.buffer, other.buffer)
	case s.image != nil:
		return vkc.SwapImage(s.image, other.image)
	}
	return vkc.SwapSlice(s.host, other.host)
}

// forecast is what one run does to the stores that it uses.
type forecast struct {
	swapped map[*store]*store
	after   map[*store][]byte
	traps   bool
}

func (f *forecast) actual(s *store) *store {
	if other := f.swapped[s]; other != nil {
		return other
	}
	return s
}

func (f *forecast) memory(s *store) []byte {
	if s = f.actual(s); f.after[s] == nil {
		f.after[s] = slices.Clone(s.bytes)
	}
	return f.after[s]
}

// commit has the stores expect what the run leaves in them.
func (f *forecast) commit(rollsBack bool) {
	maps.DeleteFunc(f.after, func(s *store, _ []byte) bool { return s.isTemp || f.traps && (rollsBack || s.host != nil) })
	for s, after := range f.after {
		s.bytes = after
	}
}

// texelSource is a place whose packed texels a step can read or replace.
type texelSource interface {
	owner() *store
	load(*forecast) []byte
	save(*forecast, []byte)
}

// byteRange is a part of a slice or a buffer.
type byteRange struct {
	*store
	from, to int
}

func (r byteRange) load(f *forecast) []byte       { return slices.Clone(f.memory(r.store)[r.from:r.to]) }
func (r byteRange) save(f *forecast, data []byte) { copy(f.memory(r.store)[r.from:r.to], data) }

// imageAs is an image as texels of a format. Package hostimage, whose own tests compare it with package color,
// converts all of it at once.
type imageAs struct {
	*store
	format texture.Format
}

func (i imageAs) converter(f *forecast) hostimage.Image {
	im, err := hostimage.Of("", f.actual(i.store).imageOver(f.memory(i.store)))
	if err != nil {
		panic(err)
	}
	return im
}

func (i imageAs) load(f *forecast) []byte {
	im := i.converter(f)
	data := make([]byte, im.Width*im.Height*texelBytes(i.format))
	im.ToTexels(data, i.format, 0, im.Height)
	return data
}

func (i imageAs) save(f *forecast, data []byte) {
	im := i.converter(f)
	im.FromTexels(data, i.format, 0, im.Height)
}

func texelBytes(format texture.Format) int {
	layout, _ := texel.LayoutOf(format)
	return layout.Size()
}

// levelBox is all of one level of a complete shape.
func levelBox(s texture.Shape, level int) texture.Region {
	return texture.Region{Width: max(s.Width>>level, 1), Height: max(s.Height>>level, 1), Depth: max(s.Depth>>level, 1) * s.Layers}
}

func texelsIn(box texture.Region) int { return box.Width * box.Height * box.Depth }

// texturePart is a view of a texture, with a box in each of its levels.
type texturePart struct {
	*store
	view  *resident.Texture
	level int
	boxes []texture.Region
}

// rows yields the part's rows in their packed order.
func (p texturePart) rows(f *forecast, yield func(row []byte)) {
	shape, memory := p.texture.Shape(), f.memory(p.store)
	size := texelBytes(shape.Format)
	for level := range p.level + len(p.boxes) {
		all := levelBox(shape, level)
		if level >= p.level {
			box := p.boxes[level-p.level]
			for i := range box.Height * box.Depth {
				y, z := box.Y+i%box.Height, box.Z+i/box.Height
				yield(memory[((z*all.Height+y)*all.Width+box.X)*size:][:box.Width*size])
			}
		}
		memory = memory[texelsIn(all)*size:]
	}
}

func (p texturePart) load(f *forecast) (data []byte) {
	p.rows(f, func(row []byte) { data = append(data, row...) })
	return data
}

func (p texturePart) save(f *forecast, data []byte) {
	p.rows(f, func(row []byte) { data = data[copy(row, data):] })
}

func (p texturePart) size() int { return packedSize(p.view.Shape()) }

func (p texturePart) overlaps(other texturePart) bool {
	for i, a := range p.boxes {
		if j := p.level + i - other.level; p.store == other.store && j >= 0 && j < len(other.boxes) {
			b := other.boxes[j]
			if a.X < b.X+b.Width && b.X < a.X+a.Width && a.Y < b.Y+b.Height && b.Y < a.Y+a.Height && a.Z < b.Z+b.Depth && b.Z < a.Z+a.Depth {
				return true
			}
		}
	}
	return false
}

// tileSource fills dst with copies of the last level of src, shifted along x. As it is told, it leaves
// every other row as it is, and traps at the end.
const tileSource = `
@group(0) @binding(0) var src: texture_DIM<CHANNEL>;
@group(0) @binding(1) var dst: texture_storage_DIM<FORMAT, write>;
@group(0) @binding(2) var<storage> how: array<u32>;
@compute @workgroup_size(8, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
    let level = textureNumLevels(src) - 1;
    let at = (id + vec3(how[0] & 0xff, 0, 0)) % SIZE;
    if (id.y & how[2] & 1) == 0 { textureStore(dst, TO, textureLoad(src, FROM, level)); }
    assert(any(id != vec3(0)) || (how[1] & 7) != 0, "told to");
}`

// tile does to packed texels what tileSource does.
func tile(dst, src []byte, to, from texture.Region, how []byte) (traps bool) {
	size := len(src) / texelsIn(from)
	for i := range to.Height * to.Depth {
		y, z := i%to.Height, i/to.Height
		row, rest := src[(z%from.Depth*from.Height+y%from.Height)*from.Width*size:][:from.Width*size], dst[i*to.Width*size:][:to.Width*size]
		for at := int(how[0]) % from.Width * size; len(rest) > 0 && y&int(how[8])&1 == 0; at = 0 {
			rest = rest[copy(rest, row[at:]):]
		}
	}
	return how[4]&7 == 0
}
