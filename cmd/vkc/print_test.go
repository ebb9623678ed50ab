package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRunTakesAPrintLimit(t *testing.T) {
	t.Chdir(t.TempDir())
	// Each line takes 276 bytes of the buffer, so 4,096 are just over 1 MiB.
	saveFiles(t, map[string]string{"wide.wgsl": `@compute @workgroup_size(64) fn main() { debugPrintf("` +
		strings.Repeat("%u", 16) + `"` + strings.Repeat(", vec4u()", 16) + "); }"})
	assert.Regexp(t, "297 of 4096 printed lines were dropped.*--print-limit", typed(t, "run wide.wgsl --groups 64").stderr)
	assert.Equal(t, 4096, strings.Count(typed(t, "run wide.wgsl --groups 64 --print-limit 32").stderr, ": invocation"))
	saveFiles(t, map[string]string{"wide.jsonl": `{"name": "wide", "wgsl_file": "wide.wgsl", "workgroups": [64], "expect": []}`})
	assert.Equal(t, 4096, strings.Count(typed(t, "test wide.jsonl --print-limit 2").stderr, ": invocation"))
	for _, limit := range []string{"0", "33", "1MiB"} {
		got := typed(t, "run wide.wgsl --groups 1 --print-limit "+limit)
		assert.Equal(t, exitUsage, got.status)
		assert.Contains(t, got.stderr, "from 1 to 32")
	}
}
