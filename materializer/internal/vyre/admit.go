// Package vyre reads the envelopes that vyre 0.7.2 writes. They nest like this:
//
//	envelope                 frame VME0, version 2
//	├─ neutral artifact      frame VMK0, version 4: values, and nodes in fusion groups
//	└─ target payloads       frames VTP0, version 3: a launch for each group, and
//	   └─ module bundle      version 2: for each group,
//	      ├─ program         wire version 6: which buffers are outputs, and their ranges
//	      ├─ descriptor      slots, element types and trap tags
//	      └─ target module   version 2: the WGSL
//
// [Decode] makes the checks of admission that need no compiler, in vyre's order.
package vyre

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/materializer/internal/canon"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/spirv"
)

const maxPayloads = 256

// Decode reads an envelope and its WGSL payload. If it refuses one module, it also returns the artifact with the
// modules before that one, which admission must compile before it reports the refusal.
func Decode(data []byte) (*model.Artifact, error) {
	n, payloads, err := readEnvelope(data)
	if err != nil {
		return nil, err
	}
	p, err := choosePayload(payloads)
	if err != nil {
		return nil, err
	}
	if p.profile != WGSLProfile {
		return nil, model.PartPayload.Refuse(model.CheckProfile, "it was compiled for %+v, not %+v", p.profile, WGSLProfile)
	}
	if err := p.checkEntries(n); err != nil {
		return nil, err
	}
	images, err := readBundle(p.bundle)
	if err != nil {
		return nil, err
	}
	entries, err := pair(n.groups, images, p.entries)
	if err != nil {
		return nil, err
	}
	artifact := &model.Artifact{
		Format: fmt.Sprintf("vyre envelope %d", envelopeFrame.version),
		Digest: n.digest, PayloadDigest: p.digest, Values: n.values,
	}
	for i, m := range images {
		module, err := m.module(n, entries[i])
		if err != nil {
			return artifact, err
		}
		artifact.Modules = append(artifact.Modules, module)
	}
	return artifact, nil
}

func readEnvelope(data []byte) (*neutral, []*payload, error) {
	var (
		neutralBytes []byte
		frames       [][]byte
	)
	if _, err := envelopeFrame.read(data, func(r *canon.Reader) {
		neutralBytes = r.Field("neutral_artifact").Bytes()
		r.Field("target_payloads").List(maxPayloads, func() { frames = append(frames, r.Bytes()) })
	}); err != nil {
		return nil, nil, err
	}
	n, err := readNeutral(neutralBytes)
	if err != nil {
		return nil, nil, err
	}
	var payloads []*payload
	for _, frame := range frames {
		p, err := readPayload(frame)
		if err != nil {
			return nil, nil, err
		}
		if p.neutral != n.digest {
			return nil, nil, model.PartPayload.Refuse(model.CheckAssociation, "it is for artifact %x, and lies beside %x", p.neutral, n.digest)
		}
		if slices.ContainsFunc(payloads, func(other *payload) bool { return other.format == p.format }) {
			return nil, nil, model.PartPayload.Refuse(model.CheckContents, "there are two in format %q version %d",
				p.format.Identity, p.format.Version)
		}
		payloads = append(payloads, p)
	}
	return n, payloads, nil
}

func choosePayload(payloads []*payload) (*payload, error) {
	if i := slices.IndexFunc(payloads, func(p *payload) bool { return p.format == WGSLFormat }); i >= 0 {
		return payloads[i], nil
	}
	var others []string
	for _, p := range payloads {
		if p.format.Identity == WGSLFormat.Identity {
			return nil, model.PartPayload.Refuse(model.CheckVersion, "its format is wgsl version %d, and only %d is known",
				p.format.Version, WGSLFormat.Version)
		}
		others = append(others, p.format.Identity)
	}
	return nil, model.PartPayload.Refuse(model.CheckFormat, "no payload is in the format wgsl; the envelope has %q", others)
}

// pair finds each module's fusion group by id and its entry by node. Positions would not do: modules are in the
// order of their stages, and the other two lists in the order of the groups.
func pair(groups []fusionGroup, images []*image, entries []entry) ([]entry, error) {
	const part = model.PartPayload
	if len(images) != len(groups) {
		return nil, part.Refuse(model.CheckPlan, "it has %d modules for %d fusion groups", len(images), len(groups))
	}
	if len(entries) != len(groups) {
		return nil, part.Refuse(model.CheckPlan, "it has %d entries for %d fusion groups", len(entries), len(groups))
	}
	groupByID, entryByNode := map[groupID]fusionGroup{}, map[nodeID]entry{}
	for i := range groups {
		groupByID[groups[i].id], entryByNode[entries[i].node] = groups[i], entries[i]
	}
	paired := make([]entry, len(images))
	for i, m := range images {
		group, known := groupByID[m.group.id]
		if !known || group.stage != m.group.stage || !slices.Equal(group.members, m.group.members) {
			return nil, part.Refuse(model.CheckPlan, "module %d, of group %d at stage %d, matches no fusion group in stage and nodes",
				i, m.group.id, m.group.stage)
		}
		if paired[i], known = entryByNode[group.members[0]]; !known {
			return nil, part.Refuse(model.CheckPlan, "module %d has no entry for its node %d", i, group.members[0])
		}
		delete(groupByID, group.id)
		delete(entryByNode, group.members[0])
		if m.entryPoint != EntryPoint || paired[i].name != EntryPoint {
			return nil, part.Refuse(model.CheckEntryPoint, "module %d has the entry point %q and the entry %q, and both must be %q",
				i, m.entryPoint, paired[i].name, EntryPoint)
		}
	}
	return paired, nil
}

// module builds the binding plan. The descriptor and the Program are joined by name, because lowering renumbers slots.
func (m *image) module(n *neutral, e entry) (model.Module, error) {
	const part = model.PartModule
	source, err := ReadTarget(m.target)
	if err != nil {
		return model.Module{}, err
	}
	name := fmt.Sprintf("group%d.wgsl", m.group.id)
	module := model.Module{
		Source: source, Options: spirv.Options{File: name, Entry: EntryPoint}, TrapTags: m.trapTags,
		WorkgroupSize: m.workgroup, Groups: e.grid, ThreadsFrom: model.NoValue, Declared: true,
	}
	if m.workgroup != e.workgroup {
		return module, part.Refuse(model.CheckEntryPoint, "%s has workgroup size %v in its descriptor and %v in its entry",
			name, m.workgroup, e.workgroup)
	}
	names, slots, writes := map[string]bool{}, map[spirv.Slot]bool{}, false
	for _, s := range m.slots {
		if names[s.name] || slots[s.at] {
			return module, part.Refuse(model.CheckBindings, "%s: buffer %q repeats a name or a slot", name, s.name)
		}
		names[s.name], slots[s.at] = true, true
		if s.name == sidecarName {
			module.Options.Sidecar = &s.at
			continue
		}
		buffer, problem := s.buffer(n, m.declarations)
		if problem != "" {
			return module, part.Refuse(model.CheckBindings, "%s: buffer %q %s", name, s.name, problem)
		}
		module.Buffers = append(module.Buffers, buffer)
		writes = writes || buffer.Role != model.Reads
	}
	if len(m.trapTags) > 0 && module.Options.Sidecar == nil {
		return module, part.Refuse(model.CheckBindings, "%s has traps and no sidecar", name)
	}
	if !writes && len(m.trapTags) == 0 && len(m.slots) > 0 {
		return module, part.Refuse(model.CheckBindings, "%s has neither a writable buffer nor a trap", name)
	}
	return module, nil
}

var halvesOf = map[element]model.Halves{"U16": model.UnsignedHalves, "I16": model.SignedHalves}

// buffer also gives the value its type, if no earlier module has.
func (s slot) buffer(n *neutral, declarations map[string]declaration) (buffer model.Buffer, problem string) {
	index, isValue := n.byName[s.name]
	declared, isDeclared := declarations[s.name]
	element := s.element.layout()
	switch {
	case !isValue:
		return buffer, "is no value of the artifact"
	case !isDeclared:
		return buffer, "is not in the program"
	case element == nil:
		return buffer, fmt.Sprintf("has the element type %q, which vyre's WGSL cannot hold", s.element)
	}
	buffer = model.Buffer{Value: index, Slot: s.at, Role: s.role, Halves: halvesOf[s.element]}
	if declared.produced {
		buffer.Role = model.Produces
	}
	buffer.Shape = model.Shape{Stride: uint32(element.Size), Count: s.count, Runtime: s.count == 0 && buffer.Role != model.Produces}
	if buffer.Role != model.Reads && !buffer.Shape.Runtime {
		buffer.Kept = declared.kept
	}
	if buffer.Role == model.Produces && s.count == 0 && buffer.Kept == nil {
		return buffer, "is an output with neither a count nor a byte range"
	}
	if size := buffer.Shape.Bytes(); buffer.Kept != nil && !buffer.Kept.Within(size) {
		return buffer, fmt.Sprintf("has %d bytes and the output range %d..%d", size, buffer.Kept.Start, buffer.Kept.End)
	}
	if value := &n.values[index]; value.Layout == nil {
		value.Shape, value.Layout = buffer.Shape, arrayOf(element, s.count)
		value.Type = value.Layout.Name
	}
	return buffer, ""
}

func arrayOf(element *spirv.Type, count uint32) *spirv.Type {
	name := fmt.Sprintf("array<%s, %d>", element.Name, count)
	if count == 0 {
		name = fmt.Sprintf("array<%s>", element.Name)
	}
	return &spirv.Type{Kind: spirv.Array, Name: name, Size: uint64(count) * element.Size, Align: element.Align,
		Elem: element, Len: count, Stride: uint32(element.Size)}
}
