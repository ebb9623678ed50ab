package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vkcompute/vkcompute/internal/gen"
	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv"
)

// shaderReader describes the files of one run of vkc gen.
type shaderReader struct {
	*genCommand
	inv     *invocation
	several bool
	// entryNames and overrideKeys gather what --entry and --set could have named.
	entryNames, overrideKeys []string
	// warned holds the warnings shown so far, which each entry point of a file would repeat.
	warned map[string]bool
}

func (c *genCommand) readShaders(inv *invocation, paths []string, several bool) (shaders []gen.Shader, err error) {
	given, err := c.options(paths[0])
	if err != nil {
		return nil, err
	}
	r := shaderReader{genCommand: c, inv: inv, several: several, warned: map[string]bool{}}
	for _, path := range paths {
		shader, err := r.read(path)
		if err != nil {
			return nil, err
		}
		if len(shader.Kernels) > 0 {
			shaders = append(shaders, shader)
		}
	}
	if !several && len(shaders[0].Kernels) == 1 {
		return shaders, nil // the compiler has seen every name
	}
	for _, name := range c.entries {
		if !slices.Contains(r.entryNames, name) {
			return nil, fmt.Errorf("no file has the compute entry point %q%s", name, suggest.Hint(name, r.entryNames))
		}
	}
	if len(shaders) == 0 {
		return nil, errors.New("no file has a compute entry point. Fix: mark a function @compute @workgroup_size(64)")
	}
	for _, key := range slices.Sorted(maps.Keys(override.Merge(given.Constants, given.Integers))) {
		if !slices.Contains(r.overrideKeys, key) {
			return nil, fmt.Errorf("--set %s: no entry point uses such an override%s", key, suggest.Hint(key, r.overrideKeys))
		}
	}
	return shaders, nil
}

// read gives a shader with no kernels only for one of several files, which may be a module that the others import.
func (r *shaderReader) read(path string) (shader gen.Shader, err error) {
	options, err := r.options(path)
	if err != nil {
		return shader, err
	}
	defer r.inv.startProgress("compiling " + options.File).stop()
	code, err := r.inv.readFile(path)
	if err != nil {
		return shader, err
	}
	shader = gen.Shader{File: filepath.Base(options.File), IsSPIRV: isSPIRV(code)}
	if shader.IsSPIRV {
		defer func() {
			if err != nil {
				err = fmt.Errorf("%s: %w", options.File, err)
			}
		}()
		if (r.precise || links(options)) && !r.several {
			return shader, usagef("--precise, --define and --package NAME=DIR are for WGSL, and this is SPIR-V")
		}
	}

	entries, err := spirv.Entries(code, options)
	if err != nil {
		return shader, err
	}
	r.entryNames = append(r.entryNames, entries...)
	shader.NameEntries = len(entries) > 1 || len(r.entries) > 0
	switch {
	case len(r.entries) > 0 && r.several:
		entries = slices.DeleteFunc(entries, func(name string) bool { return !slices.Contains(r.entries, name) })
	case len(r.entries) > 0:
		entries = r.entries
	case len(entries) == 0 && !r.several:
		entries = []string{""} // for the compiler to say what is missing
	}
	lone := !r.several && len(entries) == 1
	shader.NameEntries = shader.NameEntries && !lone // whose name has that of its entry point already
	for _, options.Entry = range entries {
		kernel, err := r.describe(code, options, lone)
		if err != nil {
			return shader, err
		}
		shader.Kernels = append(shader.Kernels, kernel)
	}
	if shader.Code = string(code); !shader.IsSPIRV && len(entries) > 0 {
		shader.Code, err = r.linkPortably(path, shader.File, shader.Code)
	}
	return shader, err
}

// linkPortably joins a source with its imports, in a text that depends neither on where the files are nor on the line
// ends of the checkout.
func (r *shaderReader) linkPortably(path, name, source string) (string, error) {
	flags := r.link
	flags.portable = true
	options, err := flags.options(path, name)
	if err != nil {
		return "", err
	}
	if utf8.ValidString(source) { // Link returns a source without imports as it is
		source = strings.ReplaceAll(source, "\r\n", "\n")
	}
	return spirv.Link(source, options)
}

// describe compiles one entry point. A lone kernel takes every --set, and any other only those that it uses.
func (r *shaderReader) describe(code []byte, options spirv.Options, lone bool) (kernel gen.Kernel, err error) {
	given := override.Merge(options.Constants, options.Integers)
	options.Constants, options.Integers = nil, nil
	kernel = gen.Kernel{Entry: options.Entry, Set: map[string]override.Value{}}
	if kernel.Overrides, err = spirv.Overrides(code, options); err != nil {
		return kernel, err
	}
	if lone {
		maps.Copy(kernel.Set, given)
	}
	for i, used := range kernel.Overrides {
		keys := []string{used.Name}
		if used.ID >= 0 {
			keys = append(keys, strconv.Itoa(used.ID))
		}
		r.overrideKeys = append(r.overrideKeys, keys...)
		for _, key := range keys {
			if value, isSet := given[key]; isSet {
				kernel.Set[key], kernel.Overrides[i].Required = value, false
			}
		}
	}
	options.Constants, options.Integers = override.Split(kernel.Set)

	module, err := moduleOf(code, options)
	if err != nil && slices.ContainsFunc(kernel.Overrides, func(o spirv.Override) bool { return o.Required }) {
		kernel.Bindings, err = bindingsWithoutValues(code, options, kernel)
		return kernel, err
	}
	if err != nil {
		return kernel, err
	}
	for i := range kernel.Overrides {
		kernel.Overrides[i].Required = false // one may be needed only by a default that --set has replaced
	}
	kernel.Bindings, kernel.WorkgroupSize = module.Bindings, module.WorkgroupSize
	for _, warning := range module.Warnings {
		if text := warning.String(); !r.warned[text] {
			r.warned[text] = true
			r.inv.showDiagnostics([]spirv.Diagnostic{warning})
		}
	}
	return kernel, nil
}

// bindingsWithoutValues describes a kernel that cannot be compiled until the program gives its required overrides.
func bindingsWithoutValues(code []byte, options spirv.Options, kernel gen.Kernel) ([]spirv.Binding, error) {
	if !isSPIRV(code) {
		return spirv.Bindings(code, options)
	}
	// Loading removes no code, so any values that load show how the bindings are used. Lengths are often quotients,
	// which a small value makes zero.
	var loaded *spirv.Module
	var failure error
	for _, standIn := range []float64{1, 32, 256} {
		values := maps.Clone(kernel.Set)
		for _, o := range kernel.Overrides {
			if o.Required {
				values[o.Name] = override.Float(standIn)
			}
		}
		options.Constants, options.Integers = override.Split(values)
		module, err := spirv.LoadWith(code, options)
		if err != nil {
			failure = fmt.Errorf("with %v for each constant that needs a value and has no --set: %w", standIn, err)
			continue
		}
		loaded = cmp.Or(loaded, module)
		for i, earlier := range loaded.Bindings {
			if !reflect.DeepEqual(earlier.Type, module.Bindings[i].Type) {
				return nil, fmt.Errorf("the type of the binding %s depends on a constant that needs a value. Fix: give it with --set", earlier.Name)
			}
		}
	}
	if loaded == nil {
		return nil, failure
	}
	return loaded.Bindings, nil
}
