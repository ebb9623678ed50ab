package datafile

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/vkcompute/vkcompute/spirv"
)

// dtype is NumPy's type of an array item: a scalar, padding, or a record of fields.
type dtype struct {
	name      string
	size      int
	count     int // of numbers
	scalar    Scalar
	bigEndian bool
	fields    []dtypeField
}

type dtypeField struct {
	*dtype
	name   string
	shape  []int
	repeat int
}

// hugeCount is past any file's size. Counts stop there, so that a header's arithmetic cannot overflow.
const hugeCount = 1 << 48

func times(a, b int) int {
	if high, low := bits.Mul64(uint64(a), uint64(b)); high == 0 && low < hugeCount {
		return int(low)
	}
	return hugeCount
}

func parseShape(value any) (shape []int, items int, err error) {
	tuple, ok := value.([]any)
	if !ok {
		return nil, 0, errHeader
	}
	items = 1
	for _, item := range tuple {
		n, ok := item.(int)
		if !ok {
			return nil, 0, errHeader
		}
		shape, items = append(shape, n), times(items, n)
	}
	return shape, items, nil
}

func parseDtype(descr any) (*dtype, error) {
	if code, ok := descr.(string); ok {
		return parseScalarDtype(code)
	}
	list, _ := descr.([]any)
	record := &dtype{name: "record"}
	for _, item := range list {
		field, err := parseField(item)
		if err != nil {
			return nil, err
		}
		if field.repeat > 0 {
			record.fields = append(record.fields, field)
		}
		record.size = min(record.size+times(field.size, field.repeat), hugeCount)
		record.count = min(record.count+times(field.count, field.repeat), hugeCount)
	}
	if record.count == 0 {
		return nil, errHeader
	}
	return record, nil
}

// parseField reads (name, type) or (name, type, shape).
func parseField(item any) (field dtypeField, err error) {
	tuple, _ := item.([]any)
	if len(tuple) < 2 {
		return field, errHeader
	}
	field.name, _ = tuple[0].(string)
	field.repeat = 1
	if len(tuple) > 2 {
		if field.shape, field.repeat, err = parseShape(tuple[2]); err != nil {
			return field, err
		}
	}
	if code, _ := tuple[1].(string); field.name == "" && strings.HasPrefix(code, "|V") {
		size, err := strconv.ParseUint(code[2:], 10, 31)
		if err != nil {
			return field, errHeader
		}
		field.dtype = &dtype{size: int(size)}
		return field, nil
	}
	field.dtype, err = parseDtype(tuple[1])
	return field, err
}

func parseScalarDtype(code string) (*dtype, error) {
	bare := strings.TrimLeft(code, "<>|=")
	d := &dtype{count: 1, bigEndian: strings.HasPrefix(code, ">")}
	switch bare {
	case "b1":
		d.name, d.scalar.Kind = "bool", spirv.Uint
	case "u1", "u2", "u4", "u8":
		d.name, d.scalar.Kind = "uint", spirv.Uint
	case "i1", "i2", "i4", "i8":
		d.name, d.scalar.Kind = "int", spirv.Int
	case "f2", "f4", "f8":
		d.name, d.scalar.Kind = "float", spirv.Float
	default:
		holds := map[string]string{
			"c": "complex numbers", "O": "Python objects", "U": "text", "S": "text", "M": "dates", "m": "durations", "f": "long doubles",
		}[bare[:min(len(bare), 1)]]
		if holds == "" {
			holds = "no numbers"
		}
		return nil, fmt.Errorf("its dtype %s holds %s. Fix: convert it to integers or floats, as with astype(numpy.float32)", excerpt(code), holds)
	}
	d.size = int(bare[1] - '0')
	d.scalar.Size = d.size
	if bare != "b1" {
		d.name += strconv.Itoa(8 * d.size)
	}
	return d, nil
}

// bits reads the scalar at the start of data.
func (d *dtype) bits(data []byte) uint64 {
	if d.bigEndian {
		return bits.ReverseBytes64(d.scalar.Bits(data)) >> (64 - 8*d.size)
	}
	return d.scalar.Bits(data)
}

// each visits the numbers of the item at the start of data.
func (d *dtype) each(data []byte, visit func(Scalar, uint64) error) error {
	if d.fields == nil {
		return visit(d.scalar, d.bits(data))
	}
	for _, field := range d.fields {
		for i := 0; i < field.repeat && field.count > 0; i++ {
			if err := field.each(data[i*field.size:], visit); err != nil {
				return err
			}
		}
		data = data[field.repeat*field.size:]
	}
	return nil
}

// titles names each number of a record, as a header would. It is nil for any other item, and for a very large one.
func (d *dtype) titles() []string {
	if d.count > 16*maxNamedColumns {
		return nil
	}
	var titles []string
	for _, field := range d.fields {
		inner := field.titles()
		for i := 0; i < field.repeat && field.count > 0; i++ {
			name := field.name + field.index(i)
			if field.fields == nil {
				titles = append(titles, name)
			}
			for _, title := range inner {
				titles = append(titles, name+"."+title)
			}
		}
	}
	return titles
}

// index spells the place of item i in a field, as "[1][2]".
func (f dtypeField) index(i int) string {
	text := ""
	for _, extent := range slices.Backward(f.shape) {
		text, i = fmt.Sprintf("[%d]%s", i%extent, text), i/extent
	}
	return text
}
