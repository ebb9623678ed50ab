package model

import "fmt"

// Refusal is a failed check of an artifact. The materializer turns it into its public error.
type Refusal struct {
	Part   Part
	Check  Check
	Detail string
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s, %s check: %s", r.Part, r.Check, r.Detail) }

// Part is a layer of a file.
type Part string

const (
	PartFile     Part = "file"
	PartEnvelope Part = "envelope"
	PartNeutral  Part = "neutral artifact"
	PartPayload  Part = "target payload"
	PartBundle   Part = "module bundle"
	PartProgram  Part = "program"
	PartModule   Part = "module"
)

// Refuse makes the error for a check that this part failed.
func (p Part) Refuse(check Check, format string, args ...any) error {
	return &Refusal{Part: p, Check: check, Detail: fmt.Sprintf(format, args...)}
}

// Check is documented with the materializer's constants of the same names.
type Check string

const (
	CheckSize        Check = "size"
	CheckMagic       Check = "magic"
	CheckVersion     Check = "version"
	CheckLength      Check = "length"
	CheckDigest      Check = "digest"
	CheckSyntax      Check = "syntax"
	CheckContents    Check = "contents"
	CheckAssociation Check = "association"
	CheckFormat      Check = "format"
	CheckProfile     Check = "profile"
	CheckPlan        Check = "plan"
	CheckEntryPoint  Check = "entry point"
	CheckBindings    Check = "bindings"
)
