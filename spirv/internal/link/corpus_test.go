//go:build corpus

package link_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/link"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// suiteCase is a case of the WESL test suite. Many are not valid WGSL, so they are compared as trees and never checked.
type suiteCase struct {
	Name, Src, ExpectedWGSL string
	Fails                   bool
	WESLSrc                 map[string]string
}

func suite(t *testing.T, name string) (cases []suiteCase) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("VKC_TEST_CASES"), "wesl", name))
	require.NoError(t, err, "set VKC_TEST_CASES to the folder that holds wesl")
	require.NoError(t, json.Unmarshal(text, &cases))
	require.NotEmpty(t, cases)
	return cases
}

func TestTheSuitesImportSyntax(t *testing.T) {
	for _, c := range suite(t, "importSyntaxCases.json") {
		t.Run(c.Src, func(t *testing.T) {
			_, list := link.Parse(c.Src, link.Config{File: "main.wesl"})
			require.Equal(t, c.Fails, list.Failed())
		})
	}
}

func TestTheSuitesLinks(t *testing.T) {
	for _, c := range slices.Concat(suite(t, "importCases.json"), suite(t, "conditionalTranslationCases.json")) {
		t.Run(c.Name, func(t *testing.T) {
			files := fstest.MapFS{}
			for name, text := range c.WESLSrc {
				files[path.Clean(name)] = &fstest.MapFile{Data: []byte(text)}
			}
			got := parse(t, c.WESLSrc["./main.wgsl"], link.Supplies{Root: files})
			roots := got.ownNames()
			require.Equal(t, parse(t, c.ExpectedWGSL, link.Supplies{}).describe(roots), got.describe(roots))
		})
	}
}

// outline writes a shader down with numbers in place of the names of its declarations, which a linker may change.
type outline struct {
	*link.Shader
	source  *diag.Source
	reached []*syntax.Decl
}

func parse(t *testing.T, text string, supplies link.Supplies) *outline {
	shader, list := link.Parse(text, link.Config{File: "main.wgsl", Supplies: supplies})
	for _, message := range list.Messages {
		t.Fatal(message.Text)
	}
	return &outline{Shader: shader, source: list.Source}
}

// ownNames lists the declarations of the first file, which keep their names.
func (o *outline) ownNames() (names []string) {
	for _, d := range o.Decls {
		if d.Kind != syntax.DeclAssert && o.source.FileOf(d.Span).Base == 0 {
			names = append(names, o.Names[d.Name])
		}
	}
	return names
}

func (o *outline) describe(roots []string) (lines []string) {
	for _, ident := range slices.Concat(o.Enables, o.Require) {
		lines = append(lines, o.Names[ident.Name])
	}
	lines = append(lines, o.attributes(o.Filters), fmt.Sprint(len(o.Decls), " declarations"))
	for _, name := range roots {
		lines = append(lines, o.reference(syntax.Name(slices.Index(o.Names, name))))
	}
	for _, d := range o.Decls {
		if d.Kind == syntax.DeclAssert {
			lines = append(lines, o.decl(d))
		}
	}
	for i := 0; i < len(o.reached); i++ {
		lines = append(lines, o.decl(o.reached[i]))
	}
	return lines
}

func (o *outline) reference(name syntax.Name) string {
	if declared, imported := o.Refers[name]; imported {
		name = declared
	}
	at := slices.IndexFunc(o.Decls, func(d *syntax.Decl) bool { return d.Kind != syntax.DeclAssert && d.Name == name })
	if at < 0 {
		return o.Names[name]
	}
	if !slices.Contains(o.reached, o.Decls[at]) {
		o.reached = append(o.reached, o.Decls[at])
	}
	return fmt.Sprint("#", slices.Index(o.reached, o.Decls[at]))
}

func (o *outline) decl(d *syntax.Decl) string {
	if d == nil {
		return ""
	}
	parts := []string{d.Kind.String(), o.attributes(d.Attributes), o.exprs(d.Template), o.exprs(d.Type), o.exprs(d.Init)}
	if d.Global == nil {
		return fmt.Sprint(o.Names[d.Name], parts)
	}
	for _, field := range d.Fields {
		parts = append(parts, o.decl(field))
	}
	return fmt.Sprint(parts, o.attributes(d.ResultAttributes), o.stmts(d.Body))
}

func (o *outline) attributes(list []syntax.Attribute) (text string) {
	for _, a := range list {
		text += "@" + o.Names[a.Name] + o.exprs(a.Args)
	}
	return text
}

func (o *outline) exprs(e *syntax.Expr) string {
	var text strings.Builder
	for ; e != nil; e = e.Next {
		name := fmt.Sprint(e.Name)
		switch e.Kind {
		case syntax.ExprName:
			name = o.reference(e.Name)
		case syntax.ExprMember:
			name = o.Names[e.Name]
		case syntax.ExprInt, syntax.ExprFloat:
			name = o.source.Slice(e.Span)
		default:
		}
		fmt.Fprintf(&text, "(%d %d %s %s, %s)", e.Kind, e.Op, name, o.exprs(e.X), o.exprs(e.Y))
	}
	return text.String()
}

func (o *outline) stmts(s *syntax.Stmt) string {
	var text strings.Builder
	for ; s != nil; s = s.Next {
		fmt.Fprintf(&text, "{%d %d %d %v}", s.Kind, s.Op, s.Defaults,
			[]string{o.exprs(s.X), o.exprs(s.Y), o.decl(s.Decl), o.stmts(s.Init), o.stmts(s.Body), o.stmts(s.Else)})
	}
	return text.String()
}
