package target

// Floats holds the float controls that precise code may ask for. Each array is for 16, 32 and 64 bits.
type Floats struct {
	// KeepSpecials is the execution mode SignedZeroInfNanPreserve.
	KeepSpecials [3]bool
	// KeepDenormals is DenormPreserve.
	KeepDenormals [3]bool
	// RoundToEven is RoundingModeRTE.
	RoundToEven [3]bool
	// FoldsZeros is for drivers that fold x * 0 and x + 0 in spite of KeepSpecials.
	FoldsZeros bool
}
