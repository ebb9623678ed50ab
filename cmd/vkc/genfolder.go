package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// goFolder is the Go code that generated code will stand beside.
type goFolder struct {
	path  string
	files []goFile
}

type goFile struct {
	*ast.File
	isTest, isOutput bool
}

// readGoFolder parses the Go files in the folder of output, as far as they can be parsed.
func readGoFolder(output string) goFolder {
	folder := goFolder{path: filepath.Dir(output)}
	entries, _ := os.ReadDir(folder.path)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") {
			file, _ := parser.ParseFile(token.NewFileSet(), filepath.Join(folder.path, name), nil, parser.SkipObjectResolution)
			if file != nil && file.Name.Name != "" {
				folder.files = append(folder.files, goFile{file, strings.HasSuffix(name, "_test.go"), name == filepath.Base(output)})
			}
		}
	}
	return folder
}

func (f goFolder) defaultPackage(inv *invocation) string {
	if name := inv.getenv("GOPACKAGE"); name != "" && f.path == "." {
		return name
	}
	for _, file := range f.files {
		if !file.isTest && file.Name.Name != "main" { // main may be only a generator script among the files of another package
			return file.Name.Name
		}
	}
	return "main"
}

// declarations lists the names that each other file of a package declares, as [gen.Program] takes them.
func (f goFolder) declarations(goPackage string) (files [][]string) {
	for _, file := range f.files {
		if file.Name.Name != goPackage || file.isOutput {
			continue
		}
		var names []string
		for _, declaration := range file.Decls {
			names = append(names, declaredNames(declaration)...)
		}
		files = append(files, names)
	}
	return files
}

func declaredNames(node ast.Node) (names []string) {
	switch node := node.(type) {
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			names = append(names, declaredNames(spec)...)
		}
	case *ast.TypeSpec:
		names = append(names, node.Name.Name)
	case *ast.ValueSpec:
		for _, name := range node.Names {
			names = append(names, name.Name)
		}
	case *ast.FuncDecl:
		if node.Recv.NumFields() == 0 {
			return []string{node.Name.Name}
		}
		for part := range ast.Preorder(node.Recv.List[0].Type) {
			if receiver, ok := part.(*ast.Ident); ok {
				return []string{receiver.Name + "." + node.Name.Name}
			}
		}
	}
	return names
}
