// Package wordpiece turns text into the token ids of an uncased BERT model.
//
// It is here because the pure-Go library for the job, github.com/sugarme/tokenizer v0.3.0, gives other ids than the
// model was trained on: for it "café", and any word of Korean, is unknown. This package differs from Hugging Face's
// tokenizer only on a few hundred rare marks, whose category that takes from an older Unicode.
package wordpiece

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// longestWord is the number of characters above which a word is unknown.
const longestWord = 100

// markers finds the tokens that are no words. They are taken as they stand.
var markers = regexp.MustCompile(`\[(PAD|UNK|CLS|SEP|MASK)]`)

// ideographs are the blocks whose characters BERT takes for a word each. Its tokenizer skips the start of extension E.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{0x3400, 0x4dbf, 1}, {0x4e00, 0x9fff, 1}, {0xf900, 0xfaff, 1}},
	R32: []unicode.Range32{{0x20000, 0x2a6df, 1}, {0x2a700, 0x2b81f, 1}, {0x2b920, 0x2ceaf, 1}, {0x2f800, 0x2fa1f, 1}},
}

// Vocabulary has the id of each token. One that continues a word starts with "##".
type Vocabulary map[string]int32

// Read reads a vocab.txt, which has a line for each token.
func Read(path string) (Vocabulary, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	v, id := Vocabulary{}, int32(0)
	for line := range strings.Lines(string(text)) {
		v[strings.TrimRight(line, "\r\n")] = id
		id++
	}
	for _, marker := range []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"} {
		if _, found := v[marker]; !found {
			return nil, fmt.Errorf("%s lacks the token %s. Fix: use the vocabulary of a BERT model", path, marker)
		}
	}
	return v, nil
}

// Sentence gives the model's input for a text: its tokens between two markers, cut to at most limit ids in all.
func (v Vocabulary) Sentence(text string, limit int) []int32 {
	ids := v.Append([]int32{v["[CLS]"]}, text)
	return append(ids[:min(len(ids), limit-1)], v["[SEP]"])
}

// Append adds the tokens of a text to ids.
func (v Vocabulary) Append(ids []int32, text string) []int32 {
	for {
		marker := markers.FindStringIndex(text)
		if marker == nil {
			return v.appendWords(ids, text)
		}
		ids = append(v.appendWords(ids, text[:marker[0]]), v[text[marker[0]:marker[1]]])
		text = text[marker[1]:]
	}
}

func (v Vocabulary) appendWords(ids []int32, text string) []int32 {
	for word := range strings.FieldsSeq(normalise(text)) {
		ids = v.appendPieces(ids, word)
	}
	return ids
}

// normalise drops case, accents and what cannot be seen, and puts spaces round characters that are words by themselves.
func normalise(text string) string {
	var out strings.Builder
	for _, r := range norm.NFD.String(text) {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			out.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Mn):
		case unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || unicode.Is(ideographs, r):
			out.WriteString(" " + string(r) + " ")
		default:
			out.WriteRune(unicode.ToLower(r))
		}
	}
	return out.String()
}

// appendPieces takes the longest token each time. If it comes to a place where none fits, the whole word is unknown.
func (v Vocabulary) appendPieces(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > longestWord {
		return append(ids, v["[UNK]"])
	}
	before := len(ids)
	for prefix := ""; word != ""; prefix = "##" {
		id, length := v.longestToken(prefix, word)
		if length == 0 {
			return append(ids[:before], v["[UNK]"])
		}
		ids, word = append(ids, id), word[length:]
	}
	return ids
}

func (v Vocabulary) longestToken(prefix, word string) (id int32, length int) {
	candidate := prefix + word
	for length = len(word); length > 0; length-- {
		if id, found := v[candidate[:len(prefix)+length]]; found {
			return id, length
		}
	}
	return 0, 0
}
