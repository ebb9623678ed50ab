package submission

import (
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
)

// pinPlan keeps a plan's programs and resident buffers until unpinPlan, even if their handles are closed or freed.
// It pins all of them or none.
func pinPlan(p *plan.Plan) error {
	for i, program := range p.Programs {
		if err := program.Pin(); err != nil {
			unpin(p.Programs[:i], nil)
			return err
		}
	}
	for i, s := range p.Spaces {
		if s.Buffer == nil {
			continue
		}
		if err := s.Buffer.Pin(); err != nil {
			unpin(p.Programs, p.Spaces[:i])
			return err
		}
	}
	return nil
}

func unpinPlan(p *plan.Plan) { unpin(p.Programs, p.Spaces) }

func unpin(pinned []*programs.Program, spaces []plan.Space) {
	for _, program := range pinned {
		program.Unpin()
	}
	for _, s := range spaces {
		if s.Buffer != nil {
			s.Buffer.Unpin()
		}
	}
}

// pin also keeps the host away from the job's mapped buffers.
func (j *Job) pin() error {
	if err := pinPlan(j.plan); err != nil {
		return err
	}
	for i, s := range j.plan.Spaces {
		if s.Buffer == nil {
			continue
		}
		if err := s.Buffer.BeginJob(); err != nil {
			endJobs(j.plan.Spaces[:i])
			unpinPlan(j.plan)
			return err
		}
	}
	j.pinned = true
	return nil
}

func (j *Job) unpin() {
	if j.pinned {
		j.pinned = false
		endJobs(j.plan.Spaces)
		unpinPlan(j.plan)
	}
}

func endJobs(spaces []plan.Space) {
	for _, s := range spaces {
		if s.Buffer != nil {
			s.Buffer.EndJob()
		}
	}
}
