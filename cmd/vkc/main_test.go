package main

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// outcome is what a user sees of a command.
type outcome struct {
	status         exitStatus
	stdout, stderr string
}

// vkc runs a command line in this process.
func vkc(t *testing.T, args ...string) outcome {
	t.Helper()
	return vkcWith(t.Context(), "", os.Getenv, args...)
}

func vkcWith(ctx context.Context, stdin string, getenv func(string) string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := newInvocation(strings.NewReader(stdin), &stdout, &stderr, getenv).execute(ctx, args)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	list := vkc(t, "--help")
	assert.Equal(t, exitSuccess, list.status)
	for _, c := range commands {
		assert.Contains(t, list.stdout, "\n  "+c.name+" ")
		help := vkc(t, "help", c.name)
		assert.Equal(t, outcome{exitSuccess, help.stdout, ""}, vkc(t, c.name, "-h"))
		assert.Regexp(t, `Examples:\n  .*vkc `+c.name, help.stdout)
	}
}
