package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRunProfilesShadersAndArtifacts(t *testing.T) {
	t.Chdir(t.TempDir())
	saveFiles(t, map[string]string{
		"halve.wgsl": `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn halve() { assert(data[0] % 2u == 0u, "odd"); data[0] /= 2u; }`,
		"twice.json": `{"values": [{"name": "data", "kind": "retained"}],
"modules": [{"file": "halve.wgsl", "groups": [1]}, {"file": "halve.wgsl", "groups": [1]}]}`,
	})
	shader := typed(t, "run halve.wgsl --groups 1 --in data=8 --profile --trace a.json")
	assert.Equal(t, "data: 4\n", shader.stdout)
	assert.Regexp(t, `(?s)1 +0  halve in halve.wgsl\n.*registers`, shader.stderr)
	assert.True(t, json.Valid([]byte(contentsOf(t, "a.json"))))

	assert.Equal(t, exitSuccess, typed(t, "pack twice.json -o twice.vkc").status)
	artifact := typed(t, "run twice.vkc --in data=8 --profile")
	assert.Equal(t, "data: 2\n", artifact.stdout)
	assert.Regexp(t, `1 +1  halve.wgsl`, artifact.stderr)

	trapped := typed(t, "run twice.vkc --in data=2 --trace b.json")
	assert.Equal(t, exitTrap, trapped.status)
	assert.Contains(t, trapped.stderr, `step 1, label "halve.wgsl", kernel halve`)
	assert.Contains(t, contentsOf(t, "b.json"), "submit")

	for flags, want := range map[string]string{"--trace halve.wgsl": "would overwrite", "--trace -": "takes a file name",
		"--trace none/a.json": "cannot write", "--trace a.txt --out data=a.txt": "the same file"} {
		refused := typed(t, "run halve.wgsl --groups 1 --in data=8 "+flags)
		assert.NotEqual(t, exitSuccess, refused.status, flags)
		assert.Contains(t, refused.stderr, want)
	}
	saveFiles(t, map[string]string{"in.csv": "n\n8\n"})
	assert.Contains(t, typed(t, "run halve.wgsl --groups 1 --in data=@in.csv#n --trace ./in.csv").stderr, "would overwrite the file of --in data")
	assert.Equal(t, "n\n8\n", contentsOf(t, "in.csv"))
}
