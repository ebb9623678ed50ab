package materializer

import (
	"errors"
	"fmt"

	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Error is the refusal of an artifact. A shader that does not compile gives the compiler's error instead.
type Error struct {
	// Check is the check that failed.
	Check Check
	// Part is the layer that failed it: "file", "module", or in a vyre envelope also "envelope",
	// "neutral artifact", "target payload", "module bundle" or "program".
	Part string
	// Detail says what was found.
	Detail string
}

// Check is one of the tests that an artifact must pass.
type Check string

// The checks.
const (
	CheckSize        Check = "size"        // it is within the limits
	CheckMagic       Check = "magic"       // it starts as its format does
	CheckVersion     Check = "version"     // its version is known
	CheckLength      Check = "length"      // it is as long as it says
	CheckDigest      Check = "digest"      // it matches its digest
	CheckSyntax      Check = "syntax"      // it has the expected fields
	CheckContents    Check = "contents"    // its fields agree with each other
	CheckAssociation Check = "association" // the payload belongs to the neutral artifact
	CheckFormat      Check = "format"      // there is a WGSL payload
	CheckProfile     Check = "profile"     // the payload was compiled for [TargetProfile]
	CheckPlan        Check = "plan"        // modules, entries and fusion groups pair up
	CheckEntryPoint  Check = "entry point" // the shader has the entry point, with the stated workgroup size
	CheckBindings    Check = "bindings"    // the shader's variables and the artifact's buffers agree
)

// Error names the part and the check, and gives a remedy.
func (e *Error) Error() string {
	fix := "build the artifact again from its source"
	switch e.Check {
	case CheckSize:
		fix = "split the work into smaller artifacts"
	case CheckMagic:
		fix = "pass an intact file from vkc pack, a vyre envelope or a target module"
	case CheckLength, CheckDigest:
		fix = "the file is damaged, so copy it again in binary mode or build it again"
	case CheckVersion:
		fix = "use a vkcompute that knows this version, or build the artifact again with vkc pack or vyre 0.7.2"
	case CheckFormat, CheckProfile:
		fix = "attach the target of vyre's wgpu backend"
	}
	return fmt.Sprintf("the %s failed its %s check: %s. Fix: %s", e.Part, e.Check, e.Detail, fix)
}

// ErrorCode gives the class that vyre's admission does: CodeCompileFailed for a module bundle that does not decode,
// CodeUnsupported for a format or a file version that is not known, and otherwise CodeInvalidProgram.
func (e *Error) ErrorCode() vkerr.Code {
	switch part := model.Part(e.Part); {
	case part == model.PartBundle || part == model.PartProgram:
		return vkerr.CodeCompileFailed
	case e.Check == CheckFormat || e.Check == CheckVersion && part != model.PartModule:
		return vkerr.CodeUnsupported
	}
	return vkerr.CodeInvalidProgram
}

// VyreCode gives vyre's diagnostic code for the refusal, such as "MKC016_DIGEST_MISMATCH", or "" if it has none.
func (e *Error) VyreCode() string {
	switch model.Part(e.Part) {
	case model.PartEnvelope, model.PartNeutral:
		switch e.Check {
		case CheckVersion:
			return "MKC015_VERSION_SKEW"
		case CheckDigest:
			return "MKC016_DIGEST_MISMATCH"
		}
		return "MKC014_MALFORMED_ARTIFACT"
	case model.PartPayload:
		return payloadCodes[e.Check]
	}
	return ""
}

var payloadCodes = map[Check]string{
	CheckMagic:       "MKC014_MALFORMED_ARTIFACT",
	CheckLength:      "MKC014_MALFORMED_ARTIFACT",
	CheckSyntax:      "MKC017_MALFORMED_TARGET_PAYLOAD",
	CheckContents:    "MKC017_MALFORMED_TARGET_PAYLOAD",
	CheckVersion:     "MKC018_TARGET_PAYLOAD_VERSION_SKEW",
	CheckDigest:      "MKC019_TARGET_PAYLOAD_DIGEST_MISMATCH",
	CheckAssociation: "MKC020_TARGET_PAYLOAD_ASSOCIATION_MISMATCH",
	CheckFormat:      "MKC021_INCOMPATIBLE_TARGET_PAYLOAD",
}

// maxDetail keeps a file's own strings from flooding a log.
const maxDetail = 600

// publish turns the readers' refusals into an [Error], and passes other errors on.
func publish(err error) error {
	refusal, isRefusal := errors.AsType[*model.Refusal](err)
	if !isRefusal {
		return err
	}
	return &Error{Check: Check(refusal.Check), Part: string(refusal.Part), Detail: fmt.Sprintf("%.*s", maxDetail, refusal.Detail)}
}

// invalid makes the error for a mistake in a manifest or in a submission.
func invalid(fix, format string, args ...any) error {
	return &vkerr.Error{Code: vkerr.CodeInvalidProgram, Message: fmt.Sprintf(format, args...), Fix: fix}
}
