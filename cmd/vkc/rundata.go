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

	"github.com/vkcompute/vkcompute/cmd/vkc/internal/texturefile"
	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/suggest"
)

// maxDataFileBytes bounds a data file. Text and wide dtypes take more room than the buffer that they fill.
const maxDataFileBytes = 16 << 30

// dataFlags holds --in, --size, --format and --out, by port name.
type dataFlags struct {
	in, out, format map[string]string
	size            map[string]sizeFlag
}

// sizeFlag is a buffer's count of elements, or a texture's texels on each axis.
type sizeFlag struct {
	text   string
	counts []uint64
}

func parseSize(a assignment) (sizeFlag, error) {
	size := sizeFlag{text: a.value}
	for _, part := range splitAxes(a.value) {
		count, err := strconv.ParseUint(strings.TrimSpace(part), 10, 64)
		if size.counts = append(size.counts, count); err != nil || len(size.counts) > 3 {
			return size, usagef("--size %s: %q is not a count of elements, or a texture's size like 640x480", a.name, a.value)
		}
	}
	return size, nil
}

func parseDataFlags(in, size, format, out []string) (*dataFlags, error) {
	d := &dataFlags{in: map[string]string{}, out: map[string]string{}, format: map[string]string{}, size: map[string]sizeFlag{}}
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
	sizes, err := parseAssignments("--size", "NAME=ELEMENTS or NAME=WIDTHxHEIGHT", size)
	if err != nil {
		return nil, err
	}
	for _, a := range sizes {
		if d.size[a.name], err = parseSize(a); err != nil {
			return nil, err
		}
	}
	formats, err := parseAssignments("--format", "NAME=FORMAT", format)
	if err != nil {
		return nil, err
	}
	for _, a := range formats {
		d.format[a.name] = a.value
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

// ignore drops the inputs that are given for unused textures and samplers, so that one command line serves several entry points.
func (d *dataFlags) ignore(inv *invocation, unused []string) {
	for _, name := range unused {
		before := len(d.in) + len(d.size) + len(d.format)
		delete(d.in, name)
		delete(d.size, name)
		delete(d.format, name)
		if len(d.in)+len(d.size)+len(d.format) < before {
			inv.notef("vkc: note: %s is ignored, since the entry point never uses it\n", name)
		}
	}
}

// match checks the flags against a program's ports, before any data is read.
func (d *dataFlags) match(ports []port) error {
	var names, outputs, textures, missing []string
	noun := "buffer"
	for _, p := range ports {
		names = append(names, p.name)
		if p.output {
			outputs = append(outputs, p.name)
		}
		if p.isTexture() {
			textures, noun = append(textures, p.name), "binding"
		}
	}
	if err := cmp.Or(checkNames("--in", noun, d.in, names), checkNames("--size", noun, d.size, names),
		checkNames("--format", "texture", d.format, textures), checkNames("--out", "output", d.out, outputs)); err != nil {
		return err
	}
	for _, p := range ports {
		match := d.matchBuffer
		if p.isTexture() {
			match = d.matchTexture
		} else if p.isSampler() {
			match = d.matchSampler
		}
		if lack, err := match(p); err != nil {
			return err
		} else if lack != "" {
			missing = append(missing, lack)
		}
	}
	if missing != nil {
		return usagef("%s", strings.Join(missing, "\n     "))
	}
	return nil
}

// matchBuffer checks a buffer's flags, and says what is missing from them.
func (d *dataFlags) matchBuffer(p port) (missing string, err error) {
	_, hasData := d.in[p.name]
	size, hasSize := d.size[p.name]
	switch resizable := datafile.NewLayout(p.layout).Resizable(); {
	case len(size.counts) > 1:
		return "", usagef("--size %s: %q is not a count of elements, and %[1]s is a buffer", p.name, size.text)
	case hasSize && !resizable && size.counts[0] != uint64(p.layout.Len):
		return "", usagef("--size %s: its type, %s, has a fixed size", p.name, p.layout.Name)
	case hasData || hasSize:
	case p.needsData:
		return fmt.Sprintf("%s (%s) has no data. Fix: add --in %[1]s=DATA", p.name, p.layout.Name), nil
	case p.needsSize && resizable:
		return fmt.Sprintf("%s (%s) has no length. Fix: add --size %[1]s=ELEMENTS or --in %[1]s=DATA", p.name, p.layout.Name), nil
	}
	return "", nil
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
func (d *dataFlags) read(inv *invocation, ports []port) (values, error) {
	data := values{}
	for _, p := range ports {
		var v value
		var err error
		_, hasData := d.in[p.name]
		_, hasSize := d.size[p.name]
		switch {
		case p.isTexture():
			v.texture, err = d.readTexture(inv, p)
		case p.isSampler() && !hasData:
			continue
		case p.isSampler():
			v.sampler, err = parseSampler(p, d.in[p.name])
		case hasData || hasSize || p.needsSize:
			v.bytes, err = d.readBuffer(inv, p)
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		data[p.name] = v
	}
	return data, nil
}

func (d *dataFlags) readBuffer(inv *invocation, p port) (_ []byte, err error) {
	layout := datafile.NewLayout(p.layout)
	var data datafile.Data
	keep := func(read datafile.Data, err error) ([]string, error) {
		if data = read; len(data.Bytes) == 0 {
			data.Notes = append(data.Notes, "is empty, so the kernel sees only zeros")
		}
		return data.Notes, err
	}
	given, hasSize := d.size[p.name]
	if source, hasData := d.in[p.name]; hasData {
		err = inv.readInput(p.name, source,
			func(file datafile.Source, contents []byte) ([]string, error) {
				return keep(layout.Decode(file, contents))
			},
			func(list string) ([]string, error) { return keep(layout.ParseList(list)) })
		if err != nil || !hasSize {
			return data.Bytes, err
		}
	}
	var elements uint64
	if hasSize {
		elements = given.counts[0]
	}
	size, err := layout.Size(elements)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	if uint64(len(data.Bytes)) > size {
		return nil, usagef("--size %s=%d is less than the %d elements that --in gives", p.name, elements, layout.Elements(len(data.Bytes)))
	}
	padded := make([]byte, size)
	copy(padded, data.Bytes)
	return padded, nil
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

// readInput hands the value of an --in to decode if it names a file, and else to parse. It shows their notes.
func (inv *invocation) readInput(name, source string,
	decode func(file datafile.Source, contents []byte) ([]string, error), parse func(list string) ([]string, error),
) (err error) {
	var notes []string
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
			return fmt.Errorf("--in %s: %w", name, err)
		}
		if notes, err = decode(file, contents); err != nil {
			return fmt.Errorf("--in %s: %s: %w", name, displayName(path), err)
		}
	} else {
		if notes, err = parse(source); err != nil {
			if _, statErr := os.Stat(source); statErr == nil || datafile.FormatOf(dataSource(name, source).Path) != datafile.Raw || texturefile.IsImage(source) {
				return usagef("--in %s: %v. Fix: put @ before a file, as in --in %[1]s=@%[3]s", name, err, source)
			}
			return usagef("--in %s: %v", name, err)
		}
		path = "the list"
	}
	for _, note := range notes {
		inv.notef("vkc: note: --in %s: %s %s\n", name, displayName(path), note)
	}
	return nil
}

// bufferFile writes a buffer to the file of its --out, or else prints it.
func (d *dataFlags) bufferFile(inv *invocation, p port, result []byte) outputFile {
	layout := datafile.NewLayout(cmp.Or(p.outputLayout, p.layout))
	path, toFile := d.out[p.name]
	if !toFile {
		return outputFile{standardStream, func(w io.Writer) error { return layout.Print(w, p.name, result) }}
	}
	if texturefile.IsImage(path) {
		inv.notef("vkc: note: --out %s: %s gets raw bytes, since only a texture is written as an image\n", p.name, path)
	}
	return outputFile{path, func(w io.Writer) error { return layout.Encode(w, datafile.FormatOf(path), result) }}
}

// write sends each output to its file, or else prints it.
func (d *dataFlags) write(ctx context.Context, inv *invocation, ports []port, results values) error {
	var files, printed []outputFile
	for _, p := range ports {
		list := &printed
		if _, toFile := d.out[p.name]; toFile {
			list = &files
		}
		if p.output && p.isTexture() {
			*list = append(*list, d.textureFile(inv, p.name, results[p.name].texture))
		} else if p.output {
			*list = append(*list, d.bufferFile(inv, p, results[p.name].bytes))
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
