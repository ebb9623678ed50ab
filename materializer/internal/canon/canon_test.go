package canon

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type record struct {
	Name  string  `json:"name"`
	Size  uint64  `json:"size"`
	Scale float64 `json:"scale"`
	Other any     `json:"other"`
	Bytes []int   `json:"bytes"`
}

func readRecord(text string) (got record, err error) {
	err = Read([]byte(text), func(r *Reader) {
		r.Object(func() {
			got = record{Name: r.Field("name").Text(), Size: r.Field("size").Uint64(), Scale: r.Field("scale").Float(), Bytes: []int{}}
			r.SkipFields("other")
			for _, value := range r.Field("bytes").Bytes() {
				got.Bytes = append(got.Bytes, int(value))
			}
		})
	})
	return got, err
}

func TestReadsWhatEncodingJSONWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := record{
			Name: rapid.String().Draw(t, "name"), Size: rapid.Uint64().Draw(t, "size"), Scale: rapid.Float64().Draw(t, "scale"),
			Other: map[string]any{rapid.String().Draw(t, "key"): []any{nil, true, -1.5e30, `"]}\`, map[string]any{}}},
			Bytes: append([]int{}, rapid.SliceOf(rapid.IntRange(0, 255)).Draw(t, "bytes")...),
		}
		text, err := json.Marshal(want)
		require.NoError(t, err)
		got, err := readRecord(string(text))
		require.NoError(t, err)
		want.Other = nil
		require.Equal(t, want, got)
	})
}

func TestRefusesOtherSpellings(t *testing.T) {
	const good = `{"name":"n","size":7,"scale":1,"other":[],"bytes":[1,2]}`
	for change, message := range map[[2]string]string{
		{`"size":7`, `"size": 7`}:                   "expected a whole number",
		{`"size":7`, `"size":07`}:                   "expected a whole number",
		{`"size":7`, `"size":-7`}:                   "expected a whole number",
		{`"size":7`, `"size":18446744073709551616`}: "a number is above",
		{`"size":7,`, ``}:                           `expected the field "size"`,
		{`"scale":1`, `"scale":1e999`}:              "finite",
		{`"n"`, "\"\xff\""}:                         "UTF-8",
		{`"n"`, `"\q"`}:                             "escape",
		{`[1,2]`, `[1,256]`}:                        "above 255",
		{`[1,2]`, `[1,]`}:                           "expected a whole number",
		{`[1,2]}`, `[1,2],"more":1}`}:               "expected }",
		{`[1,2]}`, `[1,2]} `}:                       "expected the end",
		{`[]`, strings.Repeat("[", 1<<20)}:          "nested more than",
	} {
		_, err := readRecord(strings.Replace(good, change[0], change[1], 1))
		require.ErrorContains(t, err, message, "%.40s", change[1])
	}
	for length := range len(good) {
		_, err := readRecord(good[:length])
		require.Error(t, err, good[:length])
	}
}

func TestListStopsAtItsLimit(t *testing.T) {
	calls := 0
	err := Read([]byte("[1,2,3,4]"), func(r *Reader) { r.List(2, func() { r.Skip(); calls++ }) })
	require.ErrorContains(t, err, "limit of 2")
	require.Equal(t, 2, calls)
}
