package diskcache

import (
	"bytes"
	"encoding/binary"
	"reflect"
)

// The payload is an Entry's fields in order, found by reflection so that none can be forgotten:
//
//	integer, bool  a varint
//	string         its length, then its bytes
//	slice          0 for nil, else 1 + its length, then its elements; bytes and words are copied as they are
//	pointer        0 for nil; 1, then the value; or 2 + n for the nth value completed, so shared types stay shared
//
// Keys include [BuildID], so a payload is only read by the code that wrote it.
const (
	nilPointer = iota
	newPointer
	firstSharedPointer
)

// maxDepth bounds the decoder's recursion, well above the nesting of any type that compiles.
const maxDepth = 10_000

// field returns a struct's field for reading and setting, even if it is unexported, as a warning's source line is.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}

type encoder struct {
	payload []byte
	shared  map[any]uint64
}

func encode(entry Entry) []byte {
	e := encoder{shared: map[any]uint64{}}
	e.value(reflect.ValueOf(&entry).Elem())
	return e.payload
}

func (e *encoder) number(n uint64) { e.payload = binary.AppendUvarint(e.payload, n) }

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanUint():
		e.number(v.Uint())
	case v.CanInt():
		e.number(uint64(v.Int()))
	case kind == reflect.Bool && v.Bool():
		e.number(1)
	case kind == reflect.String:
		e.number(uint64(v.Len()))
		e.payload = append(e.payload, v.String()...)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			e.value(field(v, i))
		}
	case kind == reflect.Array:
		e.elements(v)
	case kind == reflect.Slice && !v.IsNil():
		e.slice(v)
	case kind == reflect.Pointer && !v.IsNil():
		e.pointer(v)
	default:
		e.number(0)
	}
}

func (e *encoder) elements(v reflect.Value) {
	for i := range v.Len() {
		e.value(v.Index(i))
	}
}

func (e *encoder) slice(v reflect.Value) {
	e.number(1 + uint64(v.Len()))
	switch elements := v.Interface().(type) {
	case []byte:
		e.payload = append(e.payload, elements...)
	case []uint32:
		for _, word := range elements {
			e.payload = binary.LittleEndian.AppendUint32(e.payload, word)
		}
	default:
		e.elements(v)
	}
}

func (e *encoder) pointer(v reflect.Value) {
	if n, seen := e.shared[v.Interface()]; seen {
		e.number(firstSharedPointer + n)
		return
	}
	e.number(newPointer)
	e.value(v.Elem())
	e.shared[v.Interface()] = uint64(len(e.shared))
}

// decoder reads a payload. After a fault it is damaged and empty, and so reads zeros until the recursion ends.
type decoder struct {
	rest    []byte
	shared  []reflect.Value
	depth   int
	damaged bool
}

func decode(payload []byte) (Entry, bool) {
	var entry Entry
	d := decoder{rest: payload}
	d.value(reflect.ValueOf(&entry).Elem())
	if d.damaged || len(d.rest) > 0 {
		return Entry{}, false
	}
	return entry, true
}

func (d *decoder) fail() { d.rest, d.damaged = nil, true }

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) take(size uint64) (taken []byte) {
	if size > uint64(len(d.rest)) {
		d.fail()
		return nil
	}
	taken, d.rest = d.rest[:size], d.rest[size:]
	return taken
}

func (d *decoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanUint():
		v.SetUint(d.number())
	case v.CanInt():
		v.SetInt(int64(d.number()))
	case kind == reflect.Bool:
		v.SetBool(d.number() != 0)
	case kind == reflect.String:
		v.SetString(string(d.take(d.number())))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			d.value(field(v, i))
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			d.value(v.Index(i))
		}
	case kind == reflect.Slice:
		if n := d.number(); n > 0 {
			d.slice(v, n-1)
		}
	case kind == reflect.Pointer:
		d.pointer(v)
	default:
		d.fail()
	}
}

func (d *decoder) slice(v reflect.Value, length uint64) {
	if length > uint64(len(d.rest)) {
		d.fail()
		return
	}
	switch elements := v.Addr().Interface().(type) {
	case *[]byte:
		*elements = bytes.Clone(d.take(length))
	case *[]uint32:
		raw := d.take(4 * length)
		*elements = make([]uint32, len(raw)/4)
		for i := range *elements {
			(*elements)[i] = binary.LittleEndian.Uint32(raw[4*i:])
		}
	default:
		// Growing as elements arrive keeps a false length from allocating.
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		for i := 0; i < int(length) && !d.damaged; i++ {
			v.Grow(1)
			v.SetLen(i + 1)
			d.value(v.Index(i))
		}
	}
}

func (d *decoder) pointer(v reflect.Value) {
	switch tag := d.number(); {
	case tag == nilPointer:
	case tag == newPointer && d.depth < maxDepth:
		v.Set(reflect.New(v.Type().Elem()))
		d.depth++
		d.value(v.Elem())
		d.depth--
		d.shared = append(d.shared, v.Elem().Addr())
	case tag-firstSharedPointer < uint64(len(d.shared)) && d.shared[tag-firstSharedPointer].Type() == v.Type():
		v.Set(d.shared[tag-firstSharedPointer])
	default:
		d.fail()
	}
}
