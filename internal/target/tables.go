package target

// Tables is a read-only storage buffer of words that holds a shader's large constants. The host fills and binds it.
type Tables struct {
	Group, Binding uint32
	Words          []uint32
}

// SealedTables is Tables that only this module can read or make.
type SealedTables struct {
	tables *Tables
}

// SealTables hides the tables.
func SealTables(tables *Tables) SealedTables { return SealedTables{tables} }

// OpenTables reveals them, or gives nil if the code has none.
func OpenTables(sealed SealedTables) *Tables { return sealed.tables }
