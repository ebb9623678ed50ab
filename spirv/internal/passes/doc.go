// Package passes improves, inspects and instruments the IR. They run in this order:
//
//	Simplify     folds what ranges decide, which removes needless guards, and bounds loops
//	Prune        drops what nothing uses
//	Accesses     finds what is done to each variable
//	Covers       proves that a buffer is overwritten
//	Instrument   adds loop budgets and the probe for a driver's loop limit, and turns traps into code
//
// RestrictUnrolling and DismissPadding come before Instrument, for the drivers that need them.
// Of the others, only Instrument is needed for a correct result. No pass iterates to a fixed point.
package passes
