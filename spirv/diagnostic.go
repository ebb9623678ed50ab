package spirv

// Diagnostic is one message about a place in the source.
type Diagnostic struct {
	Severity Severity
	File     string
	// Line and Column count from 1, and Column counts characters. Both are 0 for a message about no one place.
	Line, Column int
	Message      string
}

// Severity is how much a diagnostic matters.
type Severity uint8

// The severities.
const (
	SeverityError Severity = iota
	SeverityWarning
	SeverityInfo
)
