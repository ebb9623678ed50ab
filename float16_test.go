package vkcompute_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
)

func ExampleFloat16() {
	halves := vkcompute.AppendFloat16s(nil, []float32{1.5, 0.1, 1e6})
	fmt.Printf("%v %.5f %x\n", halves, halves[1], halves[0])
	fmt.Println(vkcompute.AppendFloat32s(nil, halves))
	// Output:
	// [1.5 0.1 +Inf] 0.09998 3e00
	// [1.5 0.099975586 +Inf]
}

func TestFloat16PrintsAsANumber(t *testing.T) {
	for format, want := range map[string]string{
		"%v": "1.5", "%+v": "1.5", "%s": "1.5", "%6v": "   1.5", "%-4s": "1.5 ", "%+g": "+1.5", "%.1v": "2", "%06.2f": "001.50", "%.1e": "1.5e+00",
	} {
		assert.Equal(t, want, fmt.Sprintf(format, vkcompute.ToFloat16(1.5)), format)
	}
	assert.Equal(t, "[65504 -0 6e-08 NaN]", fmt.Sprint([]vkcompute.Float16{0x7bff, 0x8000, 1, vkcompute.ToFloat16(float32(math.NaN()))}))
}

func TestFloat16KeepsItsBitsForIntegerVerbsAndJSON(t *testing.T) {
	halves, bits := []vkcompute.Float16{0x3e00, 1}, []uint16{0x3e00, 1}
	for _, format := range []string{"%d", "%6d", "%x", "%#04x", "%X", "%016b", "%o"} {
		assert.Equal(t, fmt.Sprintf(format, bits), fmt.Sprintf(format, halves))
	}
	assert.Equal(t, "[]vkcompute.Float16{0x3e00, 0x1}", fmt.Sprintf("%#v", halves))
	text, err := json.Marshal(map[vkcompute.Float16][]vkcompute.Float16{2: halves})
	require.NoError(t, err)
	assert.JSONEq(t, `{"2": [15872, 1]}`, string(text))
}

func TestBulkConversionsAppend(t *testing.T) {
	assert.Equal(t, []vkcompute.Float16{7, 0x3c00}, vkcompute.AppendFloat16s([]vkcompute.Float16{7}, []float32{1}))
	assert.Equal(t, []float32{7, 1}, vkcompute.AppendFloat32s([]float32{7}, []vkcompute.Float16{0x3c00}))
	assert.Equal(t, []vkcompute.BFloat16{7, 0x3f80}, vkcompute.AppendBFloat16s([]vkcompute.BFloat16{7}, []float32{1}))
	assert.Equal(t, []float32{7, 1}, vkcompute.AppendFloat32s([]float32{7}, []vkcompute.BFloat16{0x3f80}))
}

func BenchmarkFloat16(b *testing.B) {
	floats := make([]float32, 1<<20)
	for i := range floats {
		floats[i] = float32(rand.NormFloat64())
	}
	halves := vkcompute.AppendFloat16s(nil, floats)
	for name, convert := range map[string]func(){
		"AppendFloat16s": func() { vkcompute.AppendFloat16s(halves[:0], floats) },
		"AppendFloat32s": func() { vkcompute.AppendFloat32s(floats[:0], halves) },
		"ToFloat16": func() {
			for i, f := range floats {
				halves[i] = vkcompute.ToFloat16(f)
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				convert()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(floats)), "ns/number")
		})
	}
}
