package target

// Floats holds the float controls that precise code may ask for. Each array is for 16, 32 and 64 bits.
type Floats struct {
	// KeepSpecials is the execution mode SignedZeroInfNanPreserve.
	KeepSpecials [3]bool
}
