package casefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv"
)

// reviewer walks a case's JSON beside the type that it is decoded into. Unknown fields are ignored, so a slip in a name
// would make a case check less than it seems to, and pass.
type reviewer struct {
	warnings []string
}

func (r *reviewer) warnf(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

// review gives the value with its counts spelt as integers: many tools write 2 as 2.0. What is not of the type is
// left for the decoder to refuse.
func (r *reviewer) review(value json.RawMessage, t reflect.Type, place string) json.RawMessage {
	switch t.Kind() {
	case reflect.Pointer:
		return r.review(value, t.Elem(), place)
	case reflect.Int, reflect.Int64, reflect.Uint32, reflect.Uint64:
		whole, bits := datafile.Scalar{Kind: spirv.Uint, Size: 8}, make([]byte, 8)
		if t.Kind() == reflect.Int64 {
			whole.Kind = spirv.Int
		}
		if bytes.ContainsAny(value, ".eE") && !bytes.ContainsAny(value, "tf") && whole.Parse(bits, string(value)) == nil {
			return whole.Append(nil, whole.Bits(bits))
		}
	case reflect.Slice:
		var items []json.RawMessage
		if t.Elem().Kind() == reflect.Interface || json.Unmarshal(value, &items) != nil || items == nil {
			return value
		}
		parts := make([][]byte, len(items))
		for i, item := range items {
			parts[i] = r.review(item, t.Elem(), fmt.Sprintf("%s[%d]", place, i))
		}
		return enclose("[", parts, "]")
	case reflect.Struct:
		if t.Implements(reflect.TypeFor[laterField]()) {
			return r.review(value, t.Field(0).Type, place)
		}
		return r.reviewObject(value, t, place)
	default:
	}
	return value
}

func enclose(open string, parts [][]byte, end string) []byte {
	return slices.Concat([]byte(open), bytes.Join(parts, []byte(",")), []byte(end))
}

func (r *reviewer) reviewObject(object json.RawMessage, t reflect.Type, place string) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return object
	}
	fields, seen, within := fieldsOf(t), map[string]bool{}, ""
	if place != "" {
		within = " in " + place
	}
	var parts [][]byte
	for decoder.More() {
		token, _ := decoder.Token()
		key, _ := token.(string)
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return object
		}
		name := strings.ToLower(key) // as encoding/json matches them
		field, known := fields[name]
		if known {
			if seen[name] {
				r.warnf("%q%s is given twice, and the later one counts. Fix: keep one", key, within)
			}
			seen[name], parts = true, append(parts, slices.Concat([]byte(`"`+name+`":`), r.review(value, field, name)))
			continue
		}
		names := slices.Sorted(maps.Keys(fields))
		if hint := suggest.Hint(key, names); hint != "" {
			r.warnf("the unknown field %q%s is ignored%s", key, within, hint)
		} else if t == reflect.TypeFor[trapSpec]() { // where every field is a check
			r.warnf("the unknown field %q%s is ignored; the fields are: %s", key, within, strings.Join(names, ", "))
		} else if place == "" && bytes.Contains(value, []byte(`"wgsl`)) && bytes.HasPrefix(value, []byte("[")) {
			r.warnf("the cases within %q are ignored. Fix: make that array the whole file", key)
		}
	}
	return enclose("{", parts, "}")
}

var knownFields sync.Map // by type

// fieldsOf gives the types of a struct's fields, by their names in JSON.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if known, ok := knownFields.Load(t); ok {
		return known.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if name := field.Tag.Get("json"); name != "" {
			fields[name] = field.Type
		}
	}
	knownFields.Store(t, fields)
	return fields
}
