package vkbeam_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/stretchr/testify/require"

	vkbeam "github.com/vkcompute/vkcompute/integrations/beam"
	"github.com/vkcompute/vkcompute/integrations/beam/internal/prismtest"
	"github.com/vkcompute/vkcompute/spirv"
)

// These tests are about what lies beside an element: the DoFns before and after the transform, and the rest of its batch.

type (
	label struct{ Parts []string }
	row   []uint32
	pair  [2]uint32
)

func init() {
	vkbeam.Register[row, row]()
	vkbeam.Register[pair, pair]()
	beam.RegisterType(reflect.TypeFor[label]())
	beam.RegisterType(reflect.TypeFor[failOnceFn]())
	register.Function3x0(refill)
	register.Emitter2[[]byte, []uint32]()
	register.Emitter2[label, uint32]()
}

// refill emits all its keys and lists in the same memory. The lists are long, and differ in one number.
func refill(_ []byte, lists func([]byte, []uint32), numbers func(label, uint32)) {
	key, name, list := []byte{0}, label{[]string{""}}, make([]uint32, 5000)
	for n := range uint32(3) {
		key[0], name.Parts[0], list[1234] = byte(n), fmt.Sprint("name", n), n+1
		lists(key, list)
		numbers(name, n+1)
	}
}

func testReusedMemory(t *testing.T, worker *prismtest.Worker) {
	j := newJob(t)
	lists, numbers := beam.ParDo2(j.Scope, refill, beam.Impulse(j.Scope))
	sums, _ := vkbeam.Map[[]uint32, uint32](j.Scope, vkbeam.WGSL(sumWGSL, spirv.Options{}), lists, vkbeam.WithGrid(vkbeam.ThreadPerElement))
	squares, _ := vkbeam.Map[uint32, uint32](j.Scope, square(10), numbers)
	gotSums, gotSquares := j.collect(sums), j.collect(squares)
	j.run(worker)
	require.Equal(t, []string{"[0] 1", "[1] 2", "[2] 3"}, gotSums())
	require.Equal(t, []string{"{[name0]} 1", "{[name1]} 4", "{[name2]} 9"}, gotSquares())
}

// An element overwrites all results before it traps. The good results then pass through a second transform in the same bundle.
func testNeighbours(t *testing.T, worker *prismtest.Worker) {
	const scribbleWGSL = arrays + `@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
		if src[id.x] % 7 == 0 {
			for (var i = 0u; i < arrayLength(&dst); i++) { dst[i] = 999; }
			trap("scribbled", 0);
		}
		dst[id.x] += src[id.x]; }`
	j := newJob(t)
	copies, scribblers := vkbeam.Map[uint32, uint32](j.Scope, vkbeam.WGSL(scribbleWGSL, spirv.Options{}), j.count(60), vkbeam.WithBatchElements(9))
	squares, _ := vkbeam.Map[uint32, uint32](j.Scope, square(1000), copies, vkbeam.WithBatchElements(5))
	gotSquares, gotScribblers := j.collect(squares), j.collect(scribblers)
	j.run(worker)
	var want []string
	for _, n := range upTo(60) {
		if n%7 != 0 {
			want = append(want, showKeyed(n, n*n))
		}
	}
	require.Equal(t, sorted(want...), gotSquares())
	require.Len(t, gotScribblers(), 60/7)
}

// failOnceFn fails at the key 50 if it can remove its file.
type failOnceFn struct{ Path string }

func (fn *failOnceFn) ProcessElement(key int, n uint32) (int, uint32, error) {
	if key == 50 && os.Remove(fn.Path) == nil {
		return 0, 0, errors.New("the next DoFn failed")
	}
	return key, n, nil
}

// Prism does not retry a bundle, so the job runs again on the same worker.
func testFailedBundle(t *testing.T, worker *prismtest.Worker) {
	path := filepath.Join(t.TempDir(), "fail")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	j := newJob(t)
	squares, _ := vkbeam.Map[uint32, uint32](j.Scope, square(1000), j.count(200), vkbeam.WithBatchElements(10))
	got := j.collect(beam.ParDo(j.Scope, &failOnceFn{path}, squares))
	_, err := worker.Run(t.Context(), j.pipeline)
	require.ErrorContains(t, err, "the next DoFn failed")

	j.run(worker)
	var want []string
	for _, n := range upTo(200) {
		want = append(want, showKeyed(n, n*n))
	}
	require.Equal(t, sorted(want...), got())
}

// The elements come from Beam's decoders, and the outputs go to its encoders.
func testElementTypes(t *testing.T, worker *prismtest.Worker) {
	j := newJob(t)
	rows, badRows := vkbeam.Map[row, row](j.Scope, square(10), beam.Reshuffle(j.Scope, beam.Create(j.Scope, row{2, 3}, row{}, row{10})))
	lists, _ := vkbeam.Map[[]uint32, []uint32](j.Scope, square(10), beam.Reshuffle(j.Scope, beam.Create(j.Scope, []uint32{2, 3}, []uint32{})))
	const swapWGSL = `@group(0) @binding(0) var<storage, read_write> pairs: array<vec2u>;
		var<immediate> extra: u32;
		@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
			assert(pairs[id.x].x != 0, "zero");
			pairs[id.x] = pairs[id.x].yx + extra; }`
	pairs, badPairs := vkbeam.Map[pair, pair](j.Scope, vkbeam.WGSL(swapWGSL, spirv.Options{}),
		beam.Reshuffle(j.Scope, beam.Create(j.Scope, pair{1, 2}, pair{0, 5})), vkbeam.WithValue("extra", uint32(10)))
	gotRows, gotBadRows, gotLists, gotPairs, gotBadPairs := j.collect(rows), j.collect(badRows), j.collect(lists), j.collect(pairs), j.collect(badPairs)
	j.run(worker)
	require.Equal(t, []string{"[4 9]", "[]"}, gotRows())
	require.Equal(t, []string{show(letter(row{10}, 30, "a multiple", 10))}, gotBadRows())
	require.Equal(t, []string{"[4 9]", "[]"}, gotLists())
	require.Equal(t, []string{"[12 11]"}, gotPairs())
	require.Len(t, gotBadPairs(), 1)
	require.Contains(t, gotBadPairs()[0], "Value:[0 5]")
}
