package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/suggest"
)

// maxDataFileBytes bounds a data file. Text and wide dtypes take more room than the buffer that they fill.
const maxDataFileBytes = 16 << 30

// dataFlags holds --in, --size and --out, by port name.
type dataFlags struct {
	in, out map[string]string
	size    map[string]uint64
}

func parseDataFlags(in, size, out []string) (*dataFlags, error) {
	d := &dataFlags{in: map[string]string{}, out: map[string]string{}, size: map[string]uint64{}}
	ins, err := parseAssignments("--in", "NAME=1,2,3 or NAME=@FILE", in)
	if err != nil {
		return nil, err
	}
	for _, a := range ins {
		if a.value == "@" {
			return nil, usagef("--in %s: no file follows the @", a.name)
		}
		if readsStandardInput(a.value) && slices.ContainsFunc(slices.Collect(maps.Values(d.in)), readsStandardInput) {
			return nil, usagef("--in %s: standard input can fill only one buffer", a.name)
		}
		d.in[a.name] = a.value
	}
	sizes, err := parseAssignments("--size", "NAME=ELEMENTS", size)
	if err != nil {
		return nil, err
	}
	for _, a := range sizes {
		if d.size[a.name], err = strconv.ParseUint(a.value, 10, 64); err != nil {
			return nil, usagef("--size %s: %q is not a count of elements", a.name, a.value)
		}
	}
	outs, err := parseAssignments("--out", "NAME=FILE", out)
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for _, a := range outs {
		path := strings.TrimPrefix(a.value, "@") // by analogy with --in
		if path == "" {
			return nil, usagef("--out %s: no file is given", a.name)
		}
		if other, taken := paths[filepath.Clean(path)]; taken && path != os.DevNull {
			return nil, usagef("--out sends both %s and %s to %s", other, a.name, path)
		}
		d.out[a.name], paths[filepath.Clean(path)] = path, a.name
	}
	return d, nil
}

// match checks the flags against a program's ports, before any data is read.
func (d *dataFlags) match(ports []port) error {
	var names, outputs, missing []string
	for _, p := range ports {
		names = append(names, p.name)
		if p.output {
			outputs = append(outputs, p.name)
		}
	}
	for _, err := range []error{
		checkNames("--in", "buffer", d.in, names), checkNames("--size", "buffer", d.size, names), checkNames("--out", "output", d.out, outputs),
	} {
		if err != nil {
			return err
		}
	}
	for _, p := range ports {
		_, hasData := d.in[p.name]
		_, hasSize := d.size[p.name]
		switch resizable := datafile.NewLayout(p.layout).Resizable(); {
		case hasSize && !resizable && d.size[p.name] != uint64(p.layout.Len):
			return usagef("--size %s: its type, %s, has a fixed size", p.name, p.layout.Name)
		case hasData || hasSize:
		case p.needsData:
			missing = append(missing, fmt.Sprintf("%s (%s) has no data. Fix: add --in %[1]s=DATA", p.name, p.layout.Name))
		case p.needsSize && resizable:
			missing = append(missing, fmt.Sprintf("%s (%s) has no length. Fix: add --size %[1]s=ELEMENTS or --in %[1]s=DATA", p.name, p.layout.Name))
		}
	}
	if missing != nil {
		return usagef("%s", strings.Join(missing, "\n     "))
	}
	return nil
}

func checkNames[T any](flag, noun string, given map[string]T, known []string) error {
	for name := range given {
		if !slices.Contains(known, name) {
			return usagef("%s: there is no %s %q%s; the %ss are: %s", flag, noun, name, suggest.Hint(name, known), noun,
				cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	return nil
}

// read gives the first contents of each port that has any.
func (d *dataFlags) read(inv *invocation, ports []port) (map[string][]byte, error) {
	data := map[string][]byte{}
	for _, p := range ports {
		layout := datafile.NewLayout(p.layout)
		source, hasData := d.in[p.name]
		elements, hasSize := d.size[p.name]
		if hasData {
			contents, err := inv.readData(p.name, layout, source)
			if err != nil {
				return nil, err
			}
			data[p.name] = contents
		}
		if !hasSize && (hasData || !p.needsSize) {
			continue
		}
		size, err := layout.Size(elements)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		if uint64(len(data[p.name])) > size {
			return nil, usagef("--size %s=%d is less than the %d elements that --in gives", p.name, elements, layout.Elements(len(data[p.name])))
		}
		padded := make([]byte, size)
		copy(padded, data[p.name])
		data[p.name] = padded
	}
	return data, nil
}

// dataSource takes FILE or FILE#COLUMNS apart. Either part may hold a # of its own, so the file that exists decides.
func dataSource(buffer, text string) datafile.Source {
	source := datafile.Source{Buffer: buffer, Path: text}
	if _, err := os.Stat(text); err != nil {
		for i, r := range text {
			if r != '#' {
				continue
			}
			if _, err := os.Stat(text[:i]); err == nil || text[:i] == standardStream || datafile.FormatOf(text[:i]) != datafile.Raw {
				source.Path, source.Columns = text[:i], text[i+1:]
				break
			}
		}
	}
	source.Format = datafile.FormatOf(source.Path)
	extension := filepath.Ext(source.Path)
	switch info, err := os.Stat(source.Path); {
	case source.Path == standardStream, source.Path == "/dev/stdin", err == nil && isStream(info) && extension == "":
		source.Format = datafile.Unknown
	case err != nil && source.Path == standardStream+extension: // as in -.bin
		source.Path = standardStream
	}
	return source
}

func readsStandardInput(data string) bool {
	file, isFile := strings.CutPrefix(data, "@")
	return isFile && dataSource("", file).Path == standardStream
}

func (inv *invocation) readData(name string, layout *datafile.Layout, source string) ([]byte, error) {
	var data datafile.Data
	path, isFile := strings.CutPrefix(source, "@")
	if isFile {
		file := dataSource(name, path)
		path = file.Path
		defer inv.startProgress("reading " + path).stop()
		limit := int64(maxDataFileBytes)
		if file.Format == datafile.Raw || file.Format == datafile.Unknown { // whose bytes may be the buffer's
			limit = datafile.MaxBytes
		}
		contents, err := inv.readAtMost(path, limit)
		if err != nil {
			return nil, fmt.Errorf("--in %s: %w", name, err)
		}
		if data, err = layout.Decode(file, contents); err != nil {
			return nil, fmt.Errorf("--in %s: %s: %w", name, displayName(path), err)
		}
	} else {
		var err error
		if data, err = layout.ParseList(source); err != nil {
			if _, statErr := os.Stat(source); statErr == nil || datafile.FormatOf(dataSource(name, source).Path) != datafile.Raw {
				return nil, usagef("--in %s: %v. Fix: put @ before a file, as in --in %[1]s=@%[3]s", name, err, source)
			}
			return nil, usagef("--in %s: %v", name, err)
		}
		path = "the list"
	}
	if len(data.Bytes) == 0 {
		data.Notes = append(data.Notes, "is empty, so the kernel sees only zeros")
	}
	for _, note := range data.Notes {
		inv.notef("vkc: note: --in %s: %s %s\n", name, displayName(path), note)
	}
	return data.Bytes, nil
}

// write sends each output to its file, or else prints it.
func (d *dataFlags) write(ctx context.Context, inv *invocation, ports []port, results map[string][]byte) error {
	var files, printed []outputFile
	for _, p := range ports {
		layout := datafile.NewLayout(cmp.Or(p.outputLayout, p.layout))
		if path, ok := d.out[p.name]; ok {
			files = append(files, outputFile{path, func(w io.Writer) error { return layout.Encode(w, datafile.FormatOf(path), results[p.name]) }})
		} else if p.output {
			printed = append(printed, outputFile{standardStream, func(w io.Writer) error { return layout.Print(w, p.name, results[p.name]) }})
		}
	}
	progress := inv.startProgress("writing the outputs")
	err := inv.writeFiles(ctx, files...)
	progress.stop()
	if err != nil {
		return err
	}
	return inv.writeFiles(ctx, printed...)
}
