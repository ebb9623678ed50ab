// Package selfcheck holds the switches for checks that are too slow to run outside tests.
package selfcheck

import "sync/atomic"

// IR makes the compiler validate its IR after every pass. It is on in any test that imports package spirvtest.
var IR atomic.Bool
