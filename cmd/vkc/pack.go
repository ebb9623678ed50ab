package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/materializer"
)

func init() {
	register(&command{
		name:     "pack",
		rank:     80,
		summary:  "Build an artifact from WGSL files and a manifest",
		synopsis: "MANIFEST -o OUT.vkc [--package NAME=DIR]... [--define NAME[=VALUE]]...",
		details: `The manifest is JSON. It declares what the shaders write, and lists them in the order in which they run:

  {"values":  [{"name": "sum", "kind": "output", "count_from": "a"}],
   "modules": [{"file": "add.wgsl", "threads_from": "a"}]}

A value has a name, a kind (input, output, retained or intermediate) and optionally count, count_from and range.
A module has a file, relative to the manifest, and one of threads, groups and threads_from. It may also have entry,
constants, checked, precise, bind and trap_tags. docs/artifacts.md explains each. The artifact includes the files
that the modules import. A module cannot use textures. Needs no Vulkan.`,
		examples: []string{"vkc pack add.json -o add.vkc"},
		setup: func(flags *pflag.FlagSet) action {
			output := flags.StringP("output", "o", "", "write the artifact to `FILE`")
			link := &linkFlags{portable: true}
			link.declare(flags)
			return func(ctx context.Context, inv *invocation, args []string) error {
				return pack(ctx, inv, args, *output, link)
			}
		},
	})
}

func pack(ctx context.Context, inv *invocation, args []string, output string, link *linkFlags) error {
	path, err := oneFile(args)
	if err != nil {
		return err
	}
	if output == "" {
		return usagef("no output file is given with -o")
	}
	if err := refuseOverwrite(output, path); err != nil {
		return err
	}
	manifest, err := readManifest(inv, path)
	if err != nil {
		return err
	}
	for i, module := range manifest.Modules {
		if module.File == "" {
			return fmt.Errorf(`%s: module %d has no "file"`, path, i)
		}
		file := filepath.FromSlash(module.File)
		if !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(path), file)
		}
		if err := refuseOverwrite(output, file); err != nil {
			return err
		}
		if manifest.Modules[i].Source, err = inv.linkFile(file, module.File, link); err != nil {
			return err
		}
	}
	artifact, err := materializer.Pack(manifest)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return inv.writeFile(ctx, output, artifact)
}

func readManifest(inv *invocation, path string) (manifest materializer.Manifest, err error) {
	text, err := inv.readFile(path)
	if err != nil {
		return manifest, err
	}
	if decoded, err := datafile.ToUTF8(text); err == nil { // what is not text is no manifest either
		text = []byte(strings.TrimPrefix(decoded, "\uFEFF"))
	}
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return manifest, usagef("%s is no manifest, which is a JSON object that names the WGSL files", path)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&manifest); err == nil {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			return manifest, keepIntegersExact(text, &manifest)
		}
		err = errors.New("text follows the manifest")
	}
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		path = fmt.Sprintf("%s:%d", path, lineAt(syntax.Offset))
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		path = fmt.Sprintf("%s:%d", path, lineAt(mismatch.Offset))
		err = fmt.Errorf("%s is %s, and must be %v", mismatch.Field, mismatch.Value, mismatch.Type)
	}
	return manifest, fmt.Errorf("%s: %w. Fix: write it as 'vkc help pack' shows", path, err)
}

// keepIntegersExact reads the constants again, as text, since decoding them as floats has rounded the largest.
func keepIntegersExact(text []byte, manifest *materializer.Manifest) error {
	var spelt struct {
		Modules []struct{ Constants map[string]json.Number }
	}
	if err := json.Unmarshal(text, &spelt); err != nil {
		return err
	}
	for i, module := range spelt.Modules {
		spec := &manifest.Modules[i]
		values := override.Merge(spec.Constants, spec.Integers)
		for name, number := range module.Constants {
			if exact, err := override.Parse(number.String()); err == nil && values[name].MayBeRounded() {
				values[name] = exact
			}
		}
		spec.Constants, spec.Integers = override.Split(values)
	}
	return nil
}
