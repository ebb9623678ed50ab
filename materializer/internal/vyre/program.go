package vyre

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/blake3"

	"github.com/vkcompute/vkcompute/materializer/internal/model"
)

// The Program wire format. Only its first record is read: it declares the buffers.
const (
	programMagic         = "VYRE"
	programHeaderBytes   = 8 + digestBytes
	programFlags         = 4
	oldestProgramVersion = 4
	programVersion       = 6
	maxProgramBytes      = 64 << 20
	maxStringBytes       = 1 << 20
	maxPredicateDepth    = 32
)

// declaration is what a Program says of a buffer and the descriptor does not.
type declaration struct {
	// produced is set for an output or live-out buffer, which the descriptor shows as plain read-write.
	produced bool
	kept     *model.Range
}

func readProgram(wire []byte) (map[string]declaration, error) {
	const part = model.PartProgram
	switch {
	case len(wire) > maxProgramBytes:
		return nil, part.Refuse(model.CheckSize, "it has %d bytes and the limit is %d", len(wire), maxProgramBytes)
	case len(wire) < programHeaderBytes:
		return nil, part.Refuse(model.CheckLength, "it has %d bytes, too few for a header", len(wire))
	case string(wire[:4]) != programMagic:
		return nil, part.Refuse(model.CheckMagic, "it starts with %q, not %q", wire[:4], programMagic)
	}
	version, flags := binary.LittleEndian.Uint16(wire[4:]), binary.LittleEndian.Uint16(wire[6:])
	if version < oldestProgramVersion || version > programVersion || flags != programFlags {
		return nil, part.Refuse(model.CheckVersion, "it has version %d with flags %d, and only %d to %d with flags %d are known",
			version, flags, oldestProgramVersion, programVersion, programFlags)
	}
	r := &wireReader{rest: wire[programHeaderBytes:]}
	if blake3.Sum256(r.rest) != model.Digest(wire[8:]) {
		return nil, part.Refuse(model.CheckDigest, "its contents do not match its digest")
	}
	if records := r.leb(); records == 0 || string(r.take(r.leb())) != "vyre.program.metadata" {
		r.fail("its first record is not the metadata")
	}
	r.rest = r.take(r.leb())
	declarations := r.metadata(version)
	if r.problem != "" {
		return nil, part.Refuse(model.CheckSyntax, "%s", r.problem)
	}
	return declarations, nil
}

// wireReader reads binary fields. The first problem sticks, and later reads give zeros.
type wireReader struct {
	rest    []byte
	problem string
}

func (r *wireReader) metadata(version uint16) map[string]declaration {
	const marker = "VYRE-META"
	if string(r.take(uint64(len(marker)))) != marker {
		r.fail("its metadata does not start with %s", marker)
	}
	if r.flag() {
		r.text() // the entry's id
	}
	r.take(3*4 + 1) // the workgroup size, and whether the program composes with itself
	count := r.leb()
	if count > model.MaxValues {
		r.fail("it has %d buffers and the limit is %d", count, model.MaxValues)
	}
	declarations := map[string]declaration{}
	for ; count > 0 && r.problem == ""; count-- {
		name := r.text()
		if _, repeated := declarations[name]; repeated {
			r.fail("it declares %q twice", name)
		}
		declarations[name] = r.declaration(version)
	}
	if len(r.rest) > 0 {
		r.fail("%d bytes follow its last buffer", len(r.rest))
	}
	return declarations
}

func (r *wireReader) declaration(version uint16) (d declaration) {
	r.take(4 + 4) // binding and count, which the descriptor has as they were lowered
	isOutput, liveOut := r.flag(), r.flag()
	d.produced = isOutput || liveOut
	if r.flag() {
		d.kept = &model.Range{Start: r.leb(), End: r.leb()}
	}
	if r.flag() {
		r.take(1) // the axis to coalesce
	}
	r.take(4 + 1) // alignment and locality
	if version >= 6 {
		r.take(1 + 1) // linear type and bytes extraction
		r.skipPredicate(0)
	}
	return d
}

func (r *wireReader) skipPredicate(depth int) {
	if depth > maxPredicateDepth {
		r.fail("a shape predicate is nested more than %d deep", maxPredicateDepth)
		return
	}
	switch tag := r.byte(); tag {
	case 0: // none
	case 1, 2, 3, 4: // a bound or a multiple
		r.take(4)
	case 5: // a modulus and a remainder
		r.take(8)
	case 6: // an affine range
		for range 4 {
			r.leb()
		}
	case 7, 8: // and, or
		r.skipPredicate(depth + 1)
		r.skipPredicate(depth + 1)
	case 9: // not
		r.skipPredicate(depth + 1)
	default:
		r.fail("a shape predicate has the unknown tag %d", tag)
	}
}

func (r *wireReader) fail(format string, args ...any) {
	if r.problem == "" {
		r.problem = fmt.Sprintf(format, args...)
	}
	r.rest = nil
}

func (r *wireReader) take(length uint64) []byte {
	if length > uint64(len(r.rest)) {
		r.fail("it ends inside a field")
		return nil
	}
	field := r.rest[:length]
	r.rest = r.rest[length:]
	return field
}

func (r *wireReader) byte() byte {
	if field := r.take(1); field != nil {
		return field[0]
	}
	return 0
}

func (r *wireReader) flag() bool {
	value := r.byte()
	if value > 1 {
		r.fail("a flag is %d", value)
	}
	return value == 1
}

func (r *wireReader) leb() uint64 {
	value, length := binary.Uvarint(r.rest)
	if length <= 0 {
		r.fail("a number is cut short or too long")
		return 0
	}
	r.rest = r.rest[length:]
	return value
}

func (r *wireReader) text() string {
	field := r.take(4)
	if field == nil {
		return ""
	}
	length := binary.LittleEndian.Uint32(field)
	if length > maxStringBytes {
		r.fail("a string has %d bytes and the limit is %d", length, maxStringBytes)
	}
	return string(r.take(uint64(length)))
}
