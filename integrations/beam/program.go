package vkbeam

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Program is a shader or an artifact, with all that a worker needs to compile it. If it could not be read or compiled,
// [Map] reports that.
type Program struct {
	code     code
	ports    []port
	dispatch []dispatch
	err      error
}

// code is the part of a program that travels.
type code struct {
	Format  format
	Code    []byte
	Options spirv.Options
}

type format uint8

const (
	wgslFormat format = iota + 1
	spirvFormat
	artifactFormat
)

// A port is a shader's binding or an artifact's value, as the host sees it.
type port struct {
	spirv.Binding
	// isRead says that the program looks at what the host puts there, and isWritten that the host gets something back.
	isRead, isWritten bool
	// size is in bytes, or 0 if the host decides it.
	size int
}

// A dispatch describes a shader, or one module of an artifact.
type dispatch struct {
	name      string
	workgroup [3]uint32
	// isPinned says that the artifact's grid does not grow with its values.
	isPinned bool
}

// WGSL makes a program of a shader's source. The options turn on checks, and set the entry point, constants and defines.
// What the shader imports is read here, so the workers need no files.
func WGSL(source string, options spirv.Options) Program {
	linked, err := spirv.Link(source, options)
	if err != nil {
		return Program{err: err}
	}
	options = portable(options)
	module, err := spirv.Compile(linked, options)
	return shaderProgram(code{wgslFormat, []byte(linked), options}, module, err)
}

// WGSLFile is [WGSL] for the shader at a path in a file system, such as an embed.FS, from which it may import other files.
func WGSLFile(fsys fs.FS, path string, options spirv.Options) Program {
	if fsys == nil {
		return Program{err: mistake("fsys", "it is nil", "pass an embed.FS or os.DirFS")}
	}
	source, err := fs.ReadFile(fsys, path)
	if err != nil {
		return Program{err: &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: err.Error(), Err: err,
			Fix: "give the shader's path within the file system"}}
	}
	options.Root, options.File = fsys, path
	return WGSL(string(source), options)
}

// SPIRV makes a program of the contents of a .spv file. It uses the options that [spirv.LoadWith] does.
func SPIRV(file []byte, options spirv.Options) Program {
	options = portable(options)
	module, err := spirv.LoadWith(file, options)
	return shaderProgram(code{spirvFormat, slices.Clone(file), options}, module, err)
}

// portable drops what only linking needs.
func portable(options spirv.Options) spirv.Options {
	options.Root, options.Packages, options.Defines = nil, nil, nil
	options.Constants, options.Integers = maps.Clone(options.Constants), maps.Clone(options.Integers)
	return options
}

func shaderProgram(c code, module *spirv.Module, err error) Program {
	if err != nil {
		return Program{err: err}
	}
	p := Program{code: c, dispatch: []dispatch{{name: module.Entry, workgroup: module.WorkgroupSize}}}
	for _, binding := range module.Bindings {
		if binding.Space == spirv.Handle {
			return Program{err: mistake(binding.Name, "it is a texture or a sampler, and a batch has only buffers", "declare it as an array")}
		}
		isWritten := binding.Usage&spirv.Writes != 0
		port := port{Binding: binding, isWritten: isWritten, isRead: binding.Usage&spirv.Reads != 0 || binding.Usage != 0 && !isWritten}
		if array, _ := binding.Type.RuntimeArray(); array == nil {
			port.size = int(binding.Type.Size)
		}
		p.ports = append(p.ports, port)
	}
	return p
}

// Artifact makes a program of a file that package materializer reads. Its one output or retained value holds the
// results. Its modules keep their grids, which must come from threads_from unless the values have fixed sizes.
func Artifact(file []byte) Program {
	artifact, err := materializer.Decode(file)
	if err != nil {
		return Program{err: err}
	}
	p := Program{code: code{Format: artifactFormat, Code: slices.Clone(file)}}
	for _, value := range artifact.Values() {
		isWritten := value.Lifetime == materializer.Output || value.Lifetime == materializer.Retained
		if !isWritten && !value.Required {
			continue // it passes between modules
		}
		layout, err := artifact.Layout(value.Name)
		if err != nil {
			return Program{err: err}
		}
		p.ports = append(p.ports, port{spirv.Binding{Name: value.Name, Type: layout}, value.Required, isWritten, int(value.Size)})
	}
	for _, module := range artifact.Modules() {
		if _, err := spirv.Check(module.Source, spirv.Options{File: module.Name}); err != nil {
			return Program{err: fmt.Errorf("module %s: %w", module.Name, err)}
		}
		for _, buffer := range module.Buffers {
			at := slices.IndexFunc(p.ports, func(port port) bool { return port.Name == buffer.Value })
			if at >= 0 && buffer.Range != nil && *buffer.Range != [2]uint64{0, uint64(p.ports[at].size)} {
				return Program{err: mistake(buffer.Value, "only a range of it is returned, and each element needs a result", "pack it without the range")}
			}
		}
		p.dispatch = append(p.dispatch, dispatch{module.Name, module.WorkgroupSize, module.Groups != [3]uint32{}})
	}
	return p
}
