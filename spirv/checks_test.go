package spirv_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

const checkedDeclarations = `
var<private> a: array<u32, 64>;
fn cell(row: u32, column: u32) -> u32 { return row * 8 + column; }
fn put(i: u32) { if u[0] == 0 { return; } a[i] = 1; }`

// sitesLeft counts the checks of a kind that range analysis leaves.
func sitesLeft(t *testing.T, body string, kind trapsidecar.Kind) (count int) {
	t.Helper()
	options := spirv.Options{Checked: true, Target: target.Seal(target.Traits{LoopLimit: 65535})}
	for _, site := range emit(t, kernelOf("let n = u[0]; let k = s[0];\n"+body)+checkedDeclarations, options).TrapSites {
		if site.Kind == kind {
			count++
		}
	}
	return count
}

func testChecks(t *testing.T, kind trapsidecar.Kind, needless, needed []string) {
	for _, body := range needless {
		assert.Zero(t, sitesLeft(t, body, kind), body)
	}
	for _, body := range needed {
		assert.Equal(t, 1, sitesLeft(t, body, kind), body)
	}
}

func TestNeedlessBoundsChecksAreDropped(t *testing.T) {
	testChecks(t, trapsidecar.OutOfBounds, []string{
		"a[lane] = 1; a[63 - lane] = 1; a[lane ^ 5] = 1;",
		"a[n & 63] = 1; a[n % 64] = 1; a[n >> 26] = 1; a[n / 0x4000000] = 1; a[k & 63] = 1;",
		"a[min(n, 63)] = 1; a[clamp(k, 0, 63)] = 1; a[select(3, lane, n > 0)] = 1;",
		"if n < 64 { a[n] = 1; } if 63 >= n { a[n] = 1; } if n > 63 { return; } a[n] = 1;",
		"if k >= 0 && k < 64 { a[k] = 1; } if k < 0 || k > 63 { return; } a[k] = 1;",
		"if n < 64 && a[n] > 0 { a[n] = 1; }",
		"if lane > 0 { a[lane - 1] = 1; } if lane != 63 { a[lane + 1] = 1; }",
		"for (var i = 0; i < 8; i++) { for (var j = 0u; j <= 7; j++) { a[cell(u32(i), j)] = 1; } }",
		"for (var i = 63; i >= 0; i--) { a[i] = 1; }",
		"for (var step = 32u; step > 0; step >>= 1) { if lane < step { a[lane + step] = 1; } }",
		"for (var i = 1; i < 64; i *= 2) { a[i] = 1; }",
		"var i = 3; if n > 0 { i = 63; } a[i] = 1;",
		"put(lane); put(3);",
		"if id.x < arrayLength(&dst) { dst[id.x] = 1; } dst[0] = 1; dst[arrayLength(&dst) - 1] = 1;",
		"dst[n % arrayLength(&dst)] = 1; dst[min(n, arrayLength(&dst) - 1)] = 1;",
		"let count = min(n, arrayLength(&dst)); for (var i = 0u; i < count; i++) { dst[i] = 1; }",
		"for (var i = 0; i < i32(arrayLength(&dst)); i++) { dst[i] = 1; }",
	}, []string{
		"a[lane + 1] = 1;", "a[lane - 1] = 1;", "a[n & 64] = 1;", "a[k % 64] = 1;", "a[min(k, 63)] = 1;", "a[abs(k) % 64] = 1;",
		"if n <= 64 { a[n] = 1; }", "if k < 64 { a[k] = 1; }", "if n + 1 < 64 { a[n] = 1; }", "if n < 64 || k > 0 { a[n] = 1; }",
		"for (var i = 0; i < 64; i++) { a[i] = 1; i -= k; }",
		"for (var i = 0; i <= k; i += 0x40000000) { if i < 64 { a[i] = 1; } }",
		"for (var i = 63u; i >= 0; i--) { a[i] = 1; }",
		"var i = 0u; loop { if n > i { continue; } if i > 63 { break; } continuing { a[i] = 1; i++; } }",
		"put(lane); put(64);",
		"dst[1] = 1;", "if id.x <= arrayLength(&dst) { dst[id.x] = 1; }", "dst[min(n, arrayLength(&dst) - 2)] = 1;",
	})
}

func TestNeedlessDivisorChecksAreDropped(t *testing.T) {
	testChecks(t, trapsidecar.DivisionByZero, []string{
		"u[1] = n / (lane + 1) + n % max(n, 1) + n / (n | 1);", "if n != 0 { u[1] /= n; }", "if k > 0 { s[1] %= k; }",
	}, []string{"u[1] = n / lane;", "u[1] /= n + 1;", "if k >= 0 { s[1] %= k; }"})
}

func TestOnlyLoopsThatMayRunLongAreWatched(t *testing.T) {
	short := []string{
		"for (var i = 0; i < 100; i++) { for (var j = lane; j < 600; j += 2) { u[1]++; } }",
		"for (var i = n; i > 0; i /= 2) { u[1]++; }",
	}
	long := []string{
		"for (var i = 0u; i < n; i++) { u[1]++; }",
		"for (var i = 0; i < 9;) { if u[1] > 0 { continue; } i++; }",
		"for (var i = 0; i < 9; i += i32(lane)) { u[1]++; }",
		"for (var i = lane; i < 9; i *= 2) { u[1]++; }",
	}
	testChecks(t, trapsidecar.LoopBudget, short, long)
	testChecks(t, trapsidecar.DriverLoopLimit, short, append(long,
		"for (var i = 0; i < 300; i++) { for (var j = 0; j < 300; j++) { u[1]++; } }",
		"if n > 0 { for (var i = 0; i < 40000; i++) { u[1]++; } } else { for (var i = 0; i < 40000; i++) { u[2]++; } }",
	))
}

func TestExplodingShadersAreRefused(t *testing.T) {
	var structs, pointers strings.Builder
	structs.WriteString("struct S0 { a: u32 }\n")
	for i := range 20 {
		fmt.Fprintf(&structs, "struct S%d { a: S%d, b: S%[2]d }\n", i+1, i)
	}
	pointers.WriteString("fn g0(p: ptr<private, S0>) { if p.a > 0 { return; } p.a++; }\n")
	for i := range 18 {
		fmt.Fprintf(&pointers, "fn g%d(p: ptr<private, S%[1]d>) { g%d(&p.a); g%[2]d(&p.b); }\n", i+1, i)
	}
	for _, source := range []string{
		kernelOf("x = S20(); x = S20();") + "@group(1) @binding(0) var<storage, read_write> x: S20;",
		kernelOf("let y = x;") + "@group(1) @binding(0) var<uniform> x: S20;",
		kernelOf("g18(&x);") + "var<private> x: S18;" + pointers.String(),
	} {
		_, err := spirv.Compile(source+structs.String(), spirv.Options{})
		require.ErrorContains(t, err, "expands past the limit of")
		if testing.Short() {
			break
		}
	}
}

func TestHugeArraysCostNoMoreThanSmallOnes(t *testing.T) {
	size := func(length int) int {
		return len(emit(t, kernelOf("var copy = x; x = copy; tile[id.x] = x[1];")+fmt.Sprintf(`
@group(1) @binding(0) var<storage, read_write> x: array<array<u32, %d>, 1000>;
var<workgroup> tile: array<array<u32, %[1]d>, 1000>;`, length), spirv.Options{}).Code)
	}
	assert.Equal(t, size(400), size(992))
}

func TestLongCallChainsCompile(t *testing.T) {
	var source strings.Builder
	const depth = 20000
	source.WriteString(kernelOf(fmt.Sprintf("u[0] = g%d(id.x);", depth)) + "fn g0(x: u32) -> u32 { return dst[x]; }\n")
	for i := range depth {
		fmt.Fprintf(&source, "fn g%d(x: u32) -> u32 { return g%d(x + 1); }\n", i+1, i)
	}
	module, err := spirv.Compile(source.String(), spirv.Options{Checked: true})
	require.NoError(t, err)
	assert.Len(t, module.TrapSites, 1)
	assert.Less(t, len(module.Code), 100*depth)
}

func TestDriverLimitsAreNamed(t *testing.T) {
	options := spirv.Options{Target: target.Seal(target.Traits{MaxNesting: 12, UnnestAbove: 6, MaxLocalBytes: 4000})}
	nested := func(opening string) string { return strings.Repeat(opening, 12) + "u[1]++;" + strings.Repeat("}", 12) }
	const helper = "fn own(i: u32) -> u32 { if i == 0 { return 0; } var a: array<u32, 600>; a[i] = 1; return a[u[1]]; }"
	for body, refusal := range map[string]string{
		nested("if u[2] > u[3] { u[3]++;"): "",
		nested("while u[2] > 0 { u[2]--;"): "this device's driver gives wrong results from 12",
		"u[0] = own(lane);":                "",
		"u[0] = own(lane) + own(id.x);":    "4800 bytes of function and private arrays",
	} {
		if _, err := spirv.Compile(kernelOf(body)+helper, options); refusal == "" {
			assert.NoError(t, err, body)
		} else {
			assert.ErrorContains(t, err, refusal, body)
		}
	}
}

// Each array takes lavapipe a time to compile that grows with the square of its length.
func TestLargeValuesAreNotCopiedNeedlessly(t *testing.T) {
	const declarations = `alias Big = array<u32, 200>;
fn make(i: u32) -> Big { var a: Big; if i > 199 { return a; } a[i] = 1; return a; }
fn peek(a: Big, i: u32) -> u32 { if i > 199 { return 0; } return a[i]; }`
	source := kernelOf("var b = make(lane); b[u[0]] = 2; u[1] = peek(b, u[2]) + peek(b, u[3]);") + declarations
	_, err := spirv.Compile(source, spirv.Options{Target: target.Seal(target.Traits{LargeScalars: 100, MaxLocalBytes: 2 * 800})})
	assert.NoError(t, err)
}
