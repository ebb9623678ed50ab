package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/wordpiece"
)

const (
	// passageTokens, with the two markers, is the length that the model was trained on.
	passageTokens = 128 - 2
	// longestRun is where a run of characters without a space is cut, if it is too long for a passage. No character
	// makes more than three tokens.
	longestRun = passageTokens / 3
	batchSize  = 32
	// excerptLength is in characters.
	excerptLength = 200
)

// passage is a paragraph, or a part of a long one.
type passage struct {
	path, text string
	line       int
	ids        []int32
	vector     []float32
}

func split(d document, v wordpiece.Vocabulary) (passages []passage) {
	var words []string
	firstLine, tokens := 0, 0
	endPassage := func() {
		if text := strings.Join(words, " "); tokens > 0 {
			passages = append(passages, passage{path: d.path, text: text, line: firstLine, ids: v.Sentence(text, longestSentence)})
		}
		words, tokens = nil, 0
	}
	var add func(word string, line int)
	add = func(word string, line int) {
		count := len(v.Append(nil, word))
		if characters := []rune(word); count > passageTokens && len(characters) > longestRun {
			for part := range slices.Chunk(characters, longestRun) {
				add(string(part), line)
			}
			return
		}
		if tokens+count > passageTokens {
			endPassage()
		}
		if words == nil {
			firstLine = line
		}
		words, tokens = append(words, word), tokens+count
	}
	for i, line := range strings.Split(d.text, "\n") {
		if strings.TrimSpace(line) == "" {
			endPassage()
		}
		for word := range strings.FieldsSeq(line) {
			add(word, i+1)
		}
	}
	endPassage()
	return passages
}

// index gives the documents' passages, with their vectors.
func (m model) index(documents []document, p *progress) (passages []passage, err error) {
	for _, d := range documents {
		passages = append(passages, split(d, m.vocabulary)...)
	}
	// A batch is padded to its longest sentence, so those of a length go together.
	slices.SortStableFunc(passages, func(a, b passage) int { return len(a.ids) - len(b.ids) })
	task, done := fmt.Sprintf("Embedding %d passages", len(passages)), 0
	p.show(task, 0, int64(len(passages)))
	for batch := range slices.Chunk(passages, batchSize) {
		sentences, vectors := make([][]int32, len(batch)), make([]float32, len(batch)*m.Width())
		for i := range batch {
			sentences[i], batch[i].vector = batch[i].ids, vectors[i*m.Width():][:m.Width()]
		}
		if err := m.Encode(vectors, sentences); err != nil {
			return nil, err
		}
		done += len(batch)
		p.show(task, int64(done), int64(len(passages)))
	}
	return passages, nil
}

type match struct {
	*passage
	// score is the cosine.
	score float32
}

func nearest(passages []passage, query []float32, count int) []match {
	matches := make([]match, len(passages))
	for i := range passages {
		matches[i] = match{&passages[i], dot(passages[i].vector, query)}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches[:min(count, len(matches))]
}

func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// excerpt is the start of a text, without the characters that would control a terminal.
func excerpt(text string) string {
	characters := slices.DeleteFunc([]rune(text), unicode.IsControl)
	if len(characters) > excerptLength {
		return string(characters[:excerptLength]) + "…"
	}
	return string(characters)
}
