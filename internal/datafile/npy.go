package datafile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/spirv"
)

// A .npy file is this, two bytes of version, the header's length, the header and then the items.
const npyMagic = "\x93NUMPY"

type npyArray struct {
	item    *dtype
	shape   []int
	items   int
	fortran bool
	data    []byte
}

func parseNPY(contents []byte) (*npyArray, error) {
	header, data, err := splitNPY(contents)
	if err != nil {
		return nil, err
	}
	value, err := (&literal{header}).value(0)
	if err != nil {
		return nil, err
	}
	fields, _ := value.(map[string]any)
	fortran, ok := fields["fortran_order"].(bool)
	if !ok {
		return nil, errHeader
	}
	a := &npyArray{fortran: fortran, data: data}
	if a.shape, a.items, err = parseShape(fields["shape"]); err != nil {
		return nil, err
	}
	if a.item, err = parseDtype(fields["descr"]); err != nil {
		return nil, err
	}
	if size := times(a.items, a.item.size); size > len(data) {
		return nil, fmt.Errorf("it is cut short: the shape %s of %s needs more than its %d bytes of data",
			pythonTuple(a.shape), a.item.name, len(data))
	} else if size < len(data) {
		return nil, fmt.Errorf("%d bytes follow its array of shape %s. Fix: save one array to each file", len(data)-size, pythonTuple(a.shape))
	}
	return a, nil
}

func splitNPY(contents []byte) (header string, data []byte, err error) {
	rest, ok := bytes.CutPrefix(contents, []byte(npyMagic))
	if !ok {
		looks := ""
		if kind := recognise(contents); kind != "" {
			looks = ": it looks like " + kind
		}
		return "", nil, fmt.Errorf("it is not a NumPy .npy file%s. Fix: write it with numpy.save, or give it its own extension", looks)
	}
	if len(rest) < 6 {
		return "", nil, errors.New("it is cut short within its header")
	}
	var length int
	switch rest[0] {
	case 1:
		length, rest = int(binary.LittleEndian.Uint16(rest[2:])), rest[4:]
	case 2, 3:
		length, rest = int(binary.LittleEndian.Uint32(rest[2:])), rest[6:]
	default:
		return "", nil, fmt.Errorf("it has .npy version %d.%d, and versions 1 to 3 are known", rest[0], rest[1])
	}
	if length > len(rest) {
		return "", nil, errors.New("it is cut short within its header")
	}
	return string(rest[:length]), rest[length:], nil
}

// position is where item i, counted row by row, lies in the data.
func (a *npyArray) position(i int) int {
	if !a.fortran {
		return i
	}
	at := 0
	for _, extent := range slices.Backward(a.shape) {
		at, i = at*extent+i%extent, i/extent
	}
	return at
}

func (l *Layout) decodeNPY(source Source, contents []byte) (Data, error) {
	a, err := parseNPY(contents)
	if err != nil {
		return Data{}, err
	}
	p, titles := l.newPicker(source), a.item.titles()
	columns, err := p.pick(titles)
	switch {
	case err != nil:
		return Data{}, err
	case columns != nil:
		return l.decodeFields(a, p, titles, columns)
	case source.Columns != "":
		return Data{}, p.errUnpicked(titles)
	}
	if err := l.checkNPY(a, p); err != nil {
		return Data{}, err
	}
	f, err := l.newFill(a.items * a.item.count)
	if err != nil {
		return Data{}, err
	}
	if each := int(l.record().count); len(a.shape) == 2 && each > 1 && a.shape[0] == each && a.shape[1] != each {
		f.notef("has the shape %s and is read row by row; transpose it if each column is one %s", pythonTuple(a.shape), l.record().Name)
	}
	p.describeUnpicked(&f.Data, titles)
	if a.item.fields == nil && a.item.scalar == l.root.scalar && !l.root.byRows && !a.item.bigEndian && !a.fortran && len(a.data) == len(f.Bytes) &&
		l.Count(len(f.Bytes)) == a.items {
		return Data{a.data, f.Notes}, nil
	}
	c := converter{fill: f, dtype: a.item.name}
	for i := range a.items {
		if err := a.item.each(a.data[a.position(i)*a.item.size:], c.store); err != nil {
			return Data{}, err
		}
	}
	return c.finish(), nil
}

// decodeFields reads the picked numbers of each record.
func (l *Layout) decodeFields(a *npyArray, p *picker, titles []string, columns []int) (Data, error) {
	f, err := l.newFill(a.items * len(columns))
	if err != nil {
		return Data{}, err
	}
	type number struct {
		Scalar
		bits uint64
	}
	c, numbers := converter{fill: f, dtype: a.item.name}, make([]number, 0, len(titles))
	collect := func(s Scalar, bits uint64) error { numbers = append(numbers, number{s, bits}); return nil }
	for i := range a.items {
		numbers = numbers[:0]
		_ = a.item.each(a.data[a.position(i)*a.item.size:], collect)
		for _, column := range columns {
			if err := c.store(numbers[column].Scalar, numbers[column].bits); err != nil {
				return Data{}, err
			}
		}
	}
	p.describe(&f.Data, titles, columns)
	return c.finish(), nil
}

// converter stores an array's numbers in turn.
type converter struct {
	*fill
	dtype     string
	next      int
	converted bool
}

func (c *converter) store(from Scalar, bits uint64) error {
	to, offset := c.Locate(c.next)
	bits, err := to.Convert(from, bits)
	if err != nil {
		return fmt.Errorf("its dtype is %s: %w", c.dtype, c.at(c.next, err))
	}
	to.PutBits(c.Bytes[offset:], bits)
	c.next, c.converted = c.next+1, c.converted || from != to
	return nil
}

func (c *converter) finish() Data {
	if c.converted {
		c.notef("has the dtype %s, whose values are converted for %s", c.dtype, c.root.Name)
	}
	return c.Data
}

// checkNPY refuses an array whose rows or fields do not line up with the elements.
func (l *Layout) checkNPY(a *npyArray, p *picker) error {
	if a.item.fields != nil {
		var names []string
		for _, field := range a.item.fields {
			if field.count > 0 {
				names = append(names, field.name)
			}
		}
		if err := p.checkOrder(names); err != nil {
			return err
		}
		return l.checkRowWidth(a.item.count)
	}
	if len(a.shape) < 2 {
		return nil
	}
	last := a.shape[len(a.shape)-2:]
	if m := l.record(); m.Kind == spirv.Matrix {
		if columns, column := m.shape(); columns != column.Len && last[0] == int(column.Len) && last[1] == int(columns) {
			return fmt.Errorf("its shape is %s, but the matrix is filled by columns: %d of %d numbers. Fix: transpose the last two axes",
				pythonTuple(a.shape), columns, column.Len)
		}
	}
	if err := l.checkRowWidth(last[1]); err != nil {
		return fmt.Errorf("its shape is %s: %w", pythonTuple(a.shape), err)
	}
	return nil
}

func pythonTuple(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ") + ")"
}

// describe gives NumPy's dtype and shape for n, without padding. Structs of mixed types become records.
func (n *node) describe(runtimeLength int) (descr string, shape []int) {
	switch {
	case n.elem != nil:
		length, inner := n.shape()
		descr, shape = inner.describe(runtimeLength)
		return descr, append([]int{cmp.Or(int(length), runtimeLength)}, shape...)
	case n.members == nil:
		return fmt.Sprintf("'<%s%d'", n.scalar.letter(), n.scalar.Size), nil
	case n.scalar != Scalar{}:
		count := int(n.count)
		if array, _ := n.RuntimeArray(); array != nil {
			count += runtimeLength * int(NewLayout(array).tail.elem.count)
		}
		return fmt.Sprintf("'<%s%d'", n.scalar.letter(), n.scalar.Size), []int{count}
	}
	var fields []string
	for _, m := range n.members {
		descr, shape := m.describe(runtimeLength)
		if shape != nil {
			descr += ", " + pythonTuple(shape)
		}
		fields = append(fields, fmt.Sprintf("('%s', %s)", m.name, descr))
	}
	return "[" + strings.Join(fields, ", ") + "]", nil
}

// npyHeader is all that comes before the numbers of a buffer of size bytes.
func (l *Layout) npyHeader(size int) []byte {
	descr, shape := l.root.describe(int(l.Elements(size)))
	if l.root.Kind == spirv.Array {
		shape[0] = l.Count(size) / int(l.root.elem.count)
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", descr, pythonTuple(shape))
	version, length := byte(1), Scalar{spirv.Uint, 2}
	if len(text) > 65000 || strings.ContainsFunc(text, func(r rune) bool { return r > 127 }) {
		version, length.Size = 3, 4
	}
	header := append([]byte(npyMagic), version, 0)
	start := len(header)
	const alignment = 64
	text += strings.Repeat(" ", alignment-1-(start+length.Size+len(text))%alignment) + "\n"
	header = append(header, make([]byte, length.Size)...)
	length.PutBits(header[start:], uint64(len(text)))
	return append(header, text...)
}
