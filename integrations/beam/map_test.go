package vkbeam_test

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/mtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window/trigger"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/teststream"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	vkbeam "github.com/vkcompute/vkcompute/integrations/beam"
	"github.com/vkcompute/vkcompute/integrations/beam/internal/prismtest"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

type particle struct {
	ID       uint32
	_        [12]byte
	Position [3]float32
	Mass     float32
}

func init() {
	vkbeam.Register[uint32, uint32]()
	vkbeam.Register[uint32, []uint32]()
	vkbeam.Register[[]uint32, uint32]()
	vkbeam.Register[[]uint32, []uint32]()
	vkbeam.Register[[]byte, []byte]()
	vkbeam.Register[particle, particle]()
	vkbeam.Register[vkcompute.Float16, vkcompute.Float16]()
	beam.RegisterType(reflect.TypeFor[countFn]())
	register.Emitter3[beam.EventTime, int, uint32]()
	register.Function2x0(countUpTo)
	register.Function2x0(longLists)
	register.Function2x2(checksum)
	register.Function2x2(lastWord)
	vkbeam.Register[uint32, []byte]()
	register.Emitter2[int, []uint32]()
	register.Function2x2(byRemainder)
	register.Function1x2(withOneKey)
	register.Function3x0(addUp)
	register.Iter1[uint32]()
	register.Function1x1(showMessage)
	register.Function4x0(squareInGo)
	register.Emitter2[int, uint32]()
	register.Emitter2[int, vkbeam.DeadLetter[uint32]]()
}

const arrays = `@group(0) @binding(0) var<storage> src: array<u32>; @group(0) @binding(1) var<storage, read_write> dst: array<u32>;`

// squareWGSL has no test of id.x, and traps on the zeros that lie past the end of an array.
const squareWGSL = arrays + `override period = 10u;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
if src[id.x] % period == 0 { trap("a multiple", src[id.x]); }
dst[id.x] = src[id.x] * src[id.x]; }`

// sumWGSL adds up each slice, and traps on one of length 5.
const sumWGSL = arrays + `@group(0) @binding(2) var<storage> spans: array<vec2u>;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) { if id.x >= arrayLength(&spans) { return; }
if spans[id.x].y == 5 { trap("five", 5); }
for (var i = 0u; i < spans[id.x].y; i++) { dst[id.x] += src[spans[id.x].x + i]; } }`

func square(period uint32) vkbeam.Program {
	return vkbeam.WGSL(squareWGSL, spirv.Options{Constants: map[string]float64{"period": float64(period)}})
}

// letter is a dead letter from the line 3 of a shader.
func letter[T any](value T, column int, tag string, address uint32) vkbeam.DeadLetter[T] {
	return vkbeam.DeadLetter[T]{Value: value,
		Trap: vkbeam.Trap{Kind: trapsidecar.Explicit, Tag: tag, File: "shader.wgsl", Line: 3, Column: column, Address: address}}
}

func squareLetter(n uint32) vkbeam.DeadLetter[uint32] { return letter(n, 30, "a multiple", n) }

// squareInGo is square(10), with Beam's own emitters.
func squareInGo(key int, n uint32, result func(int, uint32), deadLetter func(int, vkbeam.DeadLetter[uint32])) {
	if n%10 == 0 {
		deadLetter(key, squareLetter(n))
	} else {
		result(key, n*n)
	}
}

// countFn emits the numbers from 1 in one bundle, each as its own key. Pairs share a time, and some come after a gap.
type countFn struct{ Last int }

func (fn *countFn) ProcessElement(_ []byte, emit func(beam.EventTime, int, uint32)) {
	for n := 1; n <= fn.Last; n++ {
		emit(mtime.FromDuration(time.Duration(100+n/2+n/16*10)*time.Second), n, uint32(n))
	}
}

func (j job) count(last int) beam.PCollection {
	return beam.ParDo(j.Scope, &countFn{last}, beam.Impulse(j.Scope))
}

// countUpTo emits [], [1], [1 2] and so on, keyed by their lengths, all in the same memory.
func countUpTo(last int, emit func(int, []uint32)) {
	numbers := make([]uint32, last)
	for length := range last + 1 {
		copy(numbers, upTo(length))
		emit(length, numbers[:length])
		clear(numbers)
	}
}

func upTo(last int) []uint32 {
	numbers := make([]uint32, last)
	for i := range numbers {
		numbers[i] = uint32(i + 1)
	}
	return numbers
}

func byRemainder(key int, n uint32) (int, uint32) { return key % 3, n }
func withOneKey(n int64) (int, uint32)            { return 0, uint32(n) }

func addUp(key int, next func(*uint32) bool, emit func(int, uint32)) {
	var sum, n uint32
	for next(&n) {
		sum += n
	}
	emit(key, sum)
}

func (j job) sumPerKey(col beam.PCollection) beam.PCollection {
	return beam.ParDo(j.Scope, addUp, beam.GroupByKey(j.Scope, col))
}

// expectSquares adds a transform to a job, and returns a check of its outputs.
func (j job) expectSquares(program vkbeam.Program, last int, period uint32, options ...vkbeam.Option) (check func()) {
	results, deadLetters := vkbeam.Map[uint32, uint32](j.Scope, program, j.count(last), options...)
	gotResults, gotLetters := j.collect(results), j.collect(deadLetters)
	var wantResults, wantLetters []string
	for _, n := range upTo(last) {
		if n%period == 0 {
			wantLetters = append(wantLetters, showKeyed(n, squareLetter(n)))
		} else {
			wantResults = append(wantResults, showKeyed(n, n*n))
		}
	}
	return func() {
		require.Equal(j, sorted(wantResults...), gotResults())
		require.Equal(j, sorted(wantLetters...), gotLetters())
	}
}

var asLongAsSrc = []materializer.ValueSpec{{Name: "dst", Kind: "output", CountFrom: "src"}}

func pack(t *testing.T, values []materializer.ValueSpec, modules ...materializer.ModuleSpec) vkbeam.Program {
	for i := range modules {
		modules[i].File = "shader.wgsl"
	}
	file, err := materializer.Pack(materializer.Manifest{Values: values, Modules: modules})
	require.NoError(t, err)
	return vkbeam.Artifact(file)
}

// The tests share workers, as starting one takes longer than most of them.
func TestOnPrism(t *testing.T) {
	one, two := prismtest.StartWorker(t, 1), prismtest.StartWorker(t, 2)
	for _, test := range []struct {
		name   string
		worker *prismtest.Worker
		run    func(*testing.T, *prismtest.Worker)
	}{
		{"windows", one, testWindows}, {"panes", one, testPanes}, {"traps", one, testTraps}, {"records", one, testRecords},
		{"slices", one, testSlices}, {"long slices", one, testLongSlices}, {"a batch beyond the device", one, testHugeBatch},
		{"reused memory", one, testReusedMemory}, {"neighbours", one, testNeighbours}, {"a failed bundle", one, testFailedBundle},
		{"element types", one, testElementTypes}, {"programs", one, testPrograms}, {"losses of the only device", one, testLosses},
		{"bundles share the pool and the kernel", two, testSharing}, {"losses among two devices", two, testLosses},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, test.worker) })
	}
}

func testSharing(t *testing.T, worker *prismtest.Worker) {
	before := worker.Stats(t)
	for range 2 {
		j := newJob(t)
		first := j.expectSquares(square(9999), 1000, 9999, vkbeam.WithBatchElements(100))
		second := j.expectSquares(square(9999), 1001, 9999, vkbeam.WithBatchBytes(100*8+7))
		require.Equal(t, map[string]int64{"batches": 21, "dead_letters": 0, "reruns": 0, "retries": 0}, j.run(worker))
		first()
		second()
	}
	after := worker.Stats(t)
	require.Equal(t, 2, after.Devices)
	require.Contains(t, []int{1, 2}, after.Pipelines-before.Pipelines, "a kernel is compiled once for each device that it runs on")
}

// expectStamps checks that the transform's outputs have the times, windows and panes that a plain DoFn's do.
func (j job) expectStamps(col beam.PCollection) (check func() []string) {
	results, deadLetters := vkbeam.Map[uint32, uint32](j.Scope, square(10), col, vkbeam.WithBatchElements(13))
	plainResults, plainLetters := beam.ParDo2(j.Scope, squareInGo, col)
	var outputs []func() []string
	for _, col := range []beam.PCollection{plainResults, results, plainLetters, deadLetters} {
		outputs = append(outputs, j.collectAs(showStamped, col))
	}
	return func() []string {
		require.NotEmpty(j, outputs[0]())
		require.NotEmpty(j, outputs[2]())
		require.Equal(j, outputs[0](), outputs[1]())
		require.Equal(j, outputs[2](), outputs[3]())
		return slices.Concat(outputs[1](), outputs[3]())
	}
}

func testWindows(t *testing.T, worker *prismtest.Worker) {
	j := newJob(t)
	in := func(windows *window.Fn) beam.PCollection { return beam.WindowInto(j.Scope, windows, j.count(100)) }
	global := j.expectStamps(j.count(100))
	fixed := j.expectStamps(in(window.NewFixedWindows(7 * time.Second)))
	sliding := j.expectStamps(in(window.NewSlidingWindows(2*time.Second, 6*time.Second)))
	merged := j.expectStamps(j.sumPerKey(beam.ParDo(j.Scope, byRemainder, in(window.NewSessions(5*time.Second)))))
	counters := j.run(worker)
	require.Len(t, global(), 100)
	require.Contains(t, fixed(), "99 9801 at 209000 in [203000:210000) pane {unknown true true 0 0}")
	require.Len(t, sliding(), 300)
	sessions := merged()
	require.Len(t, sessions, 3*7)
	trapped := len(slices.DeleteFunc(sessions, func(line string) bool { return !strings.Contains(line, "Trap") }))
	require.EqualValues(t, 30+trapped, counters["dead_letters"], "an element in several windows is computed once")
}

func testPanes(t *testing.T, worker *prismtest.Worker) {
	stream := teststream.NewConfig()
	for _, n := range []int64{3, 4, 3, 5} {
		require.NoError(t, stream.AddElements(1000, n))
	}
	require.NoError(t, stream.AdvanceWatermarkToInfinity())
	j := newJob(t)
	numbers := beam.WindowInto(j.Scope, window.NewFixedWindows(time.Minute), beam.ParDo(j.Scope, withOneKey, teststream.Create(j.Scope, stream)),
		beam.Trigger(trigger.AfterEndOfWindow().EarlyFiring(trigger.Repeat(trigger.AfterCount(1)))), beam.PanesAccumulate())
	check := j.expectStamps(j.sumPerKey(numbers))
	j.run(worker)
	panes := map[string]bool{}
	for _, line := range check() {
		_, pane, _ := strings.Cut(line, " pane ")
		panes[pane] = true
	}
	require.Greater(t, len(panes), 2)
}

func testTraps(t *testing.T, worker *prismtest.Worker) {
	for _, c := range []struct{ elements, period int }{{5000, 4321}, {5000, 97}, {200, 2}, {200, 1}, {1, 1}} {
		j := newJob(t)
		check := j.expectSquares(square(uint32(c.period)), c.elements, uint32(c.period))
		counters := j.run(worker)
		check()
		traps := c.elements / c.period
		require.EqualValues(t, 1, counters["batches"], "%+v", c)
		require.EqualValues(t, traps, counters["dead_letters"], "%+v", c)
		require.LessOrEqual(t, int(counters["reruns"]), min(2*c.elements-2, 4*traps), "%+v", c)
	}
}

func testRecords(t *testing.T, worker *prismtest.Worker) {
	j := newJob(t)
	const moveWGSL = `struct Particle { id: u32, position: vec3f, mass: f32 }
		@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
		@group(0) @binding(1) var<uniform> wind: vec3f;
		@group(0) @binding(2) var<storage> masses: array<f32>;
		@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
			particles[id.x].position += wind;
			particles[id.x].mass = masses[particles[id.x].id]; }`
	masses := make([]float32, 20000)
	masses[7], masses[19999] = 70, 0.5
	particles := []particle{{ID: 7, Position: [3]float32{1, 2, 3}}, {ID: 20000, Position: [3]float32{4, 5, 6}}, {ID: 19999}}
	moved, strays := vkbeam.Map[particle, particle](j.Scope, vkbeam.WGSL(moveWGSL, spirv.Options{File: "move.wgsl", Checked: true}),
		beam.CreateList(j.Scope, particles), vkbeam.WithValue("wind", [3]float32{10, 20, 30}), vkbeam.WithSlice("masses", masses))
	gotMoved, gotStrays := j.collect(moved), j.collectAs(showMessage, beam.Reshuffle(j.Scope, strays))

	const multiplesWGSL = arrays + `@compute @workgroup_size(3) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = src[id.x / 3] * (id.x % 3); }`
	multiples, _ := vkbeam.Map[uint32, []uint32](j.Scope, vkbeam.WGSL(multiplesWGSL, spirv.Options{}), j.count(2),
		vkbeam.WithOutputLen(3), vkbeam.WithGrid(vkbeam.GroupPerElement))
	gotMultiples := j.collect(multiples)

	// Three halves end in the middle of a word.
	halveWGSL := "enable f16;" + strings.ReplaceAll(arrays, "u32", "f16") +
		"@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = src[id.x] / 2; }"
	var gotHalves []func() []string
	for _, program := range []vkbeam.Program{
		vkbeam.WGSL(halveWGSL, spirv.Options{}), vkbeam.WGSL(strings.ReplaceAll(halveWGSL, "src[", "dst["), spirv.Options{}),
		pack(t, asLongAsSrc, materializer.ModuleSpec{Source: halveWGSL, ThreadsFrom: "src"}),
	} {
		halves, _ := vkbeam.Map[vkcompute.Float16, vkcompute.Float16](j.Scope, program,
			beam.CreateList(j.Scope, vkcompute.AppendFloat16s(nil, []float32{1, 3, 5})))
		gotHalves = append(gotHalves, j.collect(halves))
	}

	none, _ := vkbeam.Map[uint32, uint32](j.Scope, square(10), j.count(0))
	gotNone := j.collect(none)

	j.run(worker)
	require.Equal(t, sorted(show(particle{ID: 7, Position: [3]float32{11, 22, 33}, Mass: 70}),
		show(particle{ID: 19999, Position: [3]float32{10, 20, 30}, Mass: 0.5})), gotMoved())
	require.Len(t, gotStrays(), 1)
	require.Regexp(t, fmt.Sprintf(`^\[4 5 6\] %d move.wgsl:7:\d+: .*20000.*masses`, trapsidecar.OutOfBounds), gotStrays()[0])
	require.Equal(t, []string{"1 [0 1 2]", "2 [0 2 4]"}, gotMultiples())
	for _, got := range gotHalves {
		require.Equal(t, []string{"0.5", "1.5", "2.5"}, got())
	}
	require.Empty(t, gotNone())
}

func showMessage(l vkbeam.DeadLetter[particle]) string {
	return fmt.Sprint(l.Value.Position, " ", l.Trap.Kind, " ", l.Trap.Message)
}

func testSlices(t *testing.T, worker *prismtest.Worker) {
	j := newJob(t)
	lists := beam.ParDo(j.Scope, countUpTo, beam.Create(j.Scope, 40))
	wantSums, wantSquares, wantTooLong := []string{}, []string{}, []string{}
	for length := range 41 {
		if length != 5 {
			wantSums = append(wantSums, showKeyed(length, length*(length+1)/2))
		}
		squares := upTo(length)
		for i, n := range squares {
			squares[i] = n * n
		}
		if length < 38 {
			wantSquares = append(wantSquares, showKeyed(length, squares))
		} else {
			wantTooLong = append(wantTooLong, showKeyed(length, letter(upTo(length), 30, "a multiple", 38)))
		}
	}
	wantFive := []string{showKeyed(5, letter(upTo(5), 25, "five", 5))}
	var checks []func()
	expect := func(col beam.PCollection, want []string) {
		got := j.collect(col)
		checks = append(checks, func() { require.Equal(t, sorted(want...), got()) })
	}

	// With one element in a batch, the empty slice runs by itself. The longest slices are larger than 100 bytes.
	for _, limit := range []vkbeam.Option{{}, vkbeam.WithBatchBytes(100), vkbeam.WithBatchElements(1)} {
		sums, fives := vkbeam.Map[[]uint32, uint32](j.Scope, vkbeam.WGSL(sumWGSL, spirv.Options{}), lists, limit, vkbeam.WithGrid(vkbeam.ThreadPerElement))
		expect(sums, wantSums)
		expect(fives, wantFive)
		sums, fives = vkbeam.Map[[]uint32, uint32](j.Scope, pack(t, []materializer.ValueSpec{{Name: "dst", Kind: "output", CountFrom: "spans"}},
			materializer.ModuleSpec{Source: sumWGSL, ThreadsFrom: "spans"}), lists, limit)
		expect(sums, wantSums)
		expect(fives, wantFive)
		squares, tooLong := vkbeam.Map[[]uint32, []uint32](j.Scope, square(38), lists, limit)
		expect(squares, wantSquares)
		expect(tooLong, wantTooLong)
	}

	const reverseWGSL = arrays + `@group(0) @binding(2) var<storage> spans: array<vec2u>;
		@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
			let span = spans[id.x];
			for (var i = 0u; i < span.y; i++) {
				let at = span.x + span.y - 1 - i;
				dst[(span.x + i) / 4] |= extractBits(src[at / 4], at % 4 * 8, 8) << (i % 4 * 8); } }`
	words := [][]byte{[]byte("a"), []byte("stressed"), {}, []byte("drawer"), []byte("gnu")}
	reversed, _ := vkbeam.Map[[]byte, []byte](j.Scope, vkbeam.WGSL(reverseWGSL, spirv.Options{}), beam.CreateList(j.Scope, words), vkbeam.WithGrid(vkbeam.GroupPerElement))
	expect(reversed, []string{show([]byte("a")), show([]byte("desserts")), "[]", show([]byte("reward")), show([]byte("ung"))})

	j.run(worker)
	for _, check := range checks {
		check()
	}
}

// longLists emits lists from 1, each a thousand longer than the last.
func longLists(count int, emit func(int, []uint32)) {
	for i := range count {
		emit(i*1000, upTo(i*1000))
	}
}

func checksum(key int, numbers []uint32) (int, uint32) {
	var sum uint32
	for _, n := range numbers {
		sum = 31*sum + n
	}
	return key, sum
}

func testLongSlices(t *testing.T, worker *prismtest.Worker) {
	j := newJob(t)
	const doubleWGSL = arrays + `@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = 2 * src[id.x]; }`
	double := vkbeam.WGSL(doubleWGSL, spirv.Options{})
	lists, limit := beam.ParDo(j.Scope, longLists, beam.Create(j.Scope, 41)), vkbeam.WithBatchBytes(3<<20)
	copied, _ := vkbeam.Map[[]uint32, []uint32](j.Scope, double, lists, limit)
	borrowed, _ := vkbeam.Map[[]uint32, []uint32](j.Scope, double, lists, limit, vkbeam.WithBorrowedSlices())
	gotCopied, gotBorrowed := j.collect(beam.ParDo(j.Scope, checksum, copied)), j.collect(beam.ParDo(j.Scope, checksum, borrowed))
	var want []string
	longLists(41, func(length int, numbers []uint32) {
		_, sum := checksum(length, numbers)
		want = append(want, showKeyed(length, 2*sum))
	})
	j.run(worker)
	require.Equal(t, sorted(want...), gotCopied())
	require.Equal(t, sorted(want...), gotBorrowed())

	j = newJob(t)
	vkbeam.Map[[]uint32, []uint32](j.Scope, double, beam.ParDo(j.Scope, countUpTo, beam.Create(j.Scope, 1030)), vkbeam.WithBorrowedSlices())
	_, err := worker.Run(t.Context(), j.pipeline)
	require.ErrorContains(t, err, "changed after it had been emitted")
}

func lastWord(key int, data []byte) (int, uint32) {
	return key, binary.NativeEndian.Uint32(data[len(data)-4:])
}

// The results take 129 MiB, and lavapipe binds at most 128.
func testHugeBatch(t *testing.T, worker *prismtest.Worker) {
	j := newJob(t)
	const lastWGSL = arrays + `@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { dst[(id.x + 1) * (43 << 18) - 1] = src[id.x]; }`
	results, _ := vkbeam.Map[uint32, []byte](j.Scope, vkbeam.WGSL(lastWGSL, spirv.Options{}), j.count(3),
		vkbeam.WithOutputLen(43<<20), vkbeam.WithBatchBytes(1<<30))
	got := j.collect(beam.ParDo(j.Scope, lastWord, results))
	t.Log(j.run(worker))
	require.Equal(t, []string{"1 1", "2 2", "3 3"}, got())
}

func testPrograms(t *testing.T, worker *prismtest.Worker) {
	j := newJob(t)
	const copyWGSL = arrays + `@compute @workgroup_size(24) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = src[id.x]; }`
	twoModules := pack(t, []materializer.ValueSpec{{Name: "copy", Kind: "intermediate", CountFrom: "src"}, {Name: "dst", Kind: "output", CountFrom: "src"}},
		materializer.ModuleSpec{Source: copyWGSL, ThreadsFrom: "src", Bind: map[string]string{"dst": "copy"}, Checked: true},
		materializer.ModuleSpec{Source: squareWGSL, ThreadsFrom: "src", Bind: map[string]string{"src": "copy"}})
	fixedSize := pack(t, []materializer.ValueSpec{{Name: "src", Kind: "input", Count: 128}, {Name: "dst", Kind: "output", Count: 128}},
		materializer.ModuleSpec{Source: squareWGSL, Threads: []uint32{128}, Constants: map[string]float64{"period": 100}})
	fixedGrid := pack(t, asLongAsSrc,
		materializer.ModuleSpec{Source: squareWGSL, Groups: []uint32{1}})
	retained := pack(t, []materializer.ValueSpec{{Name: "dst", Kind: "retained"}}, materializer.ModuleSpec{ThreadsFrom: "dst",
		Source: strings.ReplaceAll(squareWGSL, "src[", "dst[")})
	checks := []func(){j.expectSquares(twoModules, 55, 10), j.expectSquares(fixedSize, 300, 100),
		j.expectSquares(fixedGrid, 95, 10, vkbeam.WithGrid(vkbeam.ThreadPerElement)), j.expectSquares(retained, 25, 10)}

	const lookUpWGSL = arrays + `@group(0) @binding(2) var<storage> table: array<u32>; @group(0) @binding(3) var<uniform> step: u32;
		@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = table[src[id.x] * step]; }`
	lookUp := pack(t, asLongAsSrc, materializer.ModuleSpec{Source: lookUpWGSL, ThreadsFrom: "src"})
	found, _ := vkbeam.Map[uint32, uint32](j.Scope, lookUp, j.count(2), vkbeam.WithSlice("table", upTo(20000)), vkbeam.WithValue("step", uint32(9000)))
	gotFound := j.collect(found)
	checks = append(checks, func() { require.Equal(t, []string{"1 9001", "2 18001"}, gotFound()) })

	const countWGSL = arrays + `@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = count(src[id.x]); }`
	files := fstest.MapFS{
		"shaders/main.wesl": {Data: []byte("import package::bits::count;" + countWGSL)},
		"shaders/bits.wesl": {Data: []byte(`override extra = 0u;
			@if(ONES) fn count(n: u32) -> u32 { return countOneBits(n) + extra; }
			@if(!ONES) fn count(n: u32) -> u32 { return 0; }`)},
	}
	imported := vkbeam.WGSLFile(files, "shaders/main.wesl", spirv.Options{Defines: map[string]string{"ONES": ""}, Constants: map[string]float64{"extra": 100}})
	module, err := spirv.Compile(countWGSL+"fn count(n: u32) -> u32 { return countOneBits(n) + 100; }", spirv.Options{})
	require.NoError(t, err)
	file, err := binary.Append(nil, binary.LittleEndian, module.Code)
	require.NoError(t, err)
	var want []string
	for _, n := range upTo(70) {
		want = append(want, showKeyed(n, bits.OnesCount32(n)+100))
	}
	for _, program := range []vkbeam.Program{imported, vkbeam.SPIRV(file, spirv.Options{})} {
		counts, _ := vkbeam.Map[uint32, uint32](j.Scope, program, j.count(70))
		got := j.collect(counts)
		checks = append(checks, func() { require.Equal(t, sorted(want...), got()) })
	}

	j.run(worker)
	for _, check := range checks {
		check()
	}

	j = newJob(t)
	vkbeam.Map[uint32, []uint32](j.Scope, twoModules, j.count(9), vkbeam.WithOutputLen(2))
	_, err = worker.Run(t.Context(), j.pipeline)
	require.ErrorContains(t, err, "count_from", "an output that is too short must not give zeros")
}

func testLosses(t *testing.T, worker *prismtest.Worker) {
	inPlace := vkbeam.WGSL(strings.ReplaceAll(squareWGSL, "src[", "dst["), spirv.Options{})
	artifact := pack(t, asLongAsSrc, materializer.ModuleSpec{Source: squareWGSL, ThreadsFrom: "src"})
	// The first run of a batch is lost, then one of the search for its traps, then two in a row, and then one
	// that is already running.
	for _, c := range []struct {
		program      vkbeam.Program
		after, times int
		atFence      bool
	}{{square(10), 0, 1, false}, {inPlace, 9, 1, false}, {artifact, 4, 2, false}, {inPlace, 2, 1, true}} {
		before := worker.Stats(t).Losses
		if c.atFence {
			worker.LoseDeviceAtFence(t, c.after)
		} else {
			worker.LoseDevice(t, c.after, c.times)
		}
		j := newJob(t)
		check := j.expectSquares(c.program, 200, 10, vkbeam.WithBatchElements(50))
		counters := j.run(worker)
		check()
		require.Equal(t, before+c.times, worker.Stats(t).Losses)
		require.GreaterOrEqual(t, int(counters["retries"]), c.times)
	}

	worker.LoseDevice(t, 0, 1000)
	j := newJob(t)
	check := j.expectSquares(inPlace, 5, 10)
	_, err := worker.Run(t.Context(), j.pipeline)
	require.ErrorContains(t, err, "lost on every attempt", "the bundle fails, and is the runner's to retry")

	worker.LoseDevice(t, 0, 0)
	j.run(worker)
	check()
}
