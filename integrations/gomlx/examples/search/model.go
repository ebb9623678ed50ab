package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/gomlx/compute"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/bert"
	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/hub"
	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/wordpiece"
)

var miniLM = hub.Model{Name: "sentence-transformers/all-MiniLM-L6-v2", Commit: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", Files: []hub.File{
	{Name: "config.json", Size: 612, SHA256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
	{Name: "vocab.txt", Size: 231508, SHA256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
	{Name: "model.safetensors", Size: 90868376, SHA256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
}}

// longestSentence is the number of tokens at which sentence-transformers cuts this model's input.
const longestSentence = 256

type model struct {
	*bert.Encoder
	vocabulary wordpiece.Vocabulary
}

func loadModel(ctx context.Context, backend compute.Backend, o options, p *progress) (m model, err error) {
	folder := o.modelFolder
	if folder == "" {
		if folder, err = download(ctx, p); err != nil {
			return m, fmt.Errorf("%w. Fix: run again to resume, set HF_ENDPOINT to a mirror, or give -model a folder with the model", err)
		}
	}
	p.note("Loading the model for %s.", backend.Description())
	config, configErr := bert.ReadConfig(filepath.Join(folder, "config.json"))
	vocabulary, vocabularyErr := wordpiece.Read(filepath.Join(folder, "vocab.txt"))
	weights, weightsErr := bert.ReadWeights(filepath.Join(folder, "model.safetensors"))
	if err := errors.Join(configErr, vocabularyErr, weightsErr); errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("%w. Fix: give -model a copy of huggingface.co/%s, or leave it out", err, miniLM.Name)
	} else if err != nil {
		return m, err
	}
	encoder, err := bert.New(backend, config, weights, o.dtype)
	return model{encoder, vocabulary}, err
}

func download(ctx context.Context, p *progress) (folder string, err error) {
	client, err := hub.FromEnvironment()
	if err != nil {
		return "", err
	}
	client.Progress = func(file hub.File, arrived int64) {
		task := "Downloading " + file.Name
		if file.Size >= 1e6 {
			task += fmt.Sprintf(" (%.0f MB)", float64(file.Size)/1e6)
		}
		p.show(task, arrived, file.Size)
	}
	return client.Get(ctx, miniLM)
}

func (m model) embed(text string) ([]float32, error) {
	vector := make([]float32, m.Width())
	return vector, m.Encode(vector, [][]int32{m.vocabulary.Sentence(text, longestSentence)})
}
