// Package vyretest holds envelopes that vyre's own compiler wrote, with the results of its reference interpreter,
// and alters envelopes without breaking their digests. tests/vyre/regenerate.sh makes the fixtures.
package vyretest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

//go:embed fixtures.tar.gz
var archive []byte

// Fixture is an envelope and what the reference gives for some inputs. Tests share it and must not change it.
type Fixture struct {
	Name     string
	Envelope []byte
	// Tolerances says how far some f32 results may lie from the reference's, relative to max(1, |reference|).
	Tolerances map[string]float64
	Runs       []Run
}

// Run has either Results or a Trap.
type Run struct {
	Inputs  map[string]Hex
	Grid    *[3]uint32
	Results map[string]Hex
	Trap    *struct {
		Address uint32
		Tag     string
	}
}

// Hex is bytes that JSON holds as hexadecimal digits.
type Hex []byte

func (h *Hex) UnmarshalText(digits []byte) (err error) {
	*h, err = hex.AppendDecode(Hex{}, digits)
	return err
}

var embedded = sync.OnceValues(func() ([]Fixture, error) { return Read(bytes.NewReader(archive)) })

// All returns the checked-in fixtures.
func All(t testing.TB) []Fixture {
	fixtures, err := embedded()
	require.NoError(t, err)
	return fixtures
}

// Named returns one of the checked-in fixtures.
func Named(t testing.TB, name string) Fixture {
	i := slices.IndexFunc(All(t), func(f Fixture) bool { return f.Name == name })
	require.GreaterOrEqual(t, i, 0, "there is no fixture %q", name)
	return All(t)[i]
}

// Read unpacks the generator's output: a compressed tar file with a NAME.json and a NAME.vyre for each fixture.
func Read(compressed io.Reader) ([]Fixture, error) {
	plain, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, err
	}
	var names []string
	files, entries := map[string][]byte{}, tar.NewReader(plain)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		file := path.Base(header.Name)
		if files[file], err = io.ReadAll(entries); err != nil {
			return nil, err
		}
		if name, isEnvelope := strings.CutSuffix(file, ".vyre"); isEnvelope {
			names = append(names, name)
		}
	}
	fixtures := make([]Fixture, len(names))
	for i, name := range names {
		fixtures[i] = Fixture{Name: name, Envelope: files[name+".vyre"]}
		if err := json.Unmarshal(files[name+".json"], &fixtures[i]); err != nil {
			return nil, fmt.Errorf("%s.json: %w", name, err)
		}
	}
	return fixtures, nil
}
