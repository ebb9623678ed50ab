package main

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/nlpodyssey/safetensors"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/bert"
	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/rig"
	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/wordpiece"
)

const vocabulary = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nred\ngreen\nblue\n日\n"

// files has the content of each path.
type files map[string]string

func (f files) write(t *testing.T) (folder string) {
	folder = t.TempDir()
	for name, content := range f {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}

// randomModel saves the weights that an encoder asks for.
func randomModel(t *testing.T, backend compute.Backend, config bert.Config) files {
	random, tensors := bert.RandomWeights(), map[string]safetensors.TensorView{}
	encoder, err := bert.New(backend, config, func(name string, dims ...int) ([]float32, error) {
		numbers, err := random(name, dims...)
		require.NoError(t, err)
		data, err := binary.Append(nil, binary.LittleEndian, numbers)
		require.NoError(t, err)
		var shape []uint64
		for _, dim := range dims {
			shape = append(shape, uint64(dim))
		}
		tensors[name], err = safetensors.NewTensorView(safetensors.F32, shape, data)
		return numbers, err
	}, dtypes.Float32)
	require.NoError(t, err)
	encoder.Close()
	weights, err := safetensors.Serialize(tensors, nil)
	require.NoError(t, err)
	description, err := json.Marshal(config)
	require.NoError(t, err)
	return files{"config.json": string(description), "vocab.txt": vocabulary, "model.safetensors": string(weights)}
}

func searchWith(t *testing.T, backend compute.Backend, input string, args ...string) (answers, messages string, err error) {
	var out, log strings.Builder
	o, err := parse(args, &log)
	if err == nil {
		err = search(t.Context(), backend, o, strings.NewReader(input), &out, &progress{to: &log})
	}
	return out.String(), log.String(), err
}

func TestAPassageIsNearestToItself(t *testing.T) {
	backend := rig.Open(t)
	model := randomModel(t, backend, rig.TinyBERT).write(t)
	// The long paragraph pads the others, which must not change their vectors.
	folder := files{"a.txt": "red\n\n\ngreen\r\nblue\n", "sub/b": "blue red\n \n" + strings.Repeat("green ", 40),
		".git/c": "blue red", ".d": "blue red", "e.png": "blue red\x00"}.write(t)

	answers, messages, err := searchWith(t, backend, "Green blue\n\nblue red\n", "-model", model, "-n", "1", folder)
	require.NoError(t, err)
	require.Equal(t, "1.000  "+filepath.Join(folder, "a.txt")+":4\n       green blue\n\n"+
		"1.000  "+filepath.Join(folder, "sub/b")+":1\n       blue red\n\n", answers)
	require.Contains(t, messages, "not UTF-8 text: 1")
	require.Contains(t, messages, "Embedding 4 passages: 100%")
}

func TestLongParagraphsAreSplitAndLoseNothing(t *testing.T) {
	v, err := wordpiece.Read(filepath.Join(files{"v": vocabulary}.write(t), "v"))
	require.NoError(t, err)
	passages := split(document{text: strings.Repeat("red green\n", 100) + strings.Repeat("日", 300)}, v)
	tokens := 0
	for _, p := range passages {
		require.LessOrEqual(t, len(p.ids), passageTokens+2)
		tokens += len(p.ids) - 2
	}
	require.Equal(t, 500, tokens)
	require.Equal(t, 1+passageTokens/2, passages[1].line)
}

func TestErrorsSayWhatToDo(t *testing.T) {
	backend, folder := rig.Open(t), files{"a": "blue"}.write(t)
	good := randomModel(t, backend, rig.TinyBERT)
	with := func(name, content string) []string {
		changed := maps.Clone(good)
		changed[name] = content
		return []string{"-model", changed.write(t), folder, "red"}
	}
	configured := func(old, changed string) []string {
		return with("config.json", strings.Replace(good["config.json"], old, changed, 1))
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "")

	for want, args := range map[string][]string{
		"name a folder of text files":  {filepath.Join(folder, "missing")},
		"is no folder":                 {filepath.Join(folder, "a")},
		"has no text":                  {t.TempDir()},
		"404 Not Found":                {folder},
		"give -model a copy":           {"-model", folder, folder},
		"model.safetensors is damaged": with("model.safetensors", good["model.safetensors"][:5000]),
		"config.json is damaged":       with("config.json", "{"),
		"the model's own vocabulary":   with("vocab.txt", strings.Repeat("x\n", 100)+vocabulary),
		`describes a "gpt2" model`:     configured(`"bert"`, `"gpt2"`),
		"do not go together":           configured(`heads":2`, `heads":3`),
		"no tensor encoder.layer.1":    configured(`layers":1`, `layers":2`),
		"and not F32[40 32]":           configured(`hidden_size":16`, `hidden_size":32`),
	} {
		_, _, err := searchWith(t, backend, "", args...)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "Fix: ")
	}
}

func TestTheCommandLine(t *testing.T) {
	o, err := parse([]string{"-f16", "notes", "two", "words"}, io.Discard)
	require.NoError(t, err)
	require.Equal(t, options{folder: "notes", query: "two words", dtype: dtypes.Float16, results: 5}, o)
	for _, args := range [][]string{{}, {"-n", "0", "notes"}, {"notes", "-f16"}, {"-x"}} {
		var messages strings.Builder
		_, err := parse(args, &messages)
		require.Error(t, err)
		require.Contains(t, messages.String(), usage)
	}
}

func TestProgressKeepsToALineOfATerminal(t *testing.T) {
	var text strings.Builder
	p := progress{to: &text, isTerminal: true}
	for _, done := range []int64{1, 2, 500, 1000} {
		p.show("Work", done, 1000)
	}
	p.note("Done.")
	require.Equal(t, "\rWork:   0%\rWork:  50%\rWork: 100%\nDone.\n", text.String())
}
