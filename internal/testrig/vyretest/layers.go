package vyretest

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/blake3"
)

// Layer is one of the nested documents of an envelope.
type Layer int

// The layers, from the inside out. Program and Target are those of the first module.
const (
	Program Layer = iota
	Target
	Bundle
	Neutral
	Payload
	Envelope
	LayerCount
)

// Layers is an envelope taken apart. Each body has a placeholder such as "<bundle>" where an inner layer goes.
// This code shares nothing with the reader that it tests.
type Layers struct {
	Bodies [LayerCount][]byte
	// Tamper, if set, may change each layer after it has got its header and digest.
	Tamper func(layer Layer, sealed []byte) []byte
}

// Split takes apart an envelope that has one payload.
func Split(t testing.TB, envelope []byte) Layers {
	var l Layers
	// lift replaces the first list of bytes that follows key with a placeholder, and returns it.
	lift := func(layer Layer, key, placeholder string) (inner []byte) {
		before, rest, found := bytes.Cut(l.Bodies[layer], []byte(key))
		require.True(t, found, key)
		end := bytes.IndexByte(rest, ']') + 1
		require.NoError(t, json.Unmarshal(rest[:end], &inner))
		l.Bodies[layer] = slices.Concat(before, []byte(key+placeholder), rest[end:])
		return inner
	}
	body := func(frame []byte) []byte { return frame[10 : len(frame)-32] }
	l.Bodies[Envelope] = body(envelope)
	l.Bodies[Neutral] = body(lift(Envelope, `"neutral_artifact":`, "<neutral>"))
	l.Bodies[Payload] = body(lift(Envelope, `"target_payloads":[`, "<payload>"))
	lift(Payload, `"neutral_artifact":`, "<digest>")
	l.Bodies[Bundle] = lift(Payload, `"bytes":`, "<bundle>")[32:]
	l.Bodies[Program] = lift(Bundle, `"program":`, "<program>")[40:]
	l.Bodies[Target] = lift(Bundle, `"bytes":`, "<target>")
	return l
}

// Replace changes the first occurrence of some text in a layer.
func (l Layers) Replace(t testing.TB, layer Layer, old, replacement string) Layers {
	t.Helper()
	require.True(t, bytes.Contains(l.Bodies[layer], []byte(old)), "layer %d lacks %q", layer, old)
	l.Bodies[layer] = bytes.Replace(l.Bodies[layer], []byte(old), []byte(replacement), 1)
	return l
}

// Join makes an envelope, with a correct digest at every layer.
func (l Layers) Join() []byte {
	finish := func(layer Layer, sealed []byte) []byte {
		if l.Tamper == nil {
			return sealed
		}
		return l.Tamper(layer, slices.Clone(sealed))
	}
	digestFirst := func(body []byte) []byte {
		digest := blake3.Sum256(body)
		return append(digest[:], body...)
	}
	program := finish(Program, append([]byte("VYRE\x06\x00\x04\x00"), digestFirst(l.Bodies[Program])...))
	bundle := fill(fill(l.Bodies[Bundle], "<program>", program), "<target>", finish(Target, l.Bodies[Target]))
	neutral := frame("VMK0", 4, "artifact", l.Bodies[Neutral])
	payload := fill(fill(l.Bodies[Payload], "<digest>", neutral[len(neutral)-32:]), "<bundle>", finish(Bundle, digestFirst(bundle)))
	envelope := fill(l.Bodies[Envelope], "<neutral>", finish(Neutral, neutral))
	envelope = fill(envelope, "<payload>", finish(Payload, frame("VTP0", 3, "target-payload", payload)))
	return finish(Envelope, frame("VME0", 2, "envelope", envelope))
}

// fill replaces at most two placeholders, so that a fuzzer cannot make the file explode.
func fill(body []byte, placeholder string, inner []byte) []byte {
	list := []byte{'['}
	for i, value := range inner {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendUint(list, uint64(value), 10)
	}
	return bytes.Replace(body, []byte(placeholder), append(list, ']'), 2)
}

func frame(magic string, version uint16, kind string, body []byte) []byte {
	order := binary.LittleEndian
	domain := fmt.Appendf(nil, "vyre-megakernel-%s-v%d\x00", kind, version)
	digest := blake3.Sum256(append(order.AppendUint64(order.AppendUint16(domain, version), uint64(len(body))), body...))
	return slices.Concat(order.AppendUint32(order.AppendUint16([]byte(magic), version), uint32(len(body))), body, digest[:])
}

// Loadable returns a fixture's envelope with every entry called "main". vyre can write several modules only if
// their entries have different names, and loads only those called "main", so the generator numbers them.
func (f Fixture) Loadable(t testing.TB) []byte {
	if f.Name != "graph_three_modules" {
		return f.Envelope
	}
	layers := Split(t, f.Envelope)
	for group := range 3 {
		numbered := fmt.Sprintf(`"main%d"`, group)
		layers = layers.Replace(t, Payload, numbered, `"main"`).Replace(t, Bundle, numbered, `"main"`)
	}
	return layers.Join()
}
