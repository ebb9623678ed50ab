// Package passes improves, inspects and instruments the IR. Package spirv runs them in this order:
//
//	CopyLargeValues  zeroes and copies large arrays in loops
//	Simplify         folds what ranges decide, which removes needless guards, and runs the loop analysis
//	Prune            drops what nothing uses
//	Accesses         finds what is done to each variable
//	Covers           proves that a buffer is overwritten
//	races.Instrument adds race checks, if they are asked for
//	Instrument       adds loop budgets and the probe for a driver's loop limit, and turns traps into code
//	GuardExits       hides from the driver every exit of a loop that is not a plain count
//
// The others each avoid a fault of some drivers, and a trait of the target turns them on. Unnest comes after
// Instrument, and the rest before it. docs/drivers.md lists the faults.
//
// No pass iterates to a fixed point. In tests, the IR is validated after each.
package passes
