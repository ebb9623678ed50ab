// Package native reads and writes vkcompute's own artifact format, which docs/artifacts.md specifies.
//
// Files are kept for ever, so version 1 never changes: anything new is a new version, read beside this one.
// Version 2 adds a module's "integers" and "precise", and lets its WGSL be a bundle of linked files. It is written only
// if some module needs one of those.
// A file holds WGSL and no SPIR-V, so it runs on any device and gains from every later compiler. It spells out
// slots and sizes, so its interface does not depend on that compiler's analyses.
package native

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/blake3"

	"github.com/vkcompute/vkcompute/materializer/internal/canon"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
)

// Magic starts a file. Its first byte is not text, and its line ends show up a transfer in text mode.
const Magic = "\x89VKC\r\n\x1a\n"

const (
	firstVersion  = 1
	secondVersion = 2
	headerBytes   = len(Magic) + 4 + 4
	digestBytes   = len(model.Digest{})
	part          = model.PartFile
)

// Body is the JSON of a file. Every field of its version is always present, in this order.
type Body struct {
	Values  []Value  `json:"values"`
	Modules []Module `json:"modules"`
}

type Value struct {
	Name      string     `json:"name"`
	Kind      Kind       `json:"kind"`
	Type      string     `json:"type"`
	Fixed     uint32     `json:"fixed_size"`
	Stride    uint32     `json:"stride"`
	Count     uint32     `json:"count"`
	CountFrom *uint32    `json:"count_from"`
	Range     *[2]uint64 `json:"range"`
}

type Kind string

const (
	Input        Kind = "input"
	Output       Kind = "output"
	Retained     Kind = "retained"
	Intermediate Kind = "intermediate"
)

type Module struct {
	Name          string     `json:"name"`
	Entry         string     `json:"entry"`
	Constants     []Constant `json:"constants"`
	Integers      []Integer  `json:"integers,omitzero"` // nil in version 1
	Checked       bool       `json:"checked"`
	Precise       *bool      `json:"precise,omitempty"` // nil in version 1
	WorkgroupSize [3]uint32  `json:"workgroup_size"`
	Groups        *[3]uint32 `json:"groups"`
	ThreadsFrom   *uint32    `json:"threads_from"`
	Buffers       []Buffer   `json:"buffers"`
	TrapTags      []string   `json:"trap_tags"`
	WGSL          string     `json:"wgsl"`
}

func (m Module) isPrecise() bool { return m.Precise != nil && *m.Precise }

func (m Module) needsSecondVersion() bool {
	return m.isPrecise() || len(m.Integers) > 0 || strings.HasPrefix(strings.TrimPrefix(m.WGSL, "\ufeff"), "#wesl-bundle")
}

type Constant struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// Integer is a constant that a float64 cannot carry. Its digits are a string, which no JSON reader rounds.
type Integer struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type Buffer struct {
	Value  uint32    `json:"value"`
	Slot   [2]uint32 `json:"slot"`
	Writes bool      `json:"writes"`
}

// Encode writes a file. It checks nothing: [Decode] is the judge of what it makes.
func Encode(body Body) ([]byte, error) {
	body.Values, body.Modules = list(body.Values), slices.Clone(list(body.Modules))
	version := uint32(firstVersion)
	if slices.ContainsFunc(body.Modules, Module.needsSecondVersion) {
		version = secondVersion
	}
	for i := range body.Modules {
		m := &body.Modules[i]
		precise := m.isPrecise()
		if version >= secondVersion {
			m.Precise, m.Integers = &precise, list(m.Integers)
		} else {
			m.Precise, m.Integers = nil, nil
		}
		m.Constants, m.Buffers, m.TrapTags = list(m.Constants), list(m.Buffers), list(m.TrapTags)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return nil, part.Refuse(model.CheckSyntax, "%v", err)
	}
	return seal(version, bytes.TrimSuffix(text.Bytes(), []byte("\n"))), nil
}

// list makes an empty list encode as one, and not as null.
func list[T any](elements []T) []T {
	if elements == nil {
		return []T{}
	}
	return elements
}

// Seal puts the header of version 1 before a body, and the digest after.
func Seal(body []byte) []byte { return seal(firstVersion, body) }

func seal(version uint32, body []byte) []byte {
	file := binary.LittleEndian.AppendUint32([]byte(Magic), version)
	file = append(binary.LittleEndian.AppendUint32(file, uint32(len(body))), body...)
	digest := blake3.Sum256(file)
	return append(file, digest[:]...)
}

// Decode reads a file that starts with some or all of Magic.
func Decode(file []byte) (*model.Artifact, error) {
	if len(file) < headerBytes+digestBytes {
		return nil, part.Refuse(model.CheckLength, "it has %d bytes, too few for a header and a digest", len(file))
	}
	if string(file[:len(Magic)]) != Magic {
		return nil, part.Refuse(model.CheckMagic, "it starts with %q, as if it had been copied as text", file[:len(Magic)])
	}
	version := binary.LittleEndian.Uint32(file[len(Magic):])
	if version != firstVersion && version != secondVersion {
		return nil, part.Refuse(model.CheckVersion, "it has version %d, and only %d and %d are known", version, firstVersion, secondVersion)
	}
	covered, digest := file[:len(file)-digestBytes], model.Digest(file[len(file)-digestBytes:])
	text := covered[headerBytes:]
	if declared := binary.LittleEndian.Uint32(file[len(Magic)+4:]); uint64(declared) != uint64(len(text)) {
		return nil, part.Refuse(model.CheckLength, "it declares a body of %d bytes and has %d", declared, len(text))
	}
	if blake3.Sum256(covered) != digest {
		return nil, part.Refuse(model.CheckDigest, "its contents do not match its digest")
	}
	var body Body
	if err := canon.Read(text, func(r *canon.Reader) { body.read(r, version) }); err != nil {
		return nil, part.Refuse(model.CheckSyntax, "%v", err)
	}
	artifact, err := body.artifact()
	if err != nil {
		return nil, part.Refuse(model.CheckContents, "%v", err)
	}
	artifact.Format = fmt.Sprintf("vkcompute artifact %d", version)
	artifact.Digest, artifact.PayloadDigest = digest, digest
	return artifact, nil
}

func (b *Body) read(r *canon.Reader, version uint32) {
	r.Object(func() {
		b.Values = readList(r.Field("values"), model.MaxValues, readValue)
		b.Modules = readList(r.Field("modules"), model.MaxModules, func(r *canon.Reader) Module { return readModule(r, version) })
	})
}

func readValue(r *canon.Reader) (v Value) {
	r.Object(func() {
		v = Value{
			Name:      r.Field("name").Text(),
			Kind:      Kind(r.Field("kind").Text()),
			Type:      r.Field("type").Text(),
			Fixed:     r.Field("fixed_size").Uint32(),
			Stride:    r.Field("stride").Uint32(),
			Count:     r.Field("count").Uint32(),
			CountFrom: optional(r.Field("count_from"), (*canon.Reader).Uint32),
			Range: optional(r.Field("range"), func(r *canon.Reader) (ends [2]uint64) {
				r.Tuple(2, func(i int) { ends[i] = r.Uint64() })
				return ends
			}),
		}
	})
	return v
}

func readModule(r *canon.Reader, version uint32) (m Module) {
	r.Object(func() {
		m = Module{
			Name:          r.Field("name").Text(),
			Entry:         r.Field("entry").Text(),
			Constants:     readList(r.Field("constants"), model.MaxValues, readConstant),
			Integers:      readIntegers(r, version),
			Checked:       r.Field("checked").Bool(),
			Precise:       readPrecise(r, version),
			WorkgroupSize: r.Field("workgroup_size").Triple(),
			Groups:        optional(r.Field("groups"), (*canon.Reader).Triple),
			ThreadsFrom:   optional(r.Field("threads_from"), (*canon.Reader).Uint32),
			Buffers:       readList(r.Field("buffers"), model.MaxValues, readBuffer),
			TrapTags:      readList(r.Field("trap_tags"), model.MaxTrapTags, (*canon.Reader).Text),
			WGSL:          r.Field("wgsl").Text(),
		}
	})
	return m
}

func readPrecise(r *canon.Reader, version uint32) *bool {
	if version < secondVersion {
		return nil
	}
	return new(r.Field("precise").Bool())
}

func readIntegers(r *canon.Reader, version uint32) []Integer {
	if version < secondVersion {
		return nil
	}
	return readList(r.Field("integers"), model.MaxValues, func(r *canon.Reader) (n Integer) {
		r.Object(func() { n = Integer{Name: r.Field("name").Text(), Value: r.Field("value").Text()} })
		return n
	})
}

func readConstant(r *canon.Reader) (c Constant) {
	r.Object(func() { c = Constant{Name: r.Field("name").Text(), Value: r.Field("value").Float()} })
	return c
}

func readBuffer(r *canon.Reader) (b Buffer) {
	r.Object(func() {
		b = Buffer{Value: r.Field("value").Uint32(), Slot: readSlot(r.Field("slot")), Writes: r.Field("writes").Bool()}
	})
	return b
}

func readSlot(r *canon.Reader) (slot [2]uint32) {
	r.Tuple(2, func(i int) { slot[i] = r.Uint32() })
	return slot
}

func readList[T any](r *canon.Reader, limit int, read func(*canon.Reader) T) (elements []T) {
	r.List(limit, func() { elements = append(elements, read(r)) })
	return elements
}

func optional[T any](r *canon.Reader, read func(*canon.Reader) T) *T {
	if r.Null() {
		return nil
	}
	return new(read(r))
}
