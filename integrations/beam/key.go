package vkbeam

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// A keyCopier makes keys safe to keep until their batch ends, as the DoFn that emitted one may use its memory again.
type keyCopier struct {
	keyType reflect.Type
	// These are nil if a key of that type shares no memory that can change.
	encoder beam.ElementEncoder
	decoder beam.ElementDecoder
	encoded bytes.Buffer
}

func (c *keyCopier) copy(key any) (any, error) {
	if t := reflect.TypeOf(key); t != c.keyType {
		*c = keyCopier{keyType: t}
		if t != nil && hasReferences(t) {
			c.encoder, c.decoder = beam.NewElementEncoder(t), beam.NewElementDecoder(t)
		}
	}
	if c.encoder == nil {
		return key, nil
	}
	c.encoded.Reset()
	err := c.encoder.Encode(key, &c.encoded)
	if err == nil {
		key, err = c.decoder.Decode(&c.encoded)
	}
	if err != nil {
		return nil, fmt.Errorf("vkbeam: a key of type %v did not pass through its coder: %w", c.keyType, err)
	}
	return key, nil
}

func hasReferences(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface:
		return true
	case reflect.Array:
		return hasReferences(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if hasReferences(field.Type) {
				return true
			}
		}
	}
	return false
}
