package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReachedRangesGetABarrierOnlyWhereTheyConflict(t *testing.T) {
	r := newRig(t)
	r.limits.UnifiedMemory = true
	buffer := r.buffer(256)
	type declaration struct {
		mode     Mode
		from, to int64
	}
	for steps, want := range map[[2]declaration]string{
		{{ReachedToRead, 0, 256}, {ReachedToRead, 0, 256}}:   "dispatch dispatch",
		{{ReachedToWrite, 0, 7}, {ReachedToWrite, 7, 256}}:   "dispatch dispatch",
		{{ReachedToWrite, 0, 256}, {ReachedToWrite, 8, 8}}:   "dispatch dispatch",
		{{ReachedToWrite, 0, 8}, {ReachedToRead, 7, 256}}:    "dispatch barrier dispatch",
		{{ReachedToRead, 0, 256}, {ReachedToWrite, 16, 20}}:  "dispatch barrier dispatch",
		{{ReachedToWrite, 0, 256}, {ReachedToWrite, 0, 256}}: "dispatch barrier dispatch",
	} {
		for _, d := range steps {
			r.copy(slice(In, make([]byte, 256)), slice(Out, make([]byte, 256)))
			reached := bound(buffer.Part(d.from, d.to, nil))
			reached.Mode = d.mode
			r.work.Bind(&reached)
		}
		p := r.plan(ForRun)
		assert.Equal(t, want, outline(p), "%v", steps)
		assert.Len(t, p.Bindings, 4, "a reached range has no descriptor")
	}
}
