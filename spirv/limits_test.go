package spirv_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

const outBuffer = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n"

// inMain returns a module whose entry point has a variable x and runs body.
func inMain(declarations, body string) string {
	return outBuffer + declarations + "\n@compute @workgroup_size(1) fn main() { var x = out[0]; " + body + " out[0] = x; }"
}

// numbered repeats a pattern n times, with # standing for 1 to n and ? for one less.
func numbered(pattern string, n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(pattern, "#", fmt.Sprint(i)), "?", fmt.Sprint(i-1)))
	}
	return b.String()
}

func nested(open, core, end string, n int) string {
	return strings.Repeat(open, n) + core + strings.Repeat(end, n)
}

func TestLimitsAreNamed(t *testing.T) {
	const many = 200_000
	for name, c := range map[string]struct{ source, want string }{
		"source":          {strings.Repeat(" ", 32<<20+1), "limit is 32 MiB"},
		"parentheses":     {inMain("", "x = "+nested("(", "x", ")", many)+";"), "nested deeper than the limit of 512"},
		"prefixes":        {inMain("", "x = "+nested("~", "x", "", many)+";"), "nested deeper than the limit of 512"},
		"calls":           {inMain("", "x = "+nested("abs(", "x", ")", many)+";"), "nested deeper than the limit of 512"},
		"indices":         {inMain("", "x = "+nested("out[", "x", "]", many)+";"), "nested deeper than the limit of 512"},
		"left side":       {inMain("", nested("*&", "x", "", many)+" = 1;"), "nested deeper than the limit of 512"},
		"templates":       {"alias A = " + nested("array<", "u32", ", 1>", 10_000) + ";", "nested deeper than the limit of 512"},
		"operator chain":  {inMain("", "x = x"+strings.Repeat(" + x", many)+";"), "limit of 32768 operations"},
		"swizzle chain":   {inMain("", "x = vec2(x)"+strings.Repeat(".yx", many)+".x;"), "limit of 32768 operations"},
		"braces":          {inMain("", nested("{", "", "}", many)), "limit of 127"},
		"else if":         {inMain("", "if x == 0 {}"+numbered(" else if x == # {}", 800)), "limit of 768"},
		"type depth":      {"alias A0 = u32;" + numbered("alias A# = array<A?, 1>;", 300), "limit of 128"},
		"doubling types":  {"struct S0 { a: u32 }" + numbered("struct S# { a: S?, b: S? }", 64), "limit of 4294967295 bytes"},
		"huge array type": {"alias A = array<array<u32, 65536>, 65536>;", "limit of 4294967295 bytes"},
		"huge constant":   {"const a = array<u32, 100000000>();", "limit is 1048576"},
		"huge variable":   {inMain("", "var a: array<u32, 100000000>;"), "limit of 1048576 scalars"},
		"doubling consts": {"const c0 = 1;" + numbered("const c# = array(c?, c?);", 64), "limit is 1048576"},
		"doubling calls":  {inMain("fn f0() { out[1]++; }"+numbered("fn f#() { f?(); f?(); }", 80), "f80();"), "limit of 8388608 operations"},
		"arguments":       {"const a = array(" + strings.Repeat("1,", 70_000) + ");", "limit of 65532 arguments"},
		"members":         {"struct S {" + numbered("m#: u32,", 16384) + "}", "limit of 16383 members"},
		"parameters":      {"fn f(" + numbered("p#: u32,", 256) + ") {}", "limit of 255 parameters"},
		"selectors":       {inMain("", "switch x { case "+numbered("#,", 16384)+" default {} }"), "limit of 16383 selectors"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := spirv.Check(c.source, spirv.Options{})
			require.ErrorContains(t, err, c.want)
			require.Less(t, len(err.Error()), 2000, "the message must not grow with the source")
		})
	}
}

// growing holds valid modules of a size that n scales.
var growing = map[string]func(n int) string{
	"operator chain": func(n int) string { return inMain("", "x = x"+strings.Repeat(" + x", n)+";") },
	"logical chain":  func(n int) string { return inMain("", "x = u32(true"+numbered(" && x != #", n)+");") },
	"constant chain": func(n int) string {
		return inMain(numbered("const c? = c# + 1;", n)+fmt.Sprintf("const c%d = 1u;", n), "x = c0;")
	},
	"override chain": func(n int) string {
		return inMain("override o0 = 1u;"+numbered("override o# = o? + o?;", n), fmt.Sprintf("x = o%d;", n))
	},
	"call chain": func(n int) string {
		return inMain("fn f0(p: ptr<function, u32>) { workgroupBarrier(); }"+
			numbered("var<private> v#: u32; fn f#(p: ptr<function, u32>) { v#++; f?(p); }", n), fmt.Sprintf("f%d(&x);", n))
	},
	"pointer chain": func(n int) string { return inMain("", "let p0 = &x;"+numbered("let p# = p?; *p# += 1;", n)) },
	"table used often": func(n int) string {
		return inMain("const table = array("+numbered("#,", n)+");", strings.Repeat("x = u32(table[x]);", n))
	},
	"wide struct": func(n int) string {
		return inMain("struct S {"+numbered("m#: u32,", n)+"} var<private> s: S;", numbered("x += s.m#;", n))
	},
	"variables and branches": func(n int) string {
		return inMain("", numbered("var v# = x;", n)+numbered("if x == # { v# = 1; }", n)+"workgroupBarrier();")
	},
	"variables and breaks": func(n int) string {
		return inMain("", numbered("var v# = x;", n)+"loop {"+numbered("v#++; if x == # { break; }", n)+"} workgroupBarrier();")
	},
	"barriers": func(n int) string {
		return inMain("", "var v = 0;"+numbered("v++; if v == # { workgroupBarrier(); }", n))
	},
	"cases": func(n int) string { return inMain("", "switch x {"+numbered("case # { x = ?; }", n)+"default {} }") },
}

func TestMemoryGrowsLinearly(t *testing.T) {
	for name, source := range growing {
		t.Run(name, func(t *testing.T) {
			allocated := func(n int) float64 {
				text := source(n)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				_, err := spirv.Check(text, spirv.Options{Strict: true})
				runtime.ReadMemStats(&after)
				require.NoError(t, err)
				return float64(after.TotalAlloc - before.TotalAlloc)
			}
			require.Less(t, allocated(16000)/allocated(1600), 20.0)
		})
	}
}

// BenchmarkGrowth shows whether the time to compile each shape is linear: the rates of a pair should be alike.
func BenchmarkGrowth(b *testing.B) {
	for name, source := range growing {
		for _, n := range []int{1600, 16000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				text := source(n)
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := spirv.Compile(text, spirv.Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestDeepestNestingCompiles(t *testing.T) {
	for name, source := range map[string]string{
		"braces":      inMain("", nested("if x > 0 { x--;", "", "}", 126)),
		"else if":     inMain("", "if x == 0 {}"+numbered(" else if x == # { x = out[#]; }", 766)),
		"parentheses": inMain("", "x = "+nested("(x + ", "x", ")", 511)+";"),
		"chain":       growing["operator chain"](32767),
		"types":       inMain("alias A0 = u32;"+numbered("alias A# = array<A?, 1>;", 128), "var a: A128; x = a"+strings.Repeat("[0]", 128)+";"),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := spirv.Compile(source, spirv.Options{})
			require.NoError(t, err)
		})
	}
}

func TestErrorsAreBounded(t *testing.T) {
	for _, line := range []string{"x = y#;\n", "x = ;\n", "$\n"} {
		_, err := spirv.Check(inMain("", numbered(line, 1000)), spirv.Options{})
		var refusal *spirv.Error
		require.ErrorAs(t, err, &refusal)
		require.Len(t, refusal.Diagnostics, 20)
	}
}
