package vyre

import (
	"github.com/vkcompute/vkcompute/materializer/internal/canon"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
)

const maxNodes = 1_000_000

type (
	nodeID  = uint32
	groupID = uint32
)

// neutral is what running needs of the artifact that is the same for every target.
type neutral struct {
	digest model.Digest
	// nodes says of each node whether it has a geometry record.
	nodes  map[nodeID]bool
	groups []fusionGroup
	values []model.Value
	byName map[string]model.ValueIndex
	byID   map[uint32]model.ValueIndex
}

// fusionGroup is the nodes that were compiled into one module.
type fusionGroup struct {
	id      groupID
	stage   uint32
	members []nodeID
}

var lifetimes = map[string]model.Lifetime{
	"constant": model.Constant, "invocation": model.Invocation, "retained": model.Retained, "output": model.Output,
}

func readNeutral(frame []byte) (*neutral, error) {
	n := &neutral{nodes: map[nodeID]bool{}, byName: map[string]model.ValueIndex{}, byID: map[uint32]model.ValueIndex{}}
	var err error
	n.digest, err = neutralFrame.read(frame, func(r *canon.Reader) {
		r.Field("nodes").List(maxNodes, func() {
			r.Object(func() {
				n.nodes[r.Field("id").Uint32()] = false
				r.SkipFields("name", "program")
			})
		})
		r.SkipFields("dependencies")
		r.Field("selected_plan").Object(func() {
			r.Field("fusion").List(model.MaxModules, func() { n.groups = append(n.groups, readFusionGroup(r)) })
			r.SkipFields("barriers", "materializations", "candidates_explored", "search_budget", "search_work",
				"selection_cost", "pruned_fusions")
		})
		r.SkipFields("abi")
		r.Field("resources").List(model.MaxValues, func() { n.values = append(n.values, readResource(r)) })
		r.SkipFields("resource_envelope")
		r.Field("geometry").List(maxNodes, func() {
			r.Object(func() {
				node := r.Field("node").Uint32()
				if _, known := n.nodes[node]; known {
					n.nodes[node] = true
				}
				r.SkipFields("workgroup_size")
			})
		})
		r.SkipFields("provenance")
	})
	if err != nil {
		return nil, err
	}
	for i, value := range n.values {
		n.byName[value.Name], n.byID[value.ID] = model.ValueIndex(i), model.ValueIndex(i)
		if len(n.byName) <= i || len(n.byID) <= i {
			return nil, model.PartNeutral.Refuse(model.CheckContents, "value %d, %q, repeats an id or a name", value.ID, value.Name)
		}
	}
	return n, nil
}

func readFusionGroup(r *canon.Reader) (group fusionGroup) {
	r.Object(func() {
		group.id = r.Field("id").Uint32()
		group.members = readNodeIDs(r.Field("members"))
		group.stage = r.Field("stage").Uint32()
		r.SkipFields("legality")
	})
	return group
}

func readNodeIDs(r *canon.Reader) (nodes []nodeID) {
	r.List(maxNodes, func() { nodes = append(nodes, r.Uint32()) })
	return nodes
}

// readResource leaves the value's type and shape to the first module that binds it.
func readResource(r *canon.Reader) model.Value {
	value := model.Value{CountFrom: model.NoValue, Shape: model.Shape{Stride: 1, Runtime: true}}
	r.Object(func() {
		value.ID = r.Field("value").Uint32()
		value.Name = r.Field("name").Text()
		r.SkipFields("element_count", "byte_count")
		value.Lifetime = canon.Choice(r.Field("lifetime"), lifetimes)
		r.SkipFields("first_stage", "last_stage")
	})
	return value
}
