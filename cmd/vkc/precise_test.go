package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryCommandCarriesPreciseMode(t *testing.T) {
	// Default mode refuses the constant, so a command that loses the option fails.
	const powerCase = `{"name": "power", "wgsl_file": "power.wgsl", "threads": [1], "buffers": [{"name": "v", "values": [7]}], "expect": [{"name": "v", "values": [41]}]`
	amongArtifacts(t, map[string]string{
		"power.wgsl": `@group(0) @binding(0) var<storage, read_write> v: f32;
			@compute @workgroup_size(1) fn main() { v = pow(-v, 2) + pow(-2.0, 3.0); }`,
		"power.json":  `{"values": [{"name": "v", "kind": "retained"}], "modules": [{"file": "power.wgsl", "threads": [1], "precise": true}]}`,
		"cases.jsonl": powerCase + "}\n" + powerCase + `, "precise": true}` + "\n" + powerCase + `, "precise": false}`,
	})
	assert.Contains(t, vkc(t, "check", "power.wgsl").stderr, "is not defined")
	vkc(t, "check", "power.wgsl", "--precise").requireArtifactOutput(t, "")
	vkc(t, "run", "power.wgsl", "--threads", "1", "--in", "v=7", "--precise").requireArtifactOutput(t, "v: 41\n")
	assert.Contains(t, vkc(t, "gen", "power.wgsl", "--precise").stdout, "vkcompute.WithPrecise(),")
	assert.Contains(t, vkc(t, "test", "cases.jsonl").stdout, "1 passed, 2 failed")
	assert.Contains(t, vkc(t, "test", "cases.jsonl", "--precise").stdout, "2 passed, 1 failed")

	vkc(t, "compile", "power.wgsl", "-o", "power.spv", "--precise").requireArtifactOutput(t, "")
	vkc(t, "pack", "power.json", "-o", "power.vkc").requireArtifactOutput(t, "")
	for file, remedy := range map[string]string{"power.spv": "give it to vkc compile", "power.vkc": "put them in its manifest"} {
		vkc(t, "run", file, "--threads", "1", "--in", "v=7").requireArtifactOutput(t, "v: 41\n")
		late := vkc(t, "run", file, "--threads", "1", "--in", "v=7", "--precise")
		assert.Equal(t, exitUsage, late.status)
		assert.Contains(t, late.stderr, remedy)
	}
}
