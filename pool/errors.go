package pool

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/vkerr"
)

// ErrTooManyLosses matches the error of a job whose device was lost on every attempt. The job is the likely cause.
// The error also matches [vkerr.ErrDeviceLost], and wraps what the last attempt returned.
var ErrTooManyLosses = errors.New("the job's device was lost on every attempt")

var (
	errClosed = &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: "the pool is closed",
		Fix: "close a pool only after its last job", Err: vkerr.ErrClosed}
	errNilContext = &vkerr.ArgumentError{Name: "context", Problem: "it is nil", Fix: "pass context.Background()"}
	errNilJob     = &vkerr.ArgumentError{Name: "job", Problem: "it is nil", Fix: "pass a function"}
)

func tooManyLosses(attempts int, last error) error {
	return &vkerr.Error{Code: vkerr.CodeDeviceLost, Err: errors.Join(ErrTooManyLosses, last),
		Message: fmt.Sprintf("%v (%d in all), last with: %s", ErrTooManyLosses, attempts, fault(last)),
		Fix:     "check that the job's kernels end, and split work that runs for seconds"}
}

// noDevice gives each member's reason. The pool must be locked.
func (p *Pool) noDevice() error {
	message, causes := "the pool has no usable device", []error{vkerr.ErrNoDevice}
	for i, m := range p.members {
		message += fmt.Sprintf("; device %d: %s", i, fault(m.cause))
		causes = append(causes, m.cause)
	}
	return &vkerr.Error{Code: vkerr.CodeDeviceLost, Message: message, Err: errors.Join(causes...),
		Fix: "try again later, as lost devices are still being recovered, or open a new pool"}
}

// fault is an error's message without its remedy, which is not meant for the user of a pool.
func fault(err error) string {
	message, _, _ := strings.Cut(err.Error(), ". Fix: ")
	return message
}

// interrupted is the error of a wait whose context has ended.
func interrupted(ctx context.Context, waitingFor string) error {
	return &vkerr.Error{Code: vkerr.CodeUnknown, Message: fmt.Sprintf("stopped waiting for %s: %v", waitingFor, context.Cause(ctx)),
		Fix: "call again with a live context", Err: errors.Join(ctx.Err(), context.Cause(ctx))}
}
