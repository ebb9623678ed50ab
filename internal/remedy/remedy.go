// Package remedy is the error of the layers below the engine. It keeps a fault apart from what to do about it, so
// that a layer above can use either without taking the text apart.
package remedy

import "fmt"

// Error is a fault with its remedy.
type Error struct {
	Fault error
	Fix   string
}

// Errorf describes the fault as fmt.Errorf does.
func Errorf(fix, format string, args ...any) error {
	return &Error{Fault: fmt.Errorf(format, args...), Fix: fix}
}

func (e *Error) Error() string { return e.Fault.Error() + ". Fix: " + e.Fix }

func (e *Error) Unwrap() error { return e.Fault }

// Split gives the two parts of an *Error. Any other error is all fault.
func Split(err error) (fault, fix string) {
	if e, ok := err.(*Error); ok { //nolint:errorlint // the text of a wrapper would be lost
		return e.Fault.Error(), e.Fix
	}
	return err.Error(), ""
}
