package vkbeam_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	vkbeam "github.com/vkcompute/vkcompute/integrations/beam"
	"github.com/vkcompute/vkcompute/integrations/beam/internal/prismtest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/spirv"
)

const clipsWGSL = `@group(0) @binding(0) var<storage> src: array<f32>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@group(0) @binding(2) var<storage> spans: array<vec2u>;`

// energyWGSL does about the least that a kernel can: it reads each sample once.
const energyWGSL = clipsWGSL + `var<workgroup> sums: array<f32, 128>;
@compute @workgroup_size(128) fn main(@builtin(workgroup_id) clip: vec3u, @builtin(local_invocation_index) lane: u32) {
	let span = spans[clip.x] / 4;
	var sum = 0.0;
	for (var i = lane; i < span.y; i += 128) { sum += src[span.x + i] * src[span.x + i]; }
	sums[lane] = sum;
	for (var half = 64u; half > 0; half /= 2) {
		workgroupBarrier();
		if lane < half { sums[lane] += sums[lane + half]; }
	}
	if lane == 0 { dst[clip.x] = sums[0]; }
}`

// smoothWGSL is a filter of 64 taps, whose result is as long as its clip.
const smoothWGSL = clipsWGSL + `
@compute @workgroup_size(256) fn main(@builtin(workgroup_id) clip: vec3u, @builtin(local_invocation_index) lane: u32) {
	let span = spans[clip.x] / 4;
	for (var i = lane; i < span.y; i += 256) {
		var sum = 0.0;
		for (var tap = 0u; tap <= min(i, 63); tap++) { sum += src[span.x + i - tap] * f32(64 - tap); }
		dst[span.x + i] = sum / 2080;
	}
}`

// orbitWGSL solves Kepler's equation by eight steps of Newton's method: little work, for an element of 8 bytes.
const orbitWGSL = `struct Orbit { mean_anomaly: f32, eccentricity: f32 }
@group(0) @binding(0) var<storage> src: array<Orbit>;
@group(0) @binding(1) var<storage, read_write> dst: array<f32>;
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
	let orbit = src[id.x];
	var angle = orbit.mean_anomaly;
	for (var step = 0; step < 8; step++) {
		angle -= (angle - orbit.eccentricity * sin(angle) - orbit.mean_anomaly) / (1 - orbit.eccentricity * cos(angle));
	}
	dst[id.x] = angle;
}`

// nearestWGSL finds the nearest of 4,096 centres, as an index of embeddings does. Unlike the others, it keeps a GPU busy.
const nearestWGSL = `struct Vector { parts: array<vec4f, 32> }
@group(0) @binding(0) var<storage> src: array<Vector>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@group(0) @binding(2) var<storage> centres: array<array<vec4f, 4096>, 32>;
var<workgroup> best: atomic<u32>;
@compute @workgroup_size(128) fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
	var mine = 0u;
	for (var centre = lane; centre < 4096; centre += 128) {
		var distance = 1.0;
		for (var i = 0; i < 32; i++) {
			let gap = src[id.x].parts[i] - centres[i][centre];
			distance += dot(gap, gap);
		}
		mine = max(mine, (~bitcast<u32>(distance) & 0xfffff000) | centre);
	}
	atomicMax(&best, mine);
	workgroupBarrier();
	if lane == 0 { dst[id.x] = atomicLoad(&best) & 0xfff; }
}`

type embedding struct{ Parts [32][4]float32 }

type orbit struct{ MeanAnomaly, Eccentricity float32 }

// stages are the DoFns around and beside the transform, for one type of element. Beam cannot name generic functions.
type stages struct{ source, identity, sink any }

var (
	byteStages      = stages{emitBytes, passBytes, countBytes}
	embeddingStages = stages{emitEmbeddings, passEmbeddings, countEmbeddings}
	orbitStages     = stages{emitOrbits, passOrbits, countOrbits}
)

func emitBytes(_ []byte, emit func(int, []byte), _ func([]byte)) { emitAll(emit) }
func emitOrbits(_ []byte, emit func(int, orbit), _ func([]byte)) { emitAll(emit) }
func passBytes(k int, v []byte, emit func(int, []byte))          { emit(k, v) }
func passOrbits(k int, v orbit, emit func(int, orbit))           { emit(k, v) }
func countBytes(k int, _ []byte)                                 { arrive(k) }
func countOrbits(k int, _ orbit)                                 { arrive(k) }
func countNumbers(k int, _ float32)                              { arrive(k) }

func emitEmbeddings(_ []byte, emit func(int, embedding), _ func([]byte)) { emitAll(emit) }
func passEmbeddings(k int, v embedding, emit func(int, embedding))       { emit(k, v) }
func countEmbeddings(k int, _ embedding)                                 { arrive(k) }
func countIndices(k int, _ uint32)                                       { arrive(k) }

func discard([]byte) {}

func init() {
	vkbeam.Register[embedding, uint32]()
	registerStages(emitEmbeddings, passEmbeddings, countEmbeddings)
	register.Function2x0(countIndices)
	vkbeam.Register[[]byte, float32]()
	vkbeam.Register[[]byte, []byte]()
	vkbeam.Register[orbit, float32]()
	registerStages(emitBytes, passBytes, countBytes)
	registerStages(emitOrbits, passOrbits, countOrbits)
	register.Function2x0(countNumbers)
	register.Function1x0(discard)
}

func registerStages[T any](source func([]byte, func(int, T), func([]byte)), identity func(int, T, func(int, T)), sink func(int, T)) {
	register.Function3x0(source)
	register.Function3x0(identity)
	register.Function2x0(sink)
	register.Emitter2[int, T]()
}

// A race is some bundles that start together. The worker is in the benchmark's process, and Prism fuses each source with
// its two other DoFns. Only the elements' way through those is timed, as a shuffle or the start of a job would hide the
// transform's cost. An element's key is the number of its bundle.
type race struct {
	bundles []bundle
	entered atomic.Int32
	started chan struct{}
	start   time.Time
}

type bundle struct {
	elements any
	awaited  int
	elapsed  time.Duration
	_        [128]byte // each counts in a cache line of its own
}

var current *race

// mostBundles is how many Prism runs at once.
const mostBundles = 8

func emitAll[T any](emit func(int, T)) {
	r := current
	key := int(r.entered.Add(1)) - 1
	elements := r.bundles[key].elements.([]T)
	r.bundles[key].awaited = len(elements)
	if key == len(r.bundles)-1 {
		r.start = time.Now()
		close(r.started)
	}
	select {
	case <-r.started:
	case <-time.After(10 * time.Second):
		panic("Prism does not run the bundles at once")
	}
	for _, element := range elements {
		emit(key, element)
	}
}

func arrive(key int) {
	b := &current.bundles[key]
	if b.awaited--; b.awaited == 0 {
		b.elapsed = time.Since(current.start)
	}
}

// timeInBeam sends each share of the elements through the transform that middle adds, as a bundle.
func timeInBeam[T any](b *testing.B, shares [][]T, source, sink any, middle func(beam.Scope, beam.PCollection) beam.PCollection) (elapsed time.Duration, batches int) {
	p, s := beam.NewPipelineWithRoot()
	current = &race{started: make(chan struct{})}
	for _, share := range shares {
		current.bundles = append(current.bundles, bundle{elements: share})
		elements, nothing := beam.ParDo2(s, source, beam.Impulse(s))
		beam.ParDo0(s, sink, middle(s, elements))
		beam.ParDo0(s, discard, beam.Reshuffle(s, nothing)) // Prism spins on a core while it awaits a bundle with no output
	}
	counters, err := prismtest.RunHere(b.Context(), p)
	require.NoError(b, err)
	for _, bundle := range current.bundles {
		require.Zero(b, bundle.awaited, "every element arrives once")
		elapsed = max(elapsed, bundle.elapsed)
	}
	return elapsed, int(counters["batches"])
}

// A directBatch is a batch that is packed already, with memory for its results.
type directBatch struct {
	elements int
	grid     vkcompute.Grid
	args     []vkcompute.Arg
}

// shareOut gives each bundle the elements of some whole batches.
func shareOut[T any](elements []T, batches []directBatch, bundles int) [][]T {
	shares := make([][]T, bundles)
	for i := range shares {
		count := 0
		for _, batch := range batches[len(batches)*i/bundles : len(batches)*(i+1)/bundles] {
			count += batch.elements
		}
		shares[i], elements = elements[:count], elements[count:]
	}
	return shares
}

// timeDirectly runs batches on the pool's first device, so many at a time.
func timeDirectly(b *testing.B, kernel *vkcompute.Kernel, batches []directBatch, atOnce int) time.Duration {
	errs := make([]error, len(batches))
	var group sync.WaitGroup
	start := time.Now()
	for first := range atOnce {
		group.Go(func() {
			for i := first; i < len(batches); i += atOnce {
				errs[i] = kernel.Run(context.Background(), batches[i].grid, batches[i].args...)
			}
		})
	}
	group.Wait()
	elapsed := time.Since(start)
	require.Equal(b, make([]error, len(batches)), errs)
	return elapsed
}

func onlyDevice(b *testing.B) *vkcompute.Device {
	devices, err := vkbeam.Pool()
	require.NoError(b, err)
	require.Len(b, devices.Devices(), 1, "set VKC_DEVICE, so that both ways use one GPU")
	return devices.Devices()[0]
}

// A variant is one way to feed the transform.
type variant struct {
	name    string
	bundles int
	option  vkbeam.Option
}

// variantsFor has more for slices, whose copies one core is slow to make.
func variantsFor[In any]() []variant {
	if reflect.TypeFor[In]().Kind() != reflect.Slice {
		return []variant{{name: "copied", bundles: 1}}
	}
	return []variant{{"borrowed", 1, vkbeam.WithBorrowedSlices()}, {name: "copied", bundles: 1},
		{name: "copied", bundles: min(runtime.GOMAXPROCS(0), mostBundles)}}
}

// compare reports medians. direct-ms is the best of running the batches one, four and eight at a time.
func compare[In, Out any](b *testing.B, source string, in stages, sink any, elements []In, batches []directBatch, options ...vkbeam.Option) {
	kernel, err := onlyDevice(b).Compile(source)
	require.NoError(b, err)
	program := vkbeam.WGSL(source, spirv.Options{})
	for _, v := range variantsFor[In]() {
		bundles, options := min(v.bundles, len(batches)), append(slices.Clone(options), v.option)
		b.Run(fmt.Sprintf("%s/bundles=%d", v.name, bundles), func(b *testing.B) {
			shares := shareOut(elements, batches, bundles)
			ms := medians(b,
				func() time.Duration {
					elapsed, _ := timeInBeam(b, shares, in.source, in.sink, func(s beam.Scope, col beam.PCollection) beam.PCollection {
						return beam.ParDo(s, in.identity, col)
					})
					return elapsed
				},
				func() time.Duration {
					elapsed, count := timeInBeam(b, shares, in.source, sink, func(s beam.Scope, col beam.PCollection) beam.PCollection {
						results, _ := vkbeam.Map[In, Out](s, program, col, options...)
						return results
					})
					require.Equal(b, len(batches), count, "both ways run the same batches")
					return elapsed
				},
				func() time.Duration { return timeDirectly(b, kernel, batches, 1) },
				func() time.Duration { return timeDirectly(b, kernel, batches, 4) },
				func() time.Duration { return timeDirectly(b, kernel, batches, 8) })
			identity, transform, direct := ms[0], ms[1], slices.Min(ms[2:])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(direct, "direct-ms")
			b.ReportMetric(identity, "identity-ms")
			b.ReportMetric(transform, "transform-ms")
			if identity < direct {
				b.ReportMetric(100*(transform-identity-direct)/direct, "added-%")
			} else { // as a share of the direct time, the difference would be mostly Beam's noise
				b.ReportMetric(transform/identity, "x-identity")
			}
		})
	}
}

// medians times the ways in turn, and gives milliseconds.
func medians(b *testing.B, ways ...func() time.Duration) []float64 {
	for _, way := range ways {
		way() // to compile, and to grow the staging memory
	}
	times := make([][]time.Duration, len(ways))
	for b.Loop() {
		runtime.GC()
		for i, way := range ways {
			times[i] = append(times[i], way())
		}
	}
	ms := make([]float64, len(ways))
	for i := range ms {
		slices.Sort(times[i])
		ms[i] = times[i][len(times[i])/2].Seconds() * 1e3
	}
	return ms
}

// clips makes clips of half a second to a second at 48 kHz, and cuts them into the batches that the transform makes by
// default. resultLen gives the number of floats in a clip's result.
//
// They are bytes, because Beam encodes some elements to learn their sizes. For floats, that would hide all other costs.
func clips(total int, resultLen func(samples int) int) (all [][]byte, batches []directBatch) {
	const perSample = 4
	items := make([]byte, 0, total*perSample)
	for i := range total {
		items = binary.NativeEndian.AppendUint32(items, math.Float32bits(float32(i%201-100)/100))
	}
	const longest = 48000
	for len(items) >= longest*perSample {
		var spans [][2]uint32
		var inputs, outputs int
		for len(items) >= (inputs+longest)*perSample {
			length := longest - len(all)*7919%(longest/2)
			if 4*(inputs+length+outputs+resultLen(length))+8*(len(spans)+1) > 16<<20 {
				break
			}
			all = append(all, slices.Clone(items[inputs*perSample:][:length*perSample]))
			spans = append(spans, [2]uint32{uint32(inputs * perSample), uint32(length * perSample)})
			inputs, outputs = inputs+length, outputs+resultLen(length)
		}
		batches = append(batches, directBatch{len(spans), vkcompute.Groups(len(spans)), []vkcompute.Arg{
			vkcompute.In("src", items[:inputs*perSample]), vkcompute.In("spans", spans), vkcompute.Out("dst", make([]float32, outputs))}})
		items = items[inputs*perSample:]
	}
	return all, batches
}

// sized gives a workload's size. -short is for a software device.
func sized(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

func BenchmarkOverhead(b *testing.B) {
	one, asLong := func(int) int { return 1 }, func(samples int) int { return samples }
	byGroups := vkbeam.WithGrid(vkbeam.GroupPerElement)
	b.Run("smooth", func(b *testing.B) {
		elements, batches := clips(sized(64<<20, 8<<20), asLong)
		compare[[]byte, []byte](b, smoothWGSL, byteStages, countBytes, elements, batches, byGroups)
	})
	b.Run("energy", func(b *testing.B) {
		elements, batches := clips(sized(128<<20, 64<<20), one)
		compare[[]byte, float32](b, energyWGSL, byteStages, countNumbers, elements, batches)
	})
	b.Run("nearest", func(b *testing.B) {
		const perBatch = (16 << 20) / (512 + 4)
		embeddings, centres := make([]embedding, sized(8*perBatch, 1024)), make([]float32, 4096*128)
		for i := range centres {
			centres[i] = float32(i * 7919 % 1000)
		}
		for i := range embeddings {
			embeddings[i].Parts[i%32][i%4] = float32(i % 1000)
		}
		table, err := resident.From(b.Context(), onlyDevice(b), centres)
		require.NoError(b, err)
		var batches []directBatch
		for chunk := range slices.Chunk(embeddings, perBatch) {
			batches = append(batches, directBatch{len(chunk), vkcompute.Groups(len(chunk)), []vkcompute.Arg{
				vkcompute.In("src", chunk), vkcompute.Resident("centres", table), vkcompute.Out("dst", make([]uint32, len(chunk)))}})
		}
		compare[embedding, uint32](b, nearestWGSL, embeddingStages, countIndices, embeddings, batches, byGroups, vkbeam.WithSlice("centres", centres))
	})
	b.Run("orbits", func(b *testing.B) {
		orbits := make([]orbit, 1<<19)
		for i := range orbits {
			orbits[i] = orbit{float32(i%628) / 100, float32(i%79) / 100}
		}
		var batches []directBatch
		for chunk := range slices.Chunk(orbits, 1<<18) {
			batches = append(batches, directBatch{len(chunk), vkcompute.Threads(len(chunk)),
				[]vkcompute.Arg{vkcompute.In("src", chunk), vkcompute.Out("dst", make([]float32, len(chunk)))}})
		}
		compare[orbit, float32](b, orbitWGSL, orbitStages, countNumbers, orbits, batches)
	})
}
