package semantics

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
)

// modelTexture is a texture beside its texels in Go, level by level.
type modelTexture struct {
	*resident.Texture
	levels [][]byte
	isTemp bool
}

// modelBox is texels of a modelTexture.
type modelBox struct {
	of    *modelTexture
	level int
	texture.Region
}

func (b modelBox) view() *resident.Texture { return b.of.Level(b.level).Region(b.Region) }

// rows gives the box's memory in the model.
func (b modelBox) rows() (rows [][]byte) {
	s := b.of.Level(b.level).Shape()
	layout, _ := texel.LayoutOf(s.Format)
	for i := range b.Height * b.Depth {
		first := ((b.Z+i/b.Height)*s.Height+b.Y+i%b.Height)*s.Width + b.X
		rows = append(rows, b.of.levels[b.level][first*layout.Size():][:b.Width*layout.Size()])
	}
	return rows
}

func (b modelBox) get() []byte { return slices.Concat(b.rows()...) }

func (b modelBox) set(data []byte) {
	for _, row := range b.rows() {
		data = data[copy(row, data):]
	}
}

// textureModel builds a batch of random steps on textures of one format, and does the same in Go.
type textureModel struct {
	rig
	*rand.Rand
	textures []*modelTexture
	bytes    *resident.Buffer[byte]
	// inBytes is the model of bytes.
	inBytes []byte
	copier  *vkc.Kernel
	batch   *vkc.Batch
	steps   []func()
}

func (m *textureModel) addTexture(shape texture.Shape, isTemp bool) {
	t := &modelTexture{Texture: resident.TempTexture(shape), isTemp: isTemp}
	if !isTemp {
		t.Texture = m.texture(shape)
	}
	for level := range shape.Levels {
		t.levels = append(t.levels, make([]byte, packedSize(t.Level(level).Shape())))
	}
	m.textures = append(m.textures, t)
}

// box is most often whole rows and columns, which take other commands than a part of them does.
func (m *textureModel) box() modelBox {
	b := modelBox{of: m.textures[m.IntN(len(m.textures))], level: m.IntN(2)}
	s := b.of.Level(b.level).Shape()
	span := func(size, oneIn int) (from, count int) {
		if m.IntN(oneIn) > 0 {
			return 0, size
		}
		from = m.IntN(size)
		return from, 1 + m.IntN(size-from)
	}
	b.X, b.Width = span(s.Width, 5)
	b.Y, b.Height = span(s.Height, 5)
	b.Z, b.Depth = span(s.Depth*s.Layers, 2)
	return b
}

func (m *textureModel) add(transfer resident.Transfer, model func()) {
	m.batch.Transfer(transfer)
	m.steps = append(m.steps, model)
}

// addStep returns a check for after the batch, if the step reads.
func (m *textureModel) addStep() (check func()) {
	box := m.box()
	data, at := randomBytes(len(box.get()), m.Uint64()), m.IntN(3)*m.IntN(65)
	other := box
	for other.of == box.of {
		other.of = m.textures[m.IntN(len(m.textures))]
	}
	depthOf := func(b modelBox) int { s := b.of.Level(b.level).Shape(); return s.Depth * s.Layers }
	isArray := func(b modelBox) bool { return b.of.Shape().Dimension == texture.Dim2DArray }
	switch kind := m.IntN(8); {
	case kind == 0:
		m.add(resident.ClearTexture(box.view()), func() { box.set(make([]byte, len(data))) })
	case kind == 1:
		m.add(resident.CopyFromTexture(m.bytes.Slice(at, len(m.inBytes)), box.view()), func() { copy(m.inBytes[at:], box.get()) })
	case kind == 2:
		m.add(resident.CopyToTexture(box.view(), m.bytes.Slice(at, at+len(data))), func() { box.set(m.inBytes[at:]) })
	case kind == 3 && box.Depth <= depthOf(other):
		other.Z = m.IntN(1 + depthOf(other) - box.Depth)
		m.add(resident.CopyTexture(box.view(), other.view()), func() { box.set(other.get()) })
	case kind == 4 && isArray(box) && isArray(other):
		s := box.of.Level(box.level).Shape()
		box.Region = texture.Region{Z: box.Z, Width: s.Width, Height: s.Height, Depth: 1}
		other.Region = box.Region
		m.batch.Dispatch(m.copier, vkc.FitOutputs(), vkc.Texture("src", other.of.Level(box.level).Layer(box.Z)),
			vkc.Texture("dst", box.of.Level(box.level).Layer(box.Z)))
		m.steps = append(m.steps, func() { box.set(other.get()) })
	case kind == 5:
		var want []byte
		m.add(resident.ReadTexels(box.view(), data), func() { want = box.get() })
		return func() { require.Equal(m, want, data) }
	default:
		m.add(resident.WriteTexels(box.view(), data), func() { box.set(data) })
	}
	return nil
}

func (m *textureModel) runInGo() {
	for _, t := range m.textures {
		for i := 0; i < len(t.levels) && t.isTemp; i++ {
			clear(t.levels[i])
		}
	}
	for _, step := range m.steps {
		step()
	}
}

func (m *textureModel) checkResidents() {
	for _, t := range m.textures {
		if !t.isTemp {
			require.Equal(m, slices.Concat(t.levels...), m.texels(t.Texture))
		}
	}
	require.Equal(m, m.inBytes, download(m.rig, m.bytes))
}

// Every kind of step follows every other, on layers that they share or not. The third run of a batch has its plan from
// the memo and its commands from the second, and the fourth is rolled back.
func TestRandomBatchesOnTexturesMatchAModel(t *testing.T) {
	seeds := uint64(3)
	if os.Getenv("VKC_TEST_SOAK") != "" {
		seeds = 150
	} else if testing.Short() {
		seeds = 1
	}
	onEveryPath(t, func(r rig) {
		for seed := range seeds {
			format := []texture.Format{texture.RGBA8Uint, texture.R8Uint, texture.RGBA32Uint}[seed%3]
			r.Run(fmt.Sprint(format, "/", seed), func(t *testing.T) {
				m := &textureModel{rig: rig{t, r.bench, r.ctx}, Rand: rand.New(rand.NewPCG(seed, 0))}
				m.check(format)
			})
		}
	})
}

func (m *textureModel) check(format texture.Format) {
	array := texture.Shape{Format: format, Dimension: texture.Dim2DArray, Width: 11, Height: 6, Layers: 3, Levels: 2}
	volume := texture.Shape{Format: format, Dimension: texture.Dim3D, Width: 11, Height: 6, Depth: 4, Levels: 2}
	for i, shape := range []texture.Shape{array, array, volume, array, array, array, volume} {
		m.addTexture(shape, i >= 3)
	}
	var err error
	m.copier, err = m.device.Compile(texelKernel("texture_2d<u32>", fmt.Sprintf("texture_storage_2d<%v, write>", format), copyBody))
	m.skipIfLacking(err)
	defer m.copier.Close()
	m.inBytes, m.batch = randomBytes(8192, m.Uint64()), m.device.NewBatch(vkc.WithRollBack())
	m.bytes = buffer(m.rig, m.inBytes)
	var checks []func()
	for range 10 + m.IntN(50) {
		if check := m.addStep(); check != nil {
			checks = append(checks, check)
		}
	}
	amount := []uint32{0}
	m.batch.Dispatch(m.kernel(countSource), vkc.FitOutputs(), vkc.Texture("counts", resident.TempTexture(plane(texture.R32Uint, 1, 1))), vkc.In("amount", amount))
	for range 3 {
		require.NoError(m, m.batch.Run(m.ctx))
		m.runInGo()
		for _, check := range checks {
			check()
		}
		m.checkResidents()
	}
	for _, t := range m.textures[:3] { // so that the batch has something to change
		whole := modelBox{t, 0, texture.Region{Width: 11, Height: 6, Depth: 3}}
		whole.set(randomBytes(len(whole.get()), m.Uint64()))
		m.transfer(resident.WriteTexels(whole.view(), whole.get()))
	}
	amount[0] = 1000
	require.ErrorContains(m, m.batch.Run(m.ctx), "too much")
	m.checkResidents()
}
