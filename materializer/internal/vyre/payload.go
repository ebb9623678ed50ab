package vyre

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/materializer/internal/canon"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/spirv"
)

// Format is the language of a payload's code.
type Format struct {
	Identity string
	Version  uint32
}

// Profile is the limits that a payload was compiled for.
type Profile struct {
	Identity         string
	Generation       uint64
	MaxWorkgroupSize [3]uint32
	MaxInvocations   uint32
	MaxSharedBytes   uint32
	SubgroupSize     uint32
}

// The one format and profile that are admitted. They are vyre's constants, and describe no device.
var (
	WGSLFormat  = Format{"wgsl", 2}
	WGSLProfile = Profile{"wgsl", 2, [3]uint32{256, 256, 64}, 256, 16384, 0}
)

type payload struct {
	digest, neutral model.Digest
	format          Format
	profile         Profile
	entries         []entry
	bundle          []byte
}

// entry is the launch of one module.
type entry struct {
	name            string
	node            nodeID
	workgroup, grid [3]uint32
	sharedBytes     uint32
	bindings        []resourceBinding
}

type resourceBinding struct {
	value uint32
	slot  spirv.Slot
}

func readPayload(frame []byte) (*payload, error) {
	p := new(payload)
	var err error
	p.digest, err = payloadFrame.read(frame, func(r *canon.Reader) {
		r.Field("neutral_artifact").Tuple(digestBytes, func(i int) { p.neutral[i] = byte(r.Uint(255)) })
		r.Field("format").Object(func() {
			p.format = Format{Identity: r.Field("identity").Text(), Version: r.Field("version").Uint32()}
		})
		r.Field("profile").Object(func() {
			p.profile = Profile{
				Identity:         r.Field("identity").Text(),
				Generation:       r.Field("generation").Uint64(),
				MaxWorkgroupSize: r.Field("max_workgroup_size").Triple(),
				MaxInvocations:   r.Field("max_invocations_per_workgroup").Uint32(),
				MaxSharedBytes:   r.Field("max_dynamic_shared_bytes").Uint32(),
				SubgroupSize:     r.Field("subgroup_size").Uint32(),
			}
		})
		r.Field("entries").List(model.MaxModules, func() { p.entries = append(p.entries, readEntry(r)) })
		p.bundle = r.Field("bytes").Bytes()
	})
	return p, err
}

func readEntry(r *canon.Reader) (e entry) {
	r.Object(func() {
		e.name = r.Field("name").Text()
		e.node = r.Field("node").Uint32()
		e.workgroup = r.Field("workgroup_size").Triple()
		e.grid = r.Field("grid_size").Triple()
		e.sharedBytes = r.Field("dynamic_shared_bytes").Uint32()
		r.Field("resource_bindings").List(model.MaxValues, func() {
			r.Object(func() {
				e.bindings = append(e.bindings, resourceBinding{
					value: r.Field("resource").Uint32(),
					slot:  spirv.Slot{Group: r.Field("group").Uint32(), Binding: r.Field("slot").Uint32()},
				})
				r.SkipFields("memory", "access")
			})
		})
	})
	return e
}

// checkEntries makes vyre's checks for attaching a payload, except that names may repeat: all must be "main".
func (p *payload) checkEntries(n *neutral) error {
	if len(p.entries) == 0 {
		return model.PartPayload.Refuse(model.CheckContents, "it has no entries")
	}
	for i, e := range p.entries {
		if check, problem := e.problem(n, p.profile); problem != "" {
			return model.PartPayload.Refuse(check, "entry %d %s", i, problem)
		}
	}
	return nil
}

func (e *entry) problem(n *neutral, profile Profile) (model.Check, string) {
	size, limit := e.workgroup, profile.MaxWorkgroupSize
	switch {
	case e.name == "":
		return model.CheckContents, "has no name"
	case !n.nodes[e.node]:
		return model.CheckAssociation, fmt.Sprintf("is for node %d, which the artifact lacks", e.node)
	case slices.Contains(size[:], 0) || slices.Contains(e.grid[:], 0):
		return model.CheckContents, fmt.Sprintf("has a zero in its workgroup size %v or its grid %v", size, e.grid)
	case size[0] > limit[0] || size[1] > limit[1] || size[2] > limit[2] || size[0]*size[1]*size[2] > profile.MaxInvocations:
		return model.CheckContents, fmt.Sprintf("has workgroup size %v, and its profile allows %v with %d invocations",
			size, limit, profile.MaxInvocations)
	case e.sharedBytes > profile.MaxSharedBytes:
		return model.CheckContents, fmt.Sprintf("has %d shared bytes, and its profile allows %d", e.sharedBytes, profile.MaxSharedBytes)
	}
	slots, values := map[spirv.Slot]bool{}, map[uint32]bool{}
	for _, binding := range e.bindings {
		if _, known := n.byID[binding.value]; !known {
			return model.CheckAssociation, fmt.Sprintf("binds value %d, which the artifact lacks", binding.value)
		}
		if slots[binding.slot] || values[binding.value] {
			return model.CheckContents, fmt.Sprintf("binds value %d or its slot twice", binding.value)
		}
		slots[binding.slot], values[binding.value] = true, true
	}
	return "", ""
}
