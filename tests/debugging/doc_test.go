// Package debugging_test plants bugs in kernels, and has printing, finite checks, race checks and profiles find them.
package debugging_test
