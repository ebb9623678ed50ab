package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

type exitStatus int

const (
	exitSuccess exitStatus = iota
	exitFailure
	exitUsage
	exitTrap
)

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// report tells the user how a command ended.
func (inv *invocation) report(ctx context.Context, err error) exitStatus {
	switch {
	case err == nil:
		return exitSuccess
	case errors.Is(err, errReported):
		return exitFailure
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		inv.notef("vkc: interrupted\n")
		return exitFailure
	}
	inv.showError(err)
	if errors.As(err, new(usageError)) {
		if inv.command == nil {
			inv.notef("Run 'vkc help' for the commands.\n")
		} else {
			inv.notef("Usage: %s\nRun 'vkc help %s' for more.\n", inv.command.usageLine(), inv.command.name)
		}
		return exitUsage
	}
	if errors.As(err, new(*trapsidecar.Error)) {
		return exitTrap
	}
	return exitFailure
}
