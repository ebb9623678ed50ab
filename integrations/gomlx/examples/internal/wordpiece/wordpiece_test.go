package wordpiece

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func read(t *testing.T, tokens []string) (Vocabulary, error) {
	path := filepath.Join(t.TempDir(), "vocab.txt")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(tokens, "\r\n")), 0o600))
	return Read(path)
}

func TestTokens(t *testing.T) {
	tokens := strings.Fields("[PAD] [UNK] [CLS] [SEP] [MASK] a ##a cafe ca ##fe ##s $ , 日 本 [ ] sep")
	v, err := read(t, tokens)
	require.NoError(t, err)
	const limit = 7
	for text, want := range map[string]string{
		"":                                 "",
		"CAFÉS,a":                          "cafe ##s , a",
		"a\u00a0a\ta":                      "a a a",
		"a\u200ba\x00\xff":                 "a ##a",
		"a日本$":                             "a 日 本 $",
		"a cafex a":                        "a [UNK] a",
		"a[SEP][sep]":                      "a [SEP] [ sep ]",
		strings.Repeat("a", longestWord):   "a ##a ##a ##a ##a",
		strings.Repeat("a", longestWord+1): "[UNK]",
	} {
		var got []string
		for _, id := range v.Sentence(text, limit) {
			got = append(got, tokens[id])
		}
		require.Equal(t, strings.Fields("[CLS] "+want+" [SEP]"), got, "%q", text)
	}
}

func TestAnotherKindOfVocabularyIsRefused(t *testing.T) {
	_, err := read(t, []string{"<pad>", "<s>"})
	require.ErrorContains(t, err, "lacks the token [PAD]")
}
