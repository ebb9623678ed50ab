package main

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
)

// outcome is what a user sees of a command.
type outcome struct {
	status         exitStatus
	stdout, stderr string
}

// vkc runs a command line in this process, on a validated device.
func vkc(t *testing.T, args ...string) outcome {
	t.Helper()
	return vkcWith(t.Context(), t, nil, args...)
}

// vkcWith lets prepare change the streams and the environment first.
func vkcWith(ctx context.Context, t *testing.T, prepare func(*invocation), args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	inv := newInvocation(strings.NewReader(""), &stdout, &stderr, os.Getenv)
	inv.deviceOptions = gputest.Options(t)
	if prepare != nil {
		prepare(inv)
	}
	status := inv.execute(ctx, args)
	if inv.device != nil {
		assert.NoError(t, inv.device.Close())
	}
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
