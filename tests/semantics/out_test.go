package semantics

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// An output's byte range is a Window.

func TestTheBufferIsWholeWords(t *testing.T) {
	onEveryPath(t, func(r rig) {
		dst := []byte{9, 9, 9, 9, 9, 9, 9, 9}
		r.run(mixSource, once, vkc.Out("data", dst[:6]), keyArg(1))
		assert.Equal(r, []byte{3, 0, 0, 0, 4, 0, 9, 9}, dst, "two words, of which six bytes come back")
	})
}

func TestARangeMustLieInItsBuffer(t *testing.T) {
	r := sharedRig(t, unified)
	for _, c := range []vkerr.RangeError{{Offset: 37, Length: 4, Size: 40}, {Offset: 41, Size: 40}, {Offset: -1, Length: 4, Size: 40}} {
		window := vkc.Out("data", make([]byte, c.Length)).Window(int(c.Offset), int(c.Size))
		assert.Equal(t, c, *refusedRun[*vkerr.RangeError](r, bumpSource, once, window))
	}
}

func TestExactlyTheRangeComesBack(t *testing.T) {
	onEveryPath(t, func(r rig) {
		want := bytesOf(affine(ramp(64), 1))
		for _, c := range []struct{ size, start, end int }{{40, 0, 40}, {40, 5, 11}, {40, 8, 8}, {6, 0, 6}, {40, 40, 40}, {255, 101, 254}, {6, 5, 6}} {
			for _, placement := range []vkc.Placement{vkc.OnDevice, vkc.InHostMemory} {
				dst := make([]byte, c.end-c.start)
				batch := r.single(r.kernel(affineSource), once, vkc.In("src", ramp(64)), vkc.Out("dst", dst).Window(c.start, c.size).Place(placement))
				for entry, run := range r.everyEntry(batch) {
					clear(dst)
					require.NoError(r, run(), entry)
					assert.Equal(r, want[c.start:c.end], dst, "%+v by %s", c, entry)
				}
			}
		}
	})
}

func TestAnEmptyOutputKeepsItsPlace(t *testing.T) {
	onEveryPath(t, func(r rig) {
		outputs := r.outputs(r.start(rolesSource, once, vkc.In("a", []uint32{7}), vkc.Value("scale", uint32(3)),
			vkc.OutLen[uint32]("product", 0).Window(8, 8), vkc.OutLen[uint32]("total", 1)))
		require.Len(r, outputs, 2)
		assert.Empty(r, outputs[0])
		assert.Equal(r, bytesOf([]uint32{7}), outputs[1])
	})
}

func TestTheBudgetIsCheckedBeforeSubmitting(t *testing.T) {
	onEveryPath(t, func(r rig) {
		build := func(budget int64) *vkc.Batch {
			batch := r.device.NewBatch(vkc.WithOutputBudget(budget))
			batch.Dispatch(r.kernel(affineSource), once, vkc.In("src", ramp(500)), vkc.Out("dst", make([]byte, 6)).Window(5, 4000))
			return batch
		}
		for entry, run := range r.everyEntry(build(6)) {
			assert.NoError(r, run(), entry)
		}
		for entry, run := range r.everyEntry(build(5)) {
			assert.Equal(r, vkerr.BudgetError{Need: 6, Budget: 5}, *refused[*vkerr.BudgetError](r, run), entry)
		}
		_ = refused[*vkerr.ArgumentError](r, func() error { return build(-1).Run(r.ctx) })
	})
}

func TestTheBudgetIsExactForEveryShape(t *testing.T) {
	const shapesPerCheck = 30
	r := sharedRig(t, discrete)
	roles, mixer, source := r.kernel(rolesSource), r.kernel(mixSource), buffer(r, make([]byte, 600))
	rapid.Check(t, func(t *rapid.T) {
		for shape := range shapesPerCheck {
			var steps []func(*vkc.Batch)
			var lengths []int
			length := func() int {
				lengths = append(lengths, rapid.IntRange(0, 300).Draw(t, "length"))
				return lengths[len(lengths)-1]
			}
			output := func(name string) vkc.Arg {
				switch n := length(); rapid.IntRange(0, 3).Draw(t, "form") {
				case 0:
					return vkc.Out(name, make([]byte, n))
				case 1:
					return vkc.InOut(name, make([]byte, n))
				case 2:
					return vkc.OutLen[byte](name, n)
				default:
					start := rapid.IntRange(0, 99).Draw(t, "start")
					return vkc.Out(name, make([]byte, n)).Window(start, start+n+rapid.IntRange(0, 99).Draw(t, "tail"))
				}
			}
			for _, kind := range rapid.SliceOfN(rapid.IntRange(0, 3), 1, 5).Draw(t, "steps") {
				kernel, args := mixer, []vkc.Arg{keyArg(1)}
				switch kind {
				case 0:
					read := resident.Read(source, rapid.IntRange(0, 300).Draw(t, "offset"), make([]byte, length()))
					steps = append(steps, func(b *vkc.Batch) { b.Transfer(read) })
					continue
				case 1:
					kernel, args = roles, []vkc.Arg{vkc.In("a", ramp(9)), vkc.Value("scale", uint32(2)), output("product"), output("total")}
				case 2:
					args = append(args, output("data"))
				default:
					args = append(args, vkc.Resident("data", source))
				}
				steps = append(steps, func(b *vkc.Batch) { b.Dispatch(kernel, once, args...) })
			}
			build := func(budget int) *vkc.Batch {
				batch := r.device.NewBatch(vkc.WithOutputBudget(int64(budget)))
				for _, add := range steps {
					add(batch)
				}
				return batch
			}
			total := 0
			for _, n := range lengths {
				total += n
			}

			if total > 0 {
				var over *vkerr.BudgetError
				require.Zero(t, r.submits(func() {
					_, err := build(total - 1).Start(r.ctx)
					require.ErrorAs(t, err, &over)
				}))
				require.Equal(t, vkerr.BudgetError{Need: uint64(total), Budget: uint64(total - 1)}, *over)
			}
			recording, err := build(total).Record()
			require.NoError(t, err)
			defer recording.Close()
			if shape%5 != 0 { // running is what costs time
				continue
			}
			pending, err := recording.Start(r.ctx)
			require.NoError(t, err)
			var returned []int
			require.NoError(t, pending.Visit(r.ctx, func(_ int, data []byte) error {
				returned = append(returned, len(data))
				return nil
			}))
			require.Equal(t, lengths, returned)
		}
	})
}
