package vyre

import (
	"cmp"
	"fmt"
	"math"

	"github.com/zeebo/blake3"

	"github.com/vkcompute/vkcompute/materializer/internal/canon"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/spirv"
)

const (
	bundleVersion = 2
	// sidecarName is the descriptor's name for the trap sidecar. The WGSL has another.
	sidecarName = "__vyre_descriptor_trap_sidecar"
)

// image is one module of a bundle.
type image struct {
	group      fusionGroup
	entryPoint string
	// wire is the Program, and declarations its buffers by name.
	wire         []byte
	declarations map[string]declaration
	// target is the JSON that holds the WGSL.
	target []byte

	// The rest comes from the descriptor.
	slots     []slot
	workgroup [3]uint32
	trapTags  []string
}

// slot is a buffer that the host binds.
type slot struct {
	name    string
	at      spirv.Slot
	element element
	count   uint32 // 0 if runtime-sized
	role    model.Role
}

// unbound stands for the group of memory that the host does not bind.
const unbound = math.MaxUint32

var (
	groupOfClass     = map[string]uint32{"Global": 0, "Constant": 0, "Uniform": 1, "Shared": unbound, "Scratch": unbound}
	roleOfVisibility = map[string]model.Role{"ReadOnly": model.Reads, "ReadWrite": model.Updates, "WriteOnly": model.Produces}
)

// readBundle reads a digest and then the JSON that it covers.
func readBundle(bundle []byte) ([]*image, error) {
	const part = model.PartBundle
	if len(bundle) < digestBytes {
		return nil, part.Refuse(model.CheckLength, "it has %d bytes, too few for a digest", len(bundle))
	}
	body := bundle[digestBytes:]
	if blake3.Sum256(body) != model.Digest(bundle) {
		return nil, part.Refuse(model.CheckDigest, "its contents do not match its digest")
	}
	var (
		schema uint32
		images []*image
	)
	err := canon.Read(body, func(r *canon.Reader) {
		r.Object(func() {
			schema = r.Field("schema_version").Uint32()
			r.Field("modules").List(model.MaxModules, func() { images = append(images, readImage(r)) })
		})
	})
	// Another version's fields may differ, and then the version is the better thing to report.
	if schema != bundleVersion && (err == nil || schema != 0) {
		return nil, part.Refuse(model.CheckVersion, "it has version %d, and only %d is known", schema, bundleVersion)
	}
	if err != nil {
		return nil, part.Refuse(model.CheckSyntax, "%v", err)
	}
	for i, m := range images {
		if len(m.group.members) == 0 {
			return nil, part.Refuse(model.CheckContents, "module %d has no nodes", i)
		}
		if m.declarations, err = readProgram(m.wire); err != nil {
			return nil, err
		}
		if i > 0 && compareOrder(images[i-1].group, m.group) >= 0 {
			return nil, part.Refuse(model.CheckContents, "module %d is out of order by stage and group", i)
		}
	}
	return images, nil
}

func compareOrder(a, b fusionGroup) int {
	return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.id, b.id))
}

func readImage(r *canon.Reader) *image {
	m := new(image)
	r.Object(func() {
		m.group = fusionGroup{id: r.Field("group").Uint32(), stage: r.Field("stage").Uint32(), members: readNodeIDs(r.Field("nodes"))}
		m.wire = r.Field("program").Bytes()
		r.Field("descriptor").Object(func() {
			r.SkipFields("id")
			r.Field("bindings").Object(func() { r.Field("slots").List(model.MaxValues, func() { m.readSlot(r) }) })
			r.Field("dispatch").Object(func() { m.workgroup = r.Field("workgroup_size").Triple() })
			m.readBody(r.Field("body"), map[string]bool{})
		})
		m.entryPoint = r.Field("entry_point").Text()
		m.target = r.Field("bytes").Bytes()
	})
	return m
}

func (m *image) readSlot(r *canon.Reader) {
	var s slot
	r.Object(func() {
		s.at.Binding = r.Field("slot").Uint32()
		s.element = readElement(r.Field("element_type"))
		if !r.Field("element_count").Null() {
			s.count = r.Uint32()
		}
		s.at.Group = canon.Choice(r.Field("memory_class"), groupOfClass)
		s.role = canon.Choice(r.Field("visibility"), roleOfVisibility)
		s.name = r.Field("name").Text()
	})
	if s.at.Group != unbound {
		m.slots = append(m.slots, s)
	}
}

// readBody collects trap tags. Codes are not stored: they count the distinct tags in the order of the file, where a
// body's own operations come before all of the bodies nested in it.
func (m *image) readBody(r *canon.Reader, seen map[string]bool) {
	r.Object(func() {
		r.Field("ops").List(math.MaxInt, func() {
			r.Object(func() {
				if tag, isTrap := readTrapTag(r.Field("kind")); isTrap && !seen[tag] {
					seen[tag] = true
					m.trapTags = append(m.trapTags, tag)
				}
				if len(m.trapTags) > model.MaxTrapTags {
					r.Failf("there are more than %d trap tags", model.MaxTrapTags)
				}
				r.SkipFields("operands", "result")
			})
		})
		r.Field("child_bodies").List(math.MaxInt, func() { m.readBody(r, seen) })
		r.SkipFields("literals")
	})
}

func readTrapTag(r *canon.Reader) (tag string, isTrap bool) {
	if r.Next() != '{' {
		r.Skip()
		return "", false
	}
	r.Object(func() {
		if isTrap = r.Key() == "Trap"; isTrap {
			r.Object(func() { tag = r.Field("tag").Text() })
		} else {
			r.Skip()
		}
	})
	return tag, isTrap
}

// element is one of vyre's data types, by name.
type element string

func readElement(r *canon.Reader) (e element) {
	if r.Next() != '{' {
		return element(r.Text())
	}
	r.Object(func() {
		if e = element(r.Key()); e != "Array" {
			r.Skip()
			return
		}
		r.Object(func() { e = element(fmt.Sprintf("Array%d", r.Field("element_size").Uint64())) })
	})
	return e
}

// layout gives the element as the host stores it, or nil if vyre's WGSL cannot hold it.
func (e element) layout() *spirv.Type {
	scalar := func(kind spirv.Kind, name string, size uint32) *spirv.Type {
		return &spirv.Type{Kind: kind, Name: name, Size: uint64(size), Align: size}
	}
	word := scalar(spirv.Uint, "u32", 4)
	vector := func(length uint32) *spirv.Type {
		return &spirv.Type{Kind: spirv.Vector, Name: fmt.Sprintf("vec%d<u32>", length), Size: uint64(4 * length),
			Align: 4 * length, Elem: word, Len: length, Stride: 4}
	}
	switch e {
	case "U8":
		return scalar(spirv.Uint, "u8", 1)
	case "I8":
		return scalar(spirv.Int, "i8", 1)
	case "U16":
		return scalar(spirv.Uint, "u16", 2)
	case "I16":
		return scalar(spirv.Int, "i16", 2)
	case "U32", "Bool", "Array4":
		return word
	case "I32":
		return scalar(spirv.Int, "i32", 4)
	case "F32":
		return scalar(spirv.Float, "f32", 4)
	case "U64":
		return scalar(spirv.Uint, "u64", 8)
	case "I64":
		return scalar(spirv.Int, "i64", 8)
	case "Vec2U32":
		return vector(2)
	case "Vec4U32":
		return vector(4)
	}
	return nil
}
