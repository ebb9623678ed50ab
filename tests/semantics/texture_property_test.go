package semantics

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

var (
	// imageFormats are the dispatchFormats in which a kernel copies an image's texels exactly.
	imageFormats = []texture.Format{texture.RGBA8Unorm, texture.RGBA16Uint}
	// dispatchFormats are storable on every device, and have each size of texel that the built-in kernels move.
	dispatchFormats = append(slices.Clone(imageFormats), texture.R32Uint, texture.RGBA32Uint)
)

// bufferSlack is how much longer a world's buffer is than its largest texture.
const bufferSlack = 600

// textureWorld is a few textures of one format, and a buffer.
type textureWorld struct {
	rig
	*rand.Rand
	noise     *rand.ChaCha8
	format    texture.Format
	textures  []*store
	buffer    *store
	mostSteps int
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// scrambled gives noise that is valid in the world's format.
func (w *textureWorld) scrambled(size int) []byte {
	data := make([]byte, size)
	_, _ = w.noise.Read(data) // it cannot fail
	for at := 3; at < size && w.format == texture.Depth32Float; at += 4 {
		data[at] = 0x3e
	}
	return data
}

// shape has about so many bytes, within the limits of every device.
func (w *textureWorld) shape(size int) texture.Shape {
	s := texture.Shape{Format: w.format, Dimension: texture.Dimension(w.IntN(6) * w.IntN(2)), Depth: 1, Layers: 1}
	if layout, _ := texel.LayoutOf(w.format); layout.Depth && (s.Dimension == texture.Dim1D || s.Dimension == texture.Dim3D) {
		s.Dimension = texture.Dim2DArray
	}
	switch s.Dimension {
	case texture.Dim3D:
		s.Depth = 1 + w.IntN(9)
	case texture.Dim2DArray:
		s.Layers = 1 + w.IntN(4)
	case texture.DimCube:
		s.Layers = 6
	case texture.DimCubeArray:
		s.Layers = 6 + 6*w.IntN(2)
	default:
	}
	side := int(math.Sqrt(float64(size / texelBytes(w.format) / s.Depth / s.Layers)))
	s.Width, s.Height = min(1+side/2+w.IntN(side+1), 4096), min(1+side/2+w.IntN(side+1), 4096)
	switch s.Dimension {
	case texture.Dim1D:
		s.Height = 1
	case texture.Dim3D:
		s.Width, s.Height = min(s.Width, 256), min(s.Height, 256)
	case texture.DimCube, texture.DimCubeArray:
		s.Height = s.Width
	default:
	}
	s.Levels = 1 + w.IntN(bits.Len(uint(max(s.Width, s.Height, s.Depth))))*w.IntN(2)
	return s
}

// newTexture gives nil if the device lacks the shape.
func (w *textureWorld) newTexture(shape texture.Shape, isTemp bool) *store {
	s := &store{bytes: make([]byte, packedSize(shape)), isTemp: isTemp}
	made, err := resident.NewTexture(w.device, shape)
	if errors.Is(err, vkerr.ErrUnsupported) {
		return nil
	}
	require.NoError(w, err)
	w.Cleanup(func() { require.NoError(w, made.Free()) })
	if s.texture = made; isTemp {
		s.texture = resident.TempTexture(shape)
		return s
	}
	s.twin = sync.OnceValue(func() *store { return w.newTexture(shape, false) })
	if w.IntN(4) > 0 {
		s.bytes = w.scrambled(len(s.bytes))
		w.transfer(resident.WriteTexels(made, s.bytes))
	}
	return s
}

func (w *textureWorld) newBuffer(size int) *store {
	data := w.scrambled(size)
	return &store{bytes: data, buffer: buffer(w.rig, data), twin: sync.OnceValue(func() *store { return w.newBuffer(size) })}
}

func (w *textureWorld) populate(size int) {
	var shape texture.Shape
	largest := 0
	for i := range 3 + w.IntN(4) {
		if i == 0 || w.IntN(2) == 0 {
			shape = w.shape(size)
		}
		if s := w.newTexture(shape, i > 0 && w.IntN(2) == 0); s != nil {
			w.textures, largest = append(w.textures, s), max(largest, len(s.bytes))
			w.Logf("texture %d: %+v, temporary: %v", len(w.textures)-1, shape, s.isTemp)
		}
	}
	if largest == 0 {
		w.Skip("the device lacks these textures")
	}
	w.buffer = w.newBuffer(largest + bufferSlack)
}

func (w *textureWorld) newBatch() *textureBatch {
	b := &textureBatch{textureWorld: w, rollsBack: w.IntN(2) == 0, real: w.device.NewBatch()}
	if b.rollsBack {
		b.real = w.device.NewBatch(vkc.WithRollBack())
	}
	for steps := 1 + w.IntN(1+w.IntN(w.mostSteps)); len(b.steps) < steps; {
		b.addStep()
	}
	return b
}

// foresee gives the batch's slices and images new contents, and has every store expect the next run.
func (b *textureBatch) foresee(swapped map[*store]*store) (traps bool, stores []*store) {
	f := &forecast{swapped: swapped, after: map[*store][]byte{}}
	for _, s := range b.used {
		if stores = append(stores, s); swapped[s] != nil {
			stores = append(stores, swapped[s])
		}
	}
	for _, s := range stores {
		if s.host != nil {
			s.bytes = b.scrambled(len(s.host))
			copy(s.host, s.bytes)
		}
	}
	for _, step := range b.steps {
		step(f)
	}
	f.commit(b.rollsBack)
	return f.traps, stores
}

// check compares a run with the model, which has foreseen all that has been started.
func (b *textureBatch) check(how string, err error, traps bool, stores []*store) {
	story := fmt.Sprintf("%s, trap %v, roll back %v:\n%s", how, traps, b.rollsBack, strings.Join(b.story, "\n"))
	if traps {
		require.ErrorAs(b, err, new(*trapsidecar.Error), story)
	} else {
		require.NoError(b, err, story)
	}
	for _, s := range stores {
		got, what := s.host, fmt.Sprintf("a slice or an image (%T)", s.image)
		switch {
		case s.isTemp:
			continue
		case s.texture != nil:
			got, what = b.texels(s.texture), fmt.Sprint("texture ", slices.Index(b.textures, s))
		case s.buffer != nil:
			got, what = download(b.rig, s.buffer), "the buffer"
		}
		if bytes.Equal(got, s.bytes) {
			continue
		}
		for at := range got {
			if got[at] != s.bytes[at] {
				b.Fatalf("byte %d of %d in %s is %d, not %d, after %s", at, len(got), what, got[at], s.bytes[at], story)
			}
		}
	}
}

// exercise runs a new batch in every way.
func (w *textureWorld) exercise() {
	b := w.newBatch()
	for range 1 + 2*w.IntN(2) { // the third comes from the memo
		traps, stores := b.foresee(nil)
		b.check("Run", b.real.Run(w.ctx), traps, stores)
	}

	recording := w.record(b.real)
	defer recording.Close()
	swapped, swaps := map[*store]*store{}, []vkc.Swap{}
	for _, s := range b.used {
		if s.twin != nil && w.IntN(2) == 0 {
			swapped[s] = s.twin()
			swaps = append(swaps, s.swapFor(swapped[s]))
		}
	}
	traps, stores := b.foresee(swapped)
	b.check("RunWith", recording.RunWith(w.ctx, swaps...), traps, stores)

	// A replay and another batch are in flight together, and are awaited in the other order.
	next := w.newBatch()
	var pendings [2]*readback.Pending
	traps, stores = b.foresee(nil)
	pendings[0] = w.started(recording.Start(w.ctx))
	nextTraps, nextStores := next.foresee(nil)
	pendings[1] = w.started(next.real.Start(w.ctx))
	next.check("Start after\n"+strings.Join(b.story, "\n")+"\nStart", pendings[1].Wait(w.ctx), nextTraps, nextStores)
	b.check("a started replay", pendings[0].Wait(w.ctx), traps, stores)
}

// textureTrial says how much is tried on each path.
type textureTrial struct {
	worlds, batches int
	// sizes are the rough bytes of a world's textures, and formats those that most worlds have.
	sizes   []int
	formats []texture.Format
}

func (r rig) textureTrial() textureTrial {
	switch adapter := r.device.Adapter(); {
	case os.Getenv("VKC_TEST_SOAK") == "1" || adapter.Type != vk.PhysicalDeviceTypeCPU && !engine.IsLavapipe(&adapter):
		return textureTrial{30, 4, []int{1, 50, 300, 300, 5000, 5000, 100 << 10, 100 << 10, 600 << 10}, dispatchFormats}
	case testing.Short():
		return textureTrial{1, 1, []int{300}, imageFormats[:1]}
	}
	return textureTrial{4, 2, []int{50, 300, 5000}, imageFormats[:1]}
}

func (trial textureTrial) runWorld(r rig, seed uint64) {
	w := &textureWorld{rig: r, Rand: rand.New(rand.NewPCG(seed, 1)), noise: rand.NewChaCha8([32]byte{byte(seed)}), mostSteps: 40}
	if w.format = pick(w.Rand, trial.formats); w.IntN(3) == 0 {
		w.format = pick(w.Rand, texel.Formats())
	}
	size := pick(w.Rand, trial.sizes)
	if seed%20 == 19 { // past the size from which data moves in chunks
		size, trial.batches, w.mostSteps = 10<<20, 1, 6
	}
	w.populate(size)
	for range trial.batches {
		w.exercise()
	}
}

// Each world is a subtest whose name is its seed. Several share a device at once, and half of them are profiled.
func TestRandomTextureWorkAgreesWithTheModel(t *testing.T) {
	onEveryPath(t, func(r rig) {
		trial := r.textureTrial()
		worlds := func(first int) func(*testing.T) {
			return func(t *testing.T) {
				for n := first; n < trial.worlds; n += 2 {
					seed := uint64(1001*slices.Index(paths, r.path) + n)
					t.Run(fmt.Sprint(seed), func(t *testing.T) {
						t.Parallel()
						trial.runWorld(rig{t, r.bench, t.Context()}, seed)
					})
				}
			}
		}
		r.Run("plain", worlds(0))
		require.NoError(r, r.device.StartProfile())
		r.Run("profiled", worlds(1))
		_, err := r.device.StopProfile(r.ctx)
		require.NoError(r, err)
	})
}
