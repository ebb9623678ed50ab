package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestColumnsAndPipes(t *testing.T) {
	t.Chdir(t.TempDir())
	const sales = "item,price,Cost #2\nbolt,1.5,10\nnut,2,20\n"
	for name, text := range map[string]string{
		"double.wgsl": `@group(0) @binding(0) var<storage, read_write> price: array<f32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { price[id.x] *= 2; }`,
		"sales.csv": sales, "week#1.csv": sales, "export": sales,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
	for _, c := range []struct{ data, stdin, stdout, stderr string }{
		{"@week#1.csv", "", "price: 3 4\n", `only "price" is read`},
		{"@week#1.csv#Cost #2", "", "price: 20 40\n", ""},
		{"@export#price", "", "price: 3 4\n", ""},
		{"@-", "1.5\n2.5\n", "price: 3 5\n", ""},
		{"@-#cost 2", sales, "price: 20 40\n", ""},
		{"@-.bin", "1234", "price: 3.3377867e-07\n", "raw bytes"},
		{"@sales.csv#prize", "", "", "--in 'price=@sales.csv#price'"},
		{"@sale.csv#price", "", "", `cannot read sale.csv: `},
		{"sales.csv#price", "", "", "put @ before a file"},
	} {
		got := vkcWith(t.Context(), t, func(inv *invocation) { inv.stdin = strings.NewReader(c.stdin) },
			"run", "double.wgsl", "--threads", "2", "--in", "price="+c.data)
		assert.Equal(t, c.stdout, got.stdout, c.data)
		assert.Contains(t, got.stderr, c.stderr, c.data)
	}
}

func TestCaseWarningsAreShown(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a.json", []byte(`[{"name": "n", "wgsl": "", "valid": true, "stict": false}]`), 0o666))
	assert.Equal(t, outcome{exitSuccess, "1 passed, 0 failed, 0 skipped\n",
		"a.json:1: warning: n: the unknown field \"stict\" is ignored (did you mean \"strict\"?)\n"}, vkc(t, "test", "a.json"))
}
