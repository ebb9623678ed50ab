package materializer

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/hostcopy"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// addResults adds the steps that read the outputs and retained values back.
func (p *plan) addResults() (*Completion, error) {
	completion := &Completion{Artifact: p.artifact.Digest(), Outputs: map[string][]byte{}, Retained: map[string][]byte{}, instance: p.Instance}
	for index := range model.ValueIndex(len(p.places)) {
		value, results := p.value(index), completion.Outputs
		if value.Lifetime == model.Retained {
			results = completion.Retained
		}
		result, isReturned, err := p.addResult(index)
		if err != nil {
			return nil, err
		}
		if isReturned {
			results[value.Name] = result
		}
	}
	return completion, nil
}

// addResult gives the memory that a value will be in, if it is returned.
func (p *plan) addResult(index model.ValueIndex) (result []byte, returned bool, err error) {
	value, at := p.value(index), &p.places[index]
	_, collected := p.bindings.destinations[index]
	refuse := func(problem, fix string) ([]byte, bool, error) {
		return nil, false, &vkerr.ArgumentError{Name: value.Name, Problem: problem, Fix: fix}
	}
	switch {
	case !isReturned(*value) && collected:
		return refuse("it is given to Collect, and the artifact does not return it", "collect only outputs and retained values")
	case !isReturned(*value):
		return nil, false, nil
	case at.kind == nowhere:
		return refuse(fmt.Sprintf("value %d is unbound, and no module writes it", value.ID), bindFix)
	case at.kind == onHost:
		snapshot := append([]byte{}, at.host...)
		if !collected {
			return snapshot, true, nil
		}
		result, err = p.destination(index, at.size)
		p.unwritten = append(p.unwritten, hostcopy.Op{Dst: result, Src: snapshot})
		return result, true, err
	case !at.written:
		return refuse("it is resident and is to be returned, but no module writes it", "bind it with Host")
	case p.bindings.skipResident && p.bindings.data[index].buffer != nil && !collected:
		return nil, false, nil
	}
	part := model.Range{End: at.size}
	if value.Returned != nil {
		part = *value.Returned
	}
	result, err = p.destination(index, part.End-part.Start)
	p.batch.Transfer(resident.Read(at.buffer, int(part.Start), result))
	return result, true, err
}

// destination gives size bytes of the slice that collects a value, or else new ones.
func (p *plan) destination(index model.ValueIndex, size uint64) ([]byte, error) {
	into, collected := p.bindings.destinations[index]
	switch name := p.value(index).Name; {
	case !collected:
		return make([]byte, size), nil
	case into.element == nil || into.buffer != nil:
		return nil, &vkerr.ArgumentError{Name: name, Problem: "Collect was not given a slice", Fix: "give it Host(slice), or bind a resident buffer with Set"}
	case uint64(len(into.host)) < size:
		return nil, &vkerr.ArgumentError{Name: name, Problem: fmt.Sprintf("the result has %d bytes, and the slice that collects it has %d", size, len(into.host)),
			Fix: "give Collect a longer slice"}
	default:
		return into.host[:size:size], p.checkElement(index, into.element, into.count)
	}
}
