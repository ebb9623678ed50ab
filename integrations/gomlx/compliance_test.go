package gomlx

import (
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/backendtest"
)

func TestCompliance(t *testing.T) {
	backendtest.RunAll(t, open(t, ""), nil)
}

func TestFinalize(t *testing.T) {
	backendtest.TestFinalize(t, func() (compute.Backend, error) { return open(t, ""), nil })
}
