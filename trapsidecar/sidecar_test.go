package trapsidecar

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sidecar(words ...uint32) (bytes []byte) {
	for _, word := range words {
		bytes = binary.LittleEndian.AppendUint32(bytes, word)
	}
	return bytes
}

func TestDecode(t *testing.T) {
	tags, site := []string{"a", "b"}, Site{Kind: OutOfBounds, Variable: "v", File: "k.wgsl", Line: 3, Column: 4}
	own := func(tag string, code uint32) *Error {
		return &Error{Site: Site{Tag: tag}, Address: 7, Code: code, Lane: 9, Invocation: [3]uint32{9}}
	}
	for name, c := range map[string]struct {
		words []uint32
		want  *Error
	}{
		"a clear flag alone":      {[]uint32{0}, nil},
		"a clear flag with dirt":  {[]uint32{0, 7, 1, 9}, nil},
		"any flag":                {[]uint32{1 << 31, 7, 1, 9}, own("a", 1)},
		"the last tag":            {[]uint32{1, 7, 2, 9}, own("b", 2)},
		"code 0":                  {[]uint32{1, 7, 0, 9}, own(UnknownTag, 0)},
		"a code past the tags":    {[]uint32{1, 7, 3, 9}, own(UnknownTag, 3)},
		"the largest code":        {[]uint32{1, 7, math.MaxUint32, 9}, own(UnknownTag, math.MaxUint32)},
		"no site":                 {[]uint32{1, 7, 2, 9, 0, 5, 6, 8}, own("b", 2)},
		"a site past the table":   {[]uint32{1, 7, 2, 9, 2, 5, 6, 8}, own("b", 2)},
		"a site without its rest": {[]uint32{1, 7, 2, 9, 1}, own("b", 2)},
		"a site": {[]uint32{1, 7, 2, 9, 1, 5, 6, 8},
			&Error{Site: site, Address: 7, Code: 2, Lane: 9, Length: 5, Invocation: [3]uint32{9, 6, 8}}},
	} {
		got, err := Decode(sidecar(c.words...), tags, []Site{site})
		require.NoError(t, err, name)
		assert.Equal(t, c.want, got, name)
	}
}

func TestTooFewBytesAreAnError(t *testing.T) {
	for n := range HeaderSize {
		trap, err := Decode(sidecar(1, 2, 3, 4)[:n], nil, nil)
		assert.Nil(t, trap)
		assert.ErrorContains(t, err, "Fix:", "%d bytes", n)
	}
}

func TestMessages(t *testing.T) {
	at := func(kind Kind) Site {
		return Site{Kind: kind, Tag: "t", Variable: "v", File: "k.wgsl", Line: 3, Column: 4}
	}
	for want, site := range map[string]Site{
		"dispatch trapped: address=7, tag_code=2, lane=9, tag=`t`, step 1. Fix: ":                      {Tag: "t"},
		"k.wgsl:3:4: dispatch trapped: address=7, tag_code=2, lane=9, tag=`t`, invocation (9, 6, 8), ": at(Assertion),
		"k.wgsl:3:4: index 7 is out of bounds for v (length 5), invocation (9, 6, 8), step 1. Fix: ":   at(OutOfBounds),
		"k.wgsl:3:4: integer division by zero, ":                                                       at(DivisionByZero),
		"k.wgsl:3:4: loop ran past its budget of 5 passes, ":                                           at(LoopBudget),
		"k.wgsl:3:4: the driver ended a loop at its limit of 5 passes":                                 at(DriverLoopLimit),
	} {
		trap := Error{Site: site, Address: 7, Code: 2, Lane: 9, Length: 5, Invocation: [3]uint32{9, 6, 8}, Step: 1}
		assert.Contains(t, trap.Error(), want)
	}
}
