package resources

import (
	"cmp"
	"math"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/vkerr"
)

// View is a byte range of a buffer. Its fields are private because resident.Buffer shares them.
type View struct {
	buffer       *Buffer
	offset, size uint64
	// err is what was wrong when the view was made. Every use reports it.
	err error
}

func checkLength(size int64) error {
	if size < 0 || size == math.MaxInt64 {
		return &vkerr.RangeError{Length: size}
	}
	return nil
}

// NewTemp makes a buffer that exists only during a job.
func NewTemp(size int64, err error) *View {
	if err == nil {
		err = checkLength(size)
	}
	return &View{buffer: &Buffer{size: uint64(max(size, 0))}, size: uint64(max(size, 0)), err: err}
}

// NewUnclearedTemp is NewTemp for steps that read only what they have written, which spares the job from zeroing it.
func NewUnclearedTemp(size int64) *View {
	v := NewTemp(size, nil)
	v.buffer.uncleared = true
	return v
}

var errNilBuffer = &vkerr.ArgumentError{Name: "buffer", Problem: "it is nil", Fix: "pass a buffer from package resident"}

// Check refuses a view that is nil or was badly made. Buffer, Offset and the methods about words need one that passed.
func (v *View) Check() error {
	if v == nil || v.buffer == nil {
		return errNilBuffer
	}
	return v.err
}

func (v *View) Buffer() *Buffer { return v.buffer }

func (v *View) Offset() uint64 { return v.offset }

// Size is the view's length in bytes.
func (v *View) Size() uint64 {
	if v == nil {
		return 0
	}
	return v.size
}

func (v *View) endsWithBuffer() bool { return v.offset+v.size == v.buffer.size }

// EndsOnWord reports whether rounding the view up to whole words takes in nothing but padding.
func (v *View) EndsOnWord() bool { return v.endsWithBuffer() || (v.offset+v.size)%align.Word == 0 }

// ToWordEnd gives the view with the rest of its last word, for a kernel that only reads. A bad view stays as it is.
func (v *View) ToWordEnd() *View {
	if v.Check() != nil || v.EndsOnWord() {
		return v
	}
	return &View{buffer: v.buffer, offset: v.offset, size: min(align.Words(v.offset+v.size), v.buffer.size) - v.offset}
}

func (v *View) IsWholeWords() bool { return v.offset%align.Word == 0 && v.EndsOnWord() }

// PaddedSize is the size with the padding of the buffer, if the view reaches that.
func (v *View) PaddedSize() uint64 {
	if v.endsWithBuffer() {
		return align.Words(v.buffer.size) - v.offset
	}
	return v.size
}

// Within reports whether a range lies in size bytes.
func Within(offset, length int64, size uint64) bool {
	return offset >= 0 && length >= 0 && uint64(offset) <= size && uint64(length) <= size-uint64(offset)
}

// Part gives the bytes [from, to) of a view. If they do not lie in it, or err is set, every use of the result fails.
func (v *View) Part(from, to int64, err error) *View {
	var length int64
	if from >= 0 && to >= from {
		length = to - from
	}
	if err = cmp.Or(v.Check(), err); err == nil && (to < from || !Within(from, length, v.size)) {
		err = &vkerr.RangeError{Offset: from, Length: max(to, 0) - max(from, 0), Size: int64(v.size)}
	}
	if err != nil {
		return &View{buffer: &Buffer{}, size: uint64(length), err: err}
	}
	return &View{buffer: v.buffer, offset: v.offset + uint64(from), size: uint64(length)}
}

// Device finds the device of a resident buffer.
func (v *View) Device() (*device.Device, error) {
	if err := v.Check(); err != nil {
		return nil, err
	}
	if v.buffer.IsTemp() {
		return nil, errTemp
	}
	return v.buffer.device, nil
}

var errTemp = &vkerr.ArgumentError{Name: "buffer", Problem: "a Temp exists only while a batch runs",
	Fix: "use it in a batch, or make a buffer with resident.New"}

// Free ends the handle. The memory goes once no plan has it pinned.
func (v *View) Free() error {
	if _, err := v.Device(); err != nil {
		return err
	}
	return v.buffer.free()
}
