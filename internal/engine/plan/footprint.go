package plan

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"reflect"
	"slices"

	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/vkerr"
)

// footprint is the host memory of an image or a slice: rows from start to end, a stride apart. Tiles of one image lie
// between each other's rows, so a range would not do. Equal footprints are the very same image.
type footprint struct {
	start, end, rowBytes, stride uintptr
	kind                         reflect.Type
	// palette tells apart images whose bytes stand for different colours.
	palette *image.Paletted
}

func rangeFootprint(start, end uintptr) footprint {
	return footprint{start: start, end: end, rowBytes: end - start, stride: end - start}
}

func (f *footprint) overlaps(other *footprint) bool {
	end := f.end
	if f.stride == other.stride { // as with tiles of one image, where the first row of the later one decides
		if f.start < other.start {
			f, other = other, f
		}
		end = f.start + f.rowBytes
	}
	for row := f.start; row < end && row < other.end && other.start < f.end; row += f.stride {
		// The first of the other's rows that ends after this one starts.
		next := other.start
		if row >= other.start+other.rowBytes {
			next += ((row-other.start-other.rowBytes)/other.stride + 1) * other.stride
		}
		if next < other.end && next < row+f.rowBytes {
			return true
		}
	}
	return false
}

// footprints gives an image whose memory is not known a number, which serves as an address that no memory has.
type footprints map[opaqueImage]uintptr

type opaqueImage struct {
	kind    reflect.Type
	pointer uintptr
	value   string
}

func (numbers *footprints) of(im hostimage.Image) (f footprint) {
	source := reflect.ValueOf(im.Source())
	if pix, rowBytes, stride := im.Memory(); len(pix) > 0 {
		start := rawbytes.Address(pix)
		f = footprint{start: start, end: start + uintptr(len(pix)), rowBytes: uintptr(rowBytes), stride: uintptr(stride)}
	} else {
		number := numbers.number(source)
		f = rangeFootprint(number, number+1)
	}
	f.kind = source.Type()
	f.palette, _ = im.Source().(*image.Paletted)
	return f
}

func (numbers *footprints) number(source reflect.Value) uintptr {
	key := opaqueImage{kind: source.Type()}
	if source.Kind() == reflect.Pointer {
		key.pointer = source.Pointer()
	} else {
		key.value = rawbytes.Shallow(source)
	}
	if *numbers == nil {
		*numbers = footprints{}
	}
	if (*numbers)[key] == 0 {
		(*numbers)[key] = uintptr(len(*numbers)) + 1
	}
	return (*numbers)[key]
}

// imageAliases does for images what aliases does for slices.
type imageAliases struct {
	numbers footprints
	users   []hostUser
	byKey   map[hostKey]int
}

// hostKey tells arguments from transfers, since only the first pass data from step to step.
type hostKey struct {
	footprint
	isArg bool
}

// hostUser is all the mentions of one image or slice.
type hostUser struct {
	hostKey
	firstWrite, lastWrite, lastRead int32
	// arg is the first argument among them, or -1.
	arg int32
}

const neverWritten = math.MaxInt32

func (a *imageAliases) user(key hostKey, arg int32) *hostUser {
	at, known := a.byKey[key]
	if !known {
		if a.byKey == nil {
			a.byKey = map[hostKey]int{}
		}
		at, a.byKey[key] = len(a.users), len(a.users)
		a.users = append(a.users, hostUser{key, neverWritten, -1, -1, arg})
	}
	return &a.users[at]
}

func (a *imageAliases) reset() {
	clear(a.numbers)
	clear(a.byKey)
	clear(a.users)
	a.users = a.users[:0]
}

// findImages chains the arguments that have the very same image, and refuses other overlaps as find does.
func (a *aliases) findImages(work *Work) (int, error) {
	defer a.images.reset()
	for i := range work.steps {
		s := &work.steps[i]
		for j := s.args.First; j < s.args.First+s.args.Count; j++ {
			var err error
			if !s.isTransfer && work.args[j].kind == argImage {
				err = a.noteImage(work, work.args[j].image(), int32(i), j, work.args[j].Mode != Out, work.args[j].Mode != In)
			} else if s.isTransfer && work.transfers[j].hasImage() {
				t := &work.transfers[j]
				err = a.noteImage(work, t.ends.image, int32(i), -1, !t.fillsHost(), t.fillsHost())
			}
			if err != nil {
				return i, err
			}
		}
	}
	for _, r := range a.reads {
		u := a.images.user(hostKey{footprint: rangeFootprint(r.start, r.end)}, r.arg)
		u.lastRead = max(u.lastRead, r.step)
	}
	for _, w := range a.writes {
		a.images.user(hostKey{footprint: rangeFootprint(w.start, w.end)}, w.arg).firstWrite = w.step
	}
	return checkUsers(work, a.images.users)
}

func (a *aliases) noteImage(work *Work, source image.Image, step, arg int32, read, written bool) error {
	im, err := hostimage.Of("", source)
	if err != nil {
		return nil //nolint:nilerr // resolving its step reports it
	}
	for plane := range im.Planes { // which an earlier step may have written as an image.Gray or a slice
		a.images.user(hostKey{footprint: a.images.numbers.of(plane)}, arg).lastRead = step
	}
	u := a.images.user(hostKey{a.images.numbers.of(im), arg >= 0}, arg)
	if arg >= 0 {
		a.chainOf[arg] = u.arg
	}
	if written && u.firstWrite != neverWritten && (arg < 0 || u.lastWrite == step) || arg < 0 && u.firstWrite < step {
		return imageOverlapError(work, arg, u.firstWrite)
	}
	if written {
		u.firstWrite, u.lastWrite = min(u.firstWrite, step), step
	}
	if read {
		u.lastRead = step
	}
	return nil
}

func checkUsers(work *Work, users []hostUser) (int, error) {
	slices.SortFunc(users, func(a, b hostUser) int { return cmp.Compare(a.start, b.start) })
	for i := range users {
		for j := i + 1; j < len(users) && users[j].start < users[i].end; j++ {
			writer, other := &users[i], &users[j]
			if other.firstWrite < writer.firstWrite {
				writer, other = other, writer
			}
			step := other.firstWrite
			if step == neverWritten && writer.firstWrite < other.lastRead {
				step = other.lastRead
			}
			if step != neverWritten && (writer.kind != nil || other.kind != nil) && writer.overlaps(&other.footprint) {
				return int(step), imageOverlapError(work, other.arg, writer.firstWrite)
			}
		}
	}
	return 0, nil
}

func imageOverlapError(work *Work, arg, writingStep int32) error {
	name := "transfer"
	if arg >= 0 {
		name = work.args[arg].Name
	}
	return &vkerr.ArgumentError{Name: name, Problem: fmt.Sprintf("its memory overlaps an output of step %d", writingStep),
		Fix: "give each output its own pixels; pass them between dispatches in the very same image, or in a resident.TempTexture"}
}
