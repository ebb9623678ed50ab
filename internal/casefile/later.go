package casefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// later is a field that older files may have used for notes of their own, as it was unknown and ignored.
// So what is wrong with it counts only once the shader needs it.
type later[T any] struct {
	value T
	err   error
}

// laterField is any [later].
type laterField interface{ isLater() }

func (later[T]) isLater() {}

func (l *later[T]) UnmarshalJSON(value []byte) error {
	l.err = decodeExactly(value, &l.value)
	return nil
}

func (l later[T]) get(field string) (T, error) {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](l.err); ok {
		placed := *mismatch
		placed.Field = strings.TrimSuffix(field+"."+mismatch.Field, ".")
		return l.value, explainJSON(&placed)
	} else if l.err != nil {
		return l.value, fmt.Errorf("%q: %w", field, l.err)
	}
	return l.value, nil
}
