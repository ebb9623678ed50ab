package datafile

import (
	"bufio"
	"io"
)

// Encode writes a buffer as the contents of a file. Text has one element on each line, and no header.
func (l *Layout) Encode(w io.Writer, format Format, data []byte) error {
	count := l.Count(len(data))
	switch format {
	case Raw:
		_, err := w.Write(data)
		return err
	case NPY:
		return l.encodeNPY(w, data, count)
	default:
	}
	separator := map[Format]byte{Text: ' ', CSV: ',', TSV: '\t'}[format]
	head, each := 0, int(l.record().count)
	if l.tail != nil {
		head, each = int(l.root.count), int(l.tail.elem.count)
	}
	return l.writeNumbers(w, data, count, func(written int) byte {
		if written == count || written >= head && (written-head)%each == 0 {
			return '\n'
		}
		return separator
	})
}

// Print writes a buffer on one line, as "name: 1 2 3".
func (l *Layout) Print(w io.Writer, name string, data []byte) error {
	count := l.Count(len(data))
	after := func(written int) byte {
		if written == count {
			return '\n'
		}
		return ' '
	}
	if _, err := w.Write(append([]byte(name), ':', after(0))); err != nil {
		return err
	}
	return l.writeNumbers(w, data, count, after)
}

const writeBufferSize = 64 << 10

func (l *Layout) writeNumbers(w io.Writer, data []byte, count int, after func(written int) byte) error {
	out := bufio.NewWriterSize(w, writeBufferSize)
	for i := range count {
		s, offset := l.Locate(i)
		if _, err := out.Write(append(s.Append(out.AvailableBuffer(), s.Bits(data[offset:])), after(i+1))); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (l *Layout) encodeNPY(w io.Writer, data []byte, count int) error {
	if _, err := w.Write(l.npyHeader(len(data))); err != nil {
		return err
	}
	if count*l.root.scalar.Size == len(data) && !l.root.byRows {
		_, err := w.Write(data)
		return err
	}
	out := bufio.NewWriterSize(w, writeBufferSize)
	for i := range count {
		s, offset := l.Locate(i)
		if _, err := out.Write(data[offset : offset+s.Size]); err != nil {
			return err
		}
	}
	return out.Flush()
}
