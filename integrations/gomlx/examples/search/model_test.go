//go:build model

// These tests download the model, unless it is in the cache.

package main

import (
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/rig"
)

// reference is a line of the file that testdata/reference.py makes.
type reference struct {
	Text   string
	IDs    []int32
	Vector []float32
}

func references(t *testing.T) (all []reference) {
	text, err := os.ReadFile("testdata/reference.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		var r reference
		require.NoError(t, json.Unmarshal([]byte(line), &r))
		all = append(all, r)
	}
	return all
}

func TestVectorsMatchONNXRuntime(t *testing.T) {
	backend := rig.Open(t)
	for _, dtype := range []dtypes.DType{dtypes.Float32, dtypes.Float16} {
		t.Run(dtype.String(), func(t *testing.T) {
			m, err := loadModel(t.Context(), backend, options{dtype: dtype}, &progress{to: t.Output()})
			require.NoError(t, err)
			defer m.Close()
			// The shorter sentences are padded, in one batch. One of the greatest length goes alone, to save time.
			batches := map[bool][]reference{}
			for _, r := range references(t) {
				require.Equal(t, r.IDs, m.vocabulary.Sentence(r.Text, longestSentence), "%q", r.Text)
				if isLong := len(r.IDs) == longestSentence; r.Vector != nil {
					batches[isLong] = append(batches[isLong], r)
				}
			}
			require.Len(t, batches, 2)
			for _, batch := range batches {
				var sentences [][]int32
				for _, r := range batch {
					sentences = append(sentences, r.IDs)
				}
				vectors := make([]float32, len(batch)*m.Width())
				require.NoError(t, m.Encode(vectors, sentences))
				for i, r := range batch {
					checkVector(t, r, vectors[i*m.Width():][:m.Width()], dtype)
				}
			}
		})
	}
}

func checkVector(t *testing.T, want reference, got []float32, dtype dtypes.DType) {
	require.Len(t, got, len(want.Vector))
	furthest, cosine := 0.0, dot(got, want.Vector)
	for i := range got {
		furthest = max(furthest, math.Abs(float64(got[i]-want.Vector[i])))
	}
	t.Logf("%d tokens: off by at most %.1e, with a cosine of %.6f", len(want.IDs), furthest, cosine)
	require.InDelta(t, 1, dot(got, got), 1e-5)
	require.Greater(t, cosine, float32(0.999))
	if dtype == dtypes.Float32 {
		require.LessOrEqual(t, furthest, 1e-4)
	}
}

func TestTheSearchOfTheREADME(t *testing.T) {
	const folder, query = "testdata/notes", "what do bees eat in winter?"
	var answers strings.Builder
	o := options{folder: folder, query: query, dtype: dtypes.Float32, results: 1}
	require.NoError(t, search(t.Context(), rig.Open(t), o, nil, &answers, &progress{to: io.Discard}))

	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	printed := strings.Replace(filepath.ToSlash(answers.String()), folder, "search/"+folder, 1)
	require.Contains(t, printed, "garden.txt:3")
	require.Contains(t, string(readme), `-n 1 search/`+folder+` "`+query+"\"\n"+printed)
}
