package vyre

import (
	"encoding/binary"

	"github.com/zeebo/blake3"

	"github.com/vkcompute/vkcompute/materializer/internal/canon"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
)

// A frame is a magic number, a 16-bit version, a 32-bit body length, a JSON body and a digest.
const (
	frameHeaderBytes = 10
	digestBytes      = len(model.Digest{})
)

// Magic starts an envelope.
const Magic = "VME0"

type frameKind struct {
	part    model.Part
	magic   string
	version uint16
	domain  string
}

var (
	envelopeFrame = frameKind{model.PartEnvelope, Magic, 2, "vyre-megakernel-envelope-v2"}
	neutralFrame  = frameKind{model.PartNeutral, "VMK0", 4, "vyre-megakernel-artifact-v4"}
	payloadFrame  = frameKind{model.PartPayload, "VTP0", 3, "vyre-megakernel-target-payload-v3"}
)

// read checks a frame and gives its digest. fields reads what follows the body's schema_version.
func (k frameKind) read(frame []byte, fields func(*canon.Reader)) (model.Digest, error) {
	body, digest, err := k.open(frame)
	if err != nil {
		return digest, err
	}
	var schema uint32
	err = canon.Read(body, func(r *canon.Reader) {
		r.Object(func() {
			schema = r.Field("schema_version").Uint32()
			fields(r)
		})
	})
	if err != nil {
		return digest, k.part.Refuse(model.CheckSyntax, "%v", err)
	}
	if schema != uint32(k.version) {
		return digest, k.part.Refuse(model.CheckVersion, "its body has version %d and its frame %d", schema, k.version)
	}
	return digest, nil
}

func (k frameKind) open(frame []byte) (body []byte, digest model.Digest, err error) {
	if len(frame) < frameHeaderBytes+digestBytes {
		return nil, digest, k.part.Refuse(model.CheckLength, "it has %d bytes, too few for a frame", len(frame))
	}
	if magic := frame[:len(k.magic)]; string(magic) != k.magic {
		return nil, digest, k.part.Refuse(model.CheckMagic, "it starts with %q, not %q", magic, k.magic)
	}
	if version := binary.LittleEndian.Uint16(frame[4:]); version != k.version {
		return nil, digest, k.part.Refuse(model.CheckVersion, "it has version %d, and only %d is known", version, k.version)
	}
	body, stored := frame[frameHeaderBytes:len(frame)-digestBytes], frame[len(frame)-digestBytes:]
	if declared := binary.LittleEndian.Uint32(frame[6:]); uint64(declared) != uint64(len(body)) {
		return nil, digest, k.part.Refuse(model.CheckLength, "it declares a body of %d bytes and has %d", declared, len(body))
	}
	prefix := binary.LittleEndian.AppendUint16(append([]byte(k.domain), 0), k.version)
	hash := blake3.New()
	_, _ = hash.Write(binary.LittleEndian.AppendUint64(prefix, uint64(len(body))))
	_, _ = hash.Write(body)
	hash.Sum(digest[:0])
	if digest != model.Digest(stored) {
		return nil, digest, k.part.Refuse(model.CheckDigest, "its contents do not match its digest")
	}
	return body, digest, nil
}
