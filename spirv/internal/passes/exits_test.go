package passes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/lower"
	"github.com/vkcompute/vkcompute/spirv/internal/passes"
)

// simplified gives the IR of a kernel's body. In it n and k are the same for all invocations, and lane is not.
func simplified(t *testing.T, body string) *ir.Module {
	m := lowered(t, `
@group(0) @binding(0) var<uniform> given: vec2u;
@group(0) @binding(1) var<storage, read_write> dst: array<u32, 64>;
var<private> shared_count: u32;
fn back(i: ptr<function, u32>) { if *i == 77 { return; } *i -= 1; }
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) lane: u32) {
let n = given.x; let k = i32(given.y);
`+body+"}", lower.Options{})
	passes.Simplify(m)
	passes.Prune(m)
	return m
}

func count(m *ir.Module, matches func(ir.Value) bool) (n int) {
	for _, f := range m.Funcs {
		m.Walk(&f.Body, func(v ir.Value) {
			if matches(v) {
				n++
			}
		})
	}
	return n
}

// usesOpaqueValues relies on the kernel not reading num_workgroups itself.
func usesOpaqueValues(m *ir.Module) bool {
	return count(m, func(v ir.Value) bool {
		return m.Op(v) == ir.Builtin && spv.BuiltIn(m.Insts[v].Imm) == spv.NumWorkgroups
	}) > 0
}

// Drivers unroll these, so they must reach them as they are.
func TestPlainCountsAreLeftAlone(t *testing.T) {
	for _, loop := range []string{
		"for (var i = 0u; i < n; i++) { dst[lane]++; }",
		"for (var i = 0; i < k / 2 + 1; i++) { dst[lane]++; }",
		"for (var i = lane; i < min(n, 4096); i += 64) { dst[lane]++; }",
		"for (var i = -4; i <= 4; i++) { dst[lane]++; }",
		"for (var i = 8; i > 0; i--) { dst[lane]++; }",
		"for (var i = 0u; i != 8; i = 1 + i) { dst[lane]++; }",
		"for (var i = 32u; i > 0; i >>= 1) { dst[lane]++; }",
		"for (var i = 1u; i < 64; i *= 2) { dst[lane]++; }",
		"for (var i = 0u; i < 8; i++) { if i == lane { continue; } dst[lane]++; }",
		"var i = 0u; loop { dst[lane]++; continuing { i++; break if i >= 4; } }",
		"var i = 0u; loop { if i < 4 { dst[lane]++; i++; } else { break; } }",
	} {
		m := simplified(t, loop)
		passes.GuardExits(m, false)
		assert.False(t, usesOpaqueValues(m), "%s\n%v", loop, m)
	}
}

func TestAllOtherExitsAreHidden(t *testing.T) {
	for _, loop := range []string{
		"for (var i = n - 1; i < n; i--) { dst[lane]++; }",
		"for (var i = 3u; i < 4294967292; i += 32) { dst[lane]++; }",
		"for (var i = 0u; i < n; i += 2) { dst[lane]++; }",
		"for (var i = 0u; i <= 2147483647; i++) { dst[lane]++; }",
		"for (var i = 2147483647; i > -1; i--) { dst[lane]++; }",
		"for (var i = 8u; i > min(lane, 4); i--) { dst[lane]++; }",
		"for (var i = -3; i < k; i++) { dst[lane]++; }",
		"for (var i = 0u; i != lane; i++) { dst[lane]++; }",
		"for (var i = 0.0; i < 1; i += 0.1) { dst[lane]++; }",
		"for (var i = 0u; i < dst[0]; i++) { dst[lane]++; }",
		"for (var i = lane; i < 8; back(&i)) { dst[lane]++; }",
		"for (shared_count = lane; shared_count < 8; shared_count--) { dst[lane]++; }",
		"for (var i = lane; ; i--) { if i < 8 { dst[lane]++; continue; } return; }",
		"for (var i = lane; ; i--) { switch i { case 9 { return; } default { dst[lane]++; } } }",
	} {
		m := simplified(t, loop)
		passes.GuardExits(m, false)
		require.NoError(t, m.Validate(), loop)
		assert.True(t, usesOpaqueValues(m), "%s\n%v", loop, m)
	}
}

func TestACountStaysPlainBesideAHiddenExit(t *testing.T) {
	for _, loop := range []string{
		"var j = n; for (var i = 0u; i < 8; i++) { j -= 3; if j > 100 { break; } dst[lane]++; }",
		"var j = n; for (var i = 0u; i < 8 && j < 100; i++) { j -= 3; dst[lane]++; }",
	} {
		m := simplified(t, loop)
		passes.GuardExits(m, false)
		plain := func(v ir.Value) bool {
			return m.Op(v) == ir.Less && m.Op(m.Args(v)[0]) == ir.Load && m.Args(v)[1] == m.Uint(8)
		}
		assert.Equal(t, 1, count(m, plain), "%v", m)
		assert.Equal(t, 1, count(m, func(v ir.Value) bool { return m.Op(v) == ir.Xor || m.Op(v) == ir.Or }), "%v", m)
	}
}

func TestOnlyLoopsThatLanesLeaveApartGetAnIdleExit(t *testing.T) {
	for loop, apart := range map[string]bool{
		"for (var i = 0u; i < 8; i++) { dst[lane]++; }":                               false,
		"for (var i = n / 2; i < n; i++) { if i == lane { continue; } dst[lane]++; }": false,
		"for (var i = 0u; i < lane; i++) { dst[lane]++; }":                            true,
		"for (var i = lane; i < 64; i++) { dst[lane]++; }":                            true,
		"for (var i = 0u; i < 8;) { if dst[lane] > 0 { i++; } dst[lane]++; }":         true,
		"for (var i = 0u; i < 8 && dst[lane] < 3; i++) { dst[lane]++; }":              true,
		"for (var i = 0u; i < 8; i++) { if i == lane { return; } dst[lane]++; }":      true,
	} {
		m := simplified(t, loop)
		breaks := func() int { return count(m, func(v ir.Value) bool { return m.Op(v) == ir.Break }) }
		before := breaks()
		passes.GuardExits(m, true)
		assert.Equal(t, apart, breaks() > before, "%s\n%v", loop, m)
	}
}

func TestFoldingsAreHiddenOnlyWhereADriverGetsThemWrong(t *testing.T) {
	for body, hidden := range map[string]bool{
		"dst[lane] = u32(abs(k));":  true,
		"dst[lane] = u32(k * -4);":  true,
		"dst[lane] = ~n + 1;":       true,
		"dst[lane] = n % n - lane;": true,
		"let h = 0xd800u; dst[lane] = u32(f32(n) + unpack2x16float(h).x);":                           true,
		"dst[lane] = u32(unpack2x16float(n).x);":                                                     false,
		"var a: array<vec2u, 4>; a[1].y = 7; dst[lane] = a[lane & 3].y;":                             true,
		"var a: array<vec2u, 4>; a[1].y = n; dst[lane] = a[lane & 3].y;":                             false,
		"dst[lane] = n * lane - 1;":                                                                  false,
		"var a: array<u32, 8>; for (var i = 0u; i < 8; i++) { a[7 - i] = n - i; } dst[lane] = a[3];": false,
	} {
		m := simplified(t, body)
		passes.HideFoldings(m)
		assert.Equal(t, hidden, usesOpaqueValues(m), "%s\n%v", body, m)
	}
}
