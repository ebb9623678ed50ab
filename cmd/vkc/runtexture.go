package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/vkcompute/vkcompute/cmd/vkc/internal/texturefile"
	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

func (p port) isTexture() bool {
	return p.layout.Kind == spirv.Texture || p.layout.Kind == spirv.StorageTexture
}

// target applies --size and --format to a texture.
func (d *dataFlags) target(p port) (texturefile.Target, error) {
	t := texturefile.Target{Name: p.name, Type: p.layout, Format: p.layout.Image.Format}
	if size, given := d.size[p.name]; given {
		axes := texturefile.Axes(p.layout.Image.Dimension)
		if len(size.counts) == 2 && p.layout.Image.Dimension == texture.DimCube {
			size.counts = append(size.counts, 6)
		}
		t.Size = texturefile.Size{1, 1, 1}
		for axis, count := range size.counts {
			if count == 0 || count > math.MaxInt32 {
				return t, usagef("--size %s: a texture cannot have %d texels on an axis. Fix: give %s, each at least 1 and within what vkc devices shows", p.name, count, t.SizeForm())
			}
			t.Size[axis] = int(count)
		}
		if len(size.counts) < min(axes, 2) || axes < 3 && t.Size[2] > 1 || axes < 2 && t.Size[1] > 1 {
			return t, usagef("--size %s: %q is not the size of a %s. Fix: give %s", p.name, size.text, p.layout.Name, t.SizeForm())
		}
	}
	if name, given := d.format[p.name]; given {
		format, known := texel.Parse(strings.ToLower(name))
		if t.Format = format; !known || !t.Fits(format) {
			fitting := formatsFor(t)
			return t, usagef("--format %s: %q is no format of a %s%s. Fix: give one of %s",
				p.name, name, p.layout.Name, suggest.Hint(name, fitting), strings.Join(fitting, ", "))
		}
	}
	return t, nil
}

func formatsFor(t texturefile.Target) (names []string) {
	for _, format := range texel.Formats() {
		if t.Fits(format) {
			names = append(names, format.String())
		}
	}
	return names
}

// matchTexture checks a texture's flags, and says what is missing from them.
func (d *dataFlags) matchTexture(p port) (missing string, err error) {
	t, err := d.target(p)
	if err != nil {
		return "", err
	}
	if err := texturefile.CheckOutput(d.out[p.name]); err != nil {
		return "", usagef("--out %s: %v", p.name, err)
	}
	_, hasData := d.in[p.name]
	switch hasSize := t.Size != (texturefile.Size{}); {
	case hasData:
	case !hasSize && p.needsData:
		return fmt.Sprintf("%s (%s) has no data. Fix: add --in %[1]s=@FILE, with a PNG, JPEG or .npy file", p.name, p.layout.Name), nil
	case !hasSize:
		return fmt.Sprintf("%s (%s) has no size. Fix: add --size %[1]s=%[3]s, or --in %[1]s=@FILE to take a file's size and contents", p.name, p.layout.Name, t.SizeForm()), nil
	case t.Format == 0 && p.output && !texturefile.IsImage(d.out[p.name]):
		return fmt.Sprintf("%s (%s) has no format. Fix: add --format %[1]s=FORMAT, with one of %[3]s", p.name, p.layout.Name, strings.Join(formatsFor(t), ", ")), nil
	}
	return "", nil
}

// readTexture gives a texture its first contents.
func (d *dataFlags) readTexture(inv *invocation, p port) (result texturefile.Texture, err error) {
	t, err := d.target(p)
	if err != nil {
		return result, err
	}
	source, hasData := d.in[p.name]
	if !hasData {
		if result, err = t.Zeros(); err != nil {
			err = usagef("--size %s: %v", p.name, err)
		}
		return result, err
	}
	err = inv.readInput(p.name, source, func(file datafile.Source, contents []byte) ([]string, error) {
		result, err = t.Decode(file, contents)
		return result.Notes, err
	}, func(list string) ([]string, error) {
		result, err = t.ParseList(list)
		return result.Notes, err
	})
	return result, err
}

// textureFile writes a texture to the file of its --out, or else prints it.
func (d *dataFlags) textureFile(inv *invocation, name string, result texturefile.Texture) outputFile {
	path, toFile := d.out[name]
	return outputFile{cmp.Or(path, standardStream), func(w io.Writer) error {
		if !toFile {
			return result.Print(w, name)
		}
		result.Notes = nil
		err := result.Encode(w, path)
		for _, note := range result.Notes {
			inv.notef("vkc: note: --out %s: %s %s\n", name, path, note)
		}
		return err
	}}
}
