package plan

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/vkerr"
)

// variation is work whose every field changes its shape.
type variation struct {
	Words, Groups, Offset, Iterations, Window                         int
	Chained, SameTemp, Timed, OnDevice, OtherBuffer, Replace, Swapped bool
	TempWords                                                         int
	RollBack, HasBudget                                               bool

	Purpose, Rows, Layers, Budget, WindowSize, WriteAt     int
	OtherKernel, Threads, InOut, Zeroed, Bytes, Unwindowed bool
	// These move or resize the views that are bound, copied and reached, and the counts of an indirect grid.
	BoundAt, BoundWords, TempAt, CopiedAt, CopiedWords, ReachedAt, ReachedWords, CountsAt int
	OtherSource, OtherReached, ReachedToWrite, Direct, OtherCounts                        bool
}

func (v variation) purpose() Purpose { return [...]Purpose{ForRun, ForStart}[v.Purpose] }

// addViews adds a step for each way to name a buffer.
func (v variation) addViews(r *rig, buffers [2]*resources.View) {
	part := func(of *resources.View, at, words int) *resources.View {
		return of.Part(16*int64(at), 16*int64(at)+64+4*int64(words), nil)
	}
	target := bound(part(buffers[0], v.BoundAt, v.BoundWords))
	target.Zeroed = v.Zeroed
	r.copy(bound(part(resources.NewTemp(256, nil), v.TempAt, 0)), target)

	Copy(r.transfer(), word, resources.NewTemp(256, nil), part(buffers[bit(v.OtherSource)], v.CopiedAt, v.CopiedWords))

	r.copy(slice(In, make([]byte, 256)), slice(Out, make([]byte, 256)))
	reached := bound(part(buffers[bit(v.OtherReached)], v.ReachedAt, v.ReachedWords))
	reached.Mode = ReachedToRead + Mode(bit(v.ReachedToWrite))
	r.work.Bind(&reached)
	if grid := &r.work.dispatches[len(r.work.dispatches)-1].grid; !v.Direct {
		grid.Kind, grid.Counts, grid.Size[0] = Indirect, buffers[bit(v.OtherCounts)], 4*int64(v.CountsAt)
	}
}

// add builds the work on new slices and Temps.
func (v variation) add(r *rig, buffers [2]*resources.View) {
	in, mid, out := make([]byte, 4*v.Words), make([]byte, 4*v.Words), make([]byte, 8)
	temps, buffer := [2]*resources.View{resources.NewTemp(256+4*int64(v.TempWords), nil), resources.NewTemp(256, nil)}, buffers[bit(v.OtherBuffer)]
	src, dst := slice(In, in), slice(Out, mid)
	src.Name, dst.Name, dst.Placement = "src", "dst", Placement(bit(v.OnDevice))
	src.Windowed, src.WindowOffset, src.WindowSize = !v.Unwindowed, int64(4*v.Window), 1024+4*int64(v.WindowSize)
	if v.InOut {
		dst.Mode = InOut
	}
	if v.Bytes {
		src.Element = reflect.TypeFor[byte]()
	}
	r.work.Timed, r.work.RollBack, r.work.HasBudget, r.work.Budget = v.Timed, v.RollBack, v.HasBudget, 1<<20+int64(v.Budget)
	r.work.Dispatch([...]*programs.Kernel{r.copier, r.otherCopier}[bit(v.OtherKernel)], &Grid{Kind: [...]GridKind{Groups, Threads}[bit(v.Threads)],
		Size: [3]int64{int64(v.Groups), 1 + int64(v.Rows), 1 + int64(v.Layers)}, Iterations: v.Iterations})
	if v.Swapped {
		src, dst = dst, src
	}
	r.work.Bind(&src)
	r.work.Bind(&dst)
	if !v.Chained {
		mid = slices.Clone(mid)
	}
	r.copy(slice(In, mid), bound(temps[0]))
	r.copy(bound(temps[bit(v.SameTemp)]), bound(buffer))
	if v.Replace {
		Replace(r.transfer(), word, buffer, in)
	} else {
		Write(r.transfer(), word, buffer, 4*int64(v.WriteAt), in)
	}
	for i := range out {
		Read(r.transfer(), word, buffer, int64(v.Offset+i), out[i:i+1])
	}
	v.addViews(r, buffers)
}

// describe gives all of a plan, with the caller's slices as addresses.
func describe(p *Plan) (text string) {
	for _, moves := range p.moves() {
		for _, m := range moves {
			if m.origin == 0 {
				text += fmt.Sprintln(m.Region, m.Host)
			} else {
				text += fmt.Sprintln(m.Region, rawbytes.Address(m.Host), len(m.Host))
			}
		}
	}
	return text + fmt.Sprint(p.Spaces, p.Commands, p.Bindings, p.Programs, p.HostAwaits, p.Timestamps, p.Dispatches, p.StreamedOut)
}

func TestARememberedPlanIsTheOneThatPlanningWouldMake(t *testing.T) {
	r := newRig(t)
	r.limits.Timestamps = true
	buffers := [2]*resources.View{r.buffer(256), r.buffer(256)}
	base := variation{Words: 8, Groups: 1, Iterations: 1}
	for field := range reflect.TypeFor[variation]().NumField() {
		changed := base
		if f := reflect.ValueOf(&changed).Elem().Field(field); f.CanInt() {
			f.SetInt(f.Int() + 1)
		} else {
			f.SetBool(true)
		}
		var serials []uint64
		for _, v := range []variation{base, base, base, changed, changed, changed, base} {
			v.add(r, buffers)
			var fresh Plan
			require.NoError(t, new(Planner).Make(&fresh, &r.work, v.purpose(), &r.limits, r))
			p := r.plan(v.purpose())
			require.Equal(t, describe(&fresh), describe(p), "%+v", v)
			serials = append(serials, p.Serial)
		}
		assert.NotZero(t, serials[2])
		assert.Equal(t, serials[2], serials[6], "it was not planned again")
		assert.NotEqual(t, serials[2], serials[5], reflect.TypeFor[variation]().Field(field).Name)
	}
}

func TestTheMemoHoldsNoSliceAndExcusesNoMistake(t *testing.T) {
	r := newRig(t)
	var first weak.Pointer[byte]
	add := func(name string, element reflect.Type) {
		for range leastMemoSteps {
			src := slice(In, make([]byte, 256))
			first, src.Element = weak.Make(&src.Host[0]), element
			r.copy(src, slice(Out, make([]byte, 256)))
			r.work.args[len(r.work.args)-2].Name = name
		}
	}
	for range 3 {
		add("src", word)
		r.plan(ForRun)
		runtime.GC()
		assert.Nil(t, first.Value())
	}
	add("srd", word)
	_, err := r.try(ForRun)
	assert.ErrorContains(t, err, "no such binding")
	add("src", reflect.TypeFor[float32]())
	_, err = r.try(ForRun)
	assert.ErrorAs(t, err, new(*vkerr.LayoutError))
}

// A field that the shaper does not know of would let different work share a plan.
func TestTheShaperKnowsEveryFieldOfWork(t *testing.T) {
	for kind, fields := range map[reflect.Type]int{reflect.TypeFor[Work](): 9, reflect.TypeFor[step](): 3, reflect.TypeFor[kernelAndGrid](): 2, reflect.TypeFor[Arg](): 15,
		reflect.TypeFor[Grid](): 5, reflect.TypeFor[Transfer](): 7} {
		assert.Equal(t, fields, kind.NumField(), "add the new field of %v to shape.go", kind)
	}
}

// Swaps are checked by address, so a slice that was collected would make a new one at its address look like it.
func TestAPlanForReplayKeepsEvenUnusedSlices(t *testing.T) {
	r := newRig(t)
	var unused weak.Pointer[byte]
	func() {
		src := slice(In, make([]byte, 256))
		unused = weak.Make(&src.Host[0])
		r.copy(src, slice(Out, make([]byte, 256)))
	}()
	named := r.plan(ForReplay).named
	runtime.GC()
	assert.NotNil(t, unused.Value())
	assert.Len(t, named, 2)
}
