package faults_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

const affineSource = `
@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&dst) { dst[id.x] = src[id.x] * 3u + 1u; }
}`

// addSource adds amount to each word, and traps if amount is over limit.
const addSource = `
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(1) @binding(0) var<uniform> limit: u32;
var<push_constant> amount: u32;
@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    assert(amount <= limit, "too much");
    data[id.x] += amount;
}`

const (
	stagingLimit = 1 << 20
	// largeWords is more than one job may stage under stagingLimit, so it goes in chunks.
	largeWords = 90_000
)

// errWrong marks what must never happen: a wrong result, or an error that came with changes.
var errWrong = errors.New("wrong result")

var lastSeed atomic.Uint32

// noise differs on every call, so that stale bytes never pass for right ones.
func noise(n int) []uint32 {
	words, seed := make([]uint32, n), lastSeed.Add(1)*40503
	for i := range words {
		words[i] = (uint32(i)+seed)*2654435761 | 1
	}
	return words
}

func mapWords(words []uint32, f func(uint32) uint32) []uint32 {
	out := make([]uint32, len(words))
	for i, x := range words {
		out[i] = f(x)
	}
	return out
}

func affine(words []uint32) []uint32 {
	return mapWords(words, func(x uint32) uint32 { return x*3 + 1 })
}

func plus(words []uint32, n uint32) []uint32 {
	return mapWords(words, func(x uint32) uint32 { return x + n })
}

func affineArgs(src, dst []uint32) []vkcompute.Arg {
	return []vkcompute.Arg{vkcompute.In("src", src), vkcompute.Out("dst", dst)}
}

func addArgs(data vkcompute.Arg, amount uint32) []vkcompute.Arg {
	return []vkcompute.Arg{data, vkcompute.Value("amount", amount), vkcompute.Value("limit", uint32(100))}
}

// A user works a device, and stops at the first error.
type user struct {
	ctx    context.Context //nolint:containedctx // a user lives for one feature
	device *vkcompute.Device
}

type stop struct{ err error }

func (u user) must(err error) {
	if err != nil {
		panic(stop{err})
	}
}

func (u user) expect(want, got []uint32) {
	if !slices.Equal(want, got) {
		u.must(fmt.Errorf("%w: want %d words %v..., got %d words %v...", errWrong, len(want), want[:min(4, len(want))], len(got), got[:min(4, len(got))]))
	}
}

func (u user) expectTrap(err error) {
	if trap, ok := errors.AsType[*trapsidecar.Error](err); !ok || trap.Tag != "too much" {
		u.must(err)
		u.must(fmt.Errorf("%w: no trap", errWrong))
	}
}

func (u user) compile(source string) *vkcompute.Kernel {
	kernel, err := u.device.Compile(source)
	u.must(err)
	return kernel
}

func (u user) buffer(data []uint32) *resident.Buffer[uint32] {
	buffer, err := resident.From(u.ctx, u.device, data)
	u.must(err)
	return buffer
}

// free ignores the error, which can only repeat that the device is lost or closed.
func free(buffer *resident.Buffer[uint32]) { _ = buffer.Free() }

func (u user) download(buffer *resident.Buffer[uint32]) []uint32 {
	data, err := buffer.Download(u.ctx)
	u.must(err)
	return data
}

// A feature uses one part of the library, checks the results, and frees what it made.
type feature struct {
	name string
	use  func(u user)
}

func (f feature) run(ctx context.Context, device *vkcompute.Device) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case stop:
			err = fmt.Errorf("%s: %w", f.name, r.err)
		default:
			panic(r)
		}
	}()
	f.use(user{ctx, device})
	return nil
}

// scenario is every feature, the cheapest first.
var scenario = []feature{
	{"transfers", user.transfers},
	{"run", func(u user) { u.roundTrip(1000) }},
	{"chunks", func(u user) { u.roundTrip(largeWords) }},
	{"mapped", user.mapped},
	{"start", user.start},
	{"precompiled", user.precompiled},
	{"replay", user.replay},
	{"artifact", user.artifact},
	{"trap", user.trap},
	{"indirect", user.indirect},
	{"split grid", user.splitGrid},
	{"roll back", user.rollBack},
	{"hidden bindings", user.hiddenBindings},
	{"textures", user.textures},
}

func (u user) transfers() {
	first, patch := noise(largeWords), noise(10)
	a := u.buffer(first)
	defer free(a)
	b, err := resident.New[uint32](u.device, 200)
	u.must(err)
	defer free(b)
	u.must(a.UploadAt(u.ctx, 5, patch))
	copy(first[5:], patch)
	u.must(resident.Run(u.ctx, resident.Copy(b, a.Slice(0, 100)), resident.Clear(a.Slice(1, 2000))))
	u.expect(slices.Concat(first[:100], make([]uint32, 100)), u.download(b))
	clear(first[1:2000])
	u.expect(first, u.download(a))
}

func (u user) roundTrip(n int) {
	kernel := u.compile(affineSource)
	defer kernel.Close()
	src, dst := noise(n), make([]uint32, n)
	err := kernel.Run(u.ctx, vkcompute.Threads(n), affineArgs(src, dst)...)
	if err != nil && n < largeWords {
		u.expect(make([]uint32, n), dst)
	}
	u.must(err)
	u.expect(affine(src), dst)
}

func (u user) mapped() {
	kernel := u.compile(affineSource)
	defer kernel.Close()
	buffer, err := resident.NewMapped[uint32](u.device, 256)
	u.must(err)
	defer free(buffer)
	src := noise(128)
	u.must(buffer.Access(u.ctx, func(data []uint32) error {
		u.expect(make([]uint32, 256), data)
		copy(data, src)
		return nil
	}))
	u.must(kernel.Run(u.ctx, vkcompute.Threads(128), vkcompute.Resident("src", buffer.Slice(0, 128)), vkcompute.Resident("dst", buffer.Slice(128, 256))))
	u.must(buffer.Access(u.ctx, func(data []uint32) error {
		u.expect(slices.Concat(src, affine(src)), data)
		return nil
	}))
}

// start has more results pending than the staging memory holds, and collects them in each way.
func (u user) start() {
	kernel := u.compile(affineSource)
	defer kernel.Close()
	const n = 30_000
	var batches []*vkcompute.Batch
	var srcs, dsts [5][]uint32
	for i := range srcs {
		srcs[i], dsts[i] = noise(n), make([]uint32, n)
		batches = append(batches, u.device.NewBatch())
		batches[i].Dispatch(kernel, vkcompute.Threads(n), affineArgs(srcs[i], dsts[i])...)
	}
	pendings, err := u.device.StartAll(u.ctx, batches...)
	u.must(err)
	for _, pending := range pendings {
		defer pending.Discard()
	}
	outputs, err := pendings[0].Bytes(u.ctx, nil)
	u.must(err)
	copy(rawbytes.Of(dsts[0]), outputs[0])
	u.must(readback.VisitAs(u.ctx, pendings[1], func(_ int, data []uint32) error {
		copy(dsts[1], data)
		return nil
	}))
	u.must(errors.Join(readback.WaitAll(u.ctx, pendings[2:4]...)...))
	for i := range 4 {
		u.expect(affine(srcs[i]), dsts[i])
	}
}

func (u user) precompiled() {
	compiled := u.compile(affineSource)
	defer compiled.Close()
	kernel, err := u.device.Load(rawbytes.Of(compiled.Module().Code))
	u.must(err)
	defer kernel.Close()
	src, dst := noise(100), make([]uint32, 100)
	u.must(kernel.Run(u.ctx, vkcompute.FitOutputs(), affineArgs(src, dst)...))
	u.expect(affine(src), dst)
}

// replay runs a timed recording that passes data through a Temp and gathers many ranges.
func (u user) replay() {
	const n = 500
	kernel := u.compile(affineSource)
	defer kernel.Close()
	kept := u.buffer(noise(n))
	defer free(kept)
	src, dst, temp := make([]uint32, n), make([]uint32, n), resident.Temp[uint32](n)
	batch := u.device.NewBatch(vkcompute.WithTiming())
	batch.Dispatch(kernel, vkcompute.Threads(n), vkcompute.In("src", src), vkcompute.Resident("dst", temp))
	batch.Dispatch(kernel, vkcompute.Threads(n), vkcompute.Resident("src", temp), vkcompute.Resident("dst", kept))
	for at := 0; at < n; at += 50 {
		batch.Transfer(resident.Read(kept, at, dst[at:at+50]))
	}
	recording, err := batch.Record()
	u.must(err)
	defer recording.Close()
	for range 2 {
		copy(src, noise(n))
		u.must(recording.Run(u.ctx))
		u.expect(affine(affine(src)), dst)
	}
	other, in, out := u.buffer(noise(n)), noise(n), make([]uint32, n)
	defer free(other)
	u.must(recording.RunWith(u.ctx, vkcompute.SwapSlice(src, in), vkcompute.SwapSlice(dst, out), vkcompute.SwapBuffer(kept, other)))
	u.expect(affine(affine(in)), out)
}

// artifact runs two modules, with a value that passes between them on the device.
func (u user) artifact() {
	module := func(src, dst string) materializer.ModuleSpec {
		return materializer.ModuleSpec{File: dst + ".wgsl", Source: affineSource, Threads: []uint32{100}, Bind: map[string]string{"src": src, "dst": dst}}
	}
	file, err := materializer.Pack(materializer.Manifest{
		Values:  []materializer.ValueSpec{{Name: "middle", Kind: "intermediate", Count: 100}, {Name: "last", Kind: "output", Count: 100}},
		Modules: []materializer.ModuleSpec{module("first", "middle"), module("middle", "last")},
	})
	u.must(err)
	instance, err := materializer.Load(u.device, file)
	u.must(err)
	defer instance.Close()
	src := noise(100)
	completion, err := instance.Run(u.ctx, instance.NewBindings().Set("first", materializer.Host(src)))
	u.must(err)
	got, err := materializer.Result[uint32](completion, "last")
	u.must(err)
	u.expect(affine(affine(src)), got)
}

func (u user) trap() {
	kernel := u.compile(addSource)
	defer kernel.Close()
	before := noise(20)
	data := slices.Clone(before)
	err := kernel.Run(u.ctx, vkcompute.Threads(20), addArgs(vkcompute.InOut("data", data), 101)...)
	u.expect(before, data)
	u.expectTrap(err)
	u.must(kernel.Run(u.ctx, vkcompute.Threads(20).Times(3), addArgs(vkcompute.InOut("data", data).Place(vkcompute.OnDevice), 2)...))
	u.expect(plus(before, 6), data)
}

func (u user) indirect() {
	kernel := u.compile(affineSource)
	defer kernel.Close()
	counts := u.buffer([]uint32{2, 1, 1})
	defer free(counts)
	src, dst := noise(200), noise(200)
	u.must(kernel.Run(u.ctx, vkcompute.Indirect(counts, 0), affineArgs(src, dst)...))
	u.expect(slices.Concat(affine(src[:128]), make([]uint32, 72)), dst)
}

func (u user) splitGrid() {
	kernel := u.compile(`
@group(0) @binding(0) var<storage, read_write> last: array<u32>;
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) all: vec3u) {
    if id.y + 4u >= all.y { last[id.y + 4u - all.y] = id.y; }
}`)
	defer kernel.Close()
	last := noise(4)
	u.must(kernel.Run(u.ctx, vkcompute.Groups(1, 65537), vkcompute.Out("last", last)))
	u.expect([]uint32{65533, 65534, 65535, 65536}, last)
}

func (u user) rollBack() {
	kernel := u.compile(addSource)
	defer kernel.Close()
	before := noise(30)
	buffer := u.buffer(before)
	defer free(buffer)
	batch := u.device.NewBatch(vkcompute.WithRollBack())
	batch.Dispatch(kernel, vkcompute.Threads(30), addArgs(vkcompute.Resident("data", buffer), 1)...)
	batch.Dispatch(kernel, vkcompute.Threads(30), addArgs(vkcompute.Resident("data", buffer), 101)...)
	u.expectTrap(batch.Run(u.ctx))
	u.expect(before, u.download(buffer))
}

// hiddenBindings has a sidecar and a constant table beside as many storage buffers as the least device allows.
func (u user) hiddenBindings() {
	kernel := u.compile(`
const TABLE = array<u32, 64>(` + strings.Repeat("3, 5, ", 32) + `);
@group(0) @binding(0) var<storage> a: u32;
@group(0) @binding(1) var<storage> b: u32;
@group(0) @binding(2) var<storage> c: u32;
@group(0) @binding(3) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) i: u32) {
    assert(a != 0u, "zero");
    dst[i] = TABLE[b + i] + c;
}`)
	defer kernel.Close()
	c, dst := noise(1)[0], noise(2)
	u.must(kernel.Run(u.ctx, vkcompute.Groups(1),
		vkcompute.Value("a", uint32(1)), vkcompute.Value("b", uint32(61)), vkcompute.Value("c", c), vkcompute.Out("dst", dst)))
	u.expect([]uint32{5 + c, 3 + c}, dst)
}
