// Package matrices tests subgroup matrices on a device, in every shape that it lists.
//
// Of the software drivers, only lavapipe from Mesa 26 has any: run scripts/on-driver mesa26 go test ./tests/matrices.
package matrices
