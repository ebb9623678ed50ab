package shaders

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// formula is a caller's expression, which scanExpression has passed, with all else that decides its kernel.
type formula struct {
	expression string
	// signature lists the parameters in a string, so that formulas can be compared.
	signature string
	result    element
}

func (f formula) isSet() bool { return f.expression != "" }

// role is how a parameter reaches the kernel.
type role byte

const (
	inputRole role = iota
	// inPlaceRole is an input that is the output too.
	inPlaceRole
	valueRole
)

// parameter is a name that an expression may use.
type parameter struct {
	name    string
	element element
	role    role
	isUsed  bool
}

// boolean is the element of a Value that is a bool.
var boolean = element{flag: "BOOL", bytes: 1}

var parameterElements = []element{f32, u32, i32, f16, bf16, f64, u64, i64, boolean}

// appendTo adds the parameter to a signature: a digit for each of three fields, the name and a space.
func (p *parameter) appendTo(signature []byte) []byte {
	used := byte('0')
	if p.isUsed {
		used++
	}
	signature = append(signature, '0'+byte(slices.Index(parameterElements, p.element)), '0'+byte(p.role), used)
	return append(append(signature, p.name...), ' ')
}

func (f formula) parameters() (all []parameter) {
	for field := range strings.FieldsSeq(f.signature) {
		all = append(all, parameter{field[3:], parameterElements[field[0]-'0'], role(field[1] - '0'), field[2] == '1'})
	}
	return all
}

// apart gives the formula with no input in place.
func (f formula) apart() formula {
	var signature []byte
	for _, p := range f.parameters() {
		if p.role == inPlaceRole {
			p.role = inputRole
		}
		signature = p.appendTo(signature)
	}
	f.signature = string(signature)
	return f
}

// computedAs names the type that an element has in an expression.
func computedAs(e element) string {
	if e.bytes == 2 {
		return "f32"
	}
	return strings.ToLower(e.flag)
}

const (
	indexName = "index"
	// ownPrefix starts the generated names that must differ from all of the caller's.
	ownPrefix      = "vkc_"
	reservedPrefix = "names that start with " + ownPrefix + " are reserved"
	// directives allow the types of 16 bits. Only their use needs a feature.
	directives = "enable f16, wgpu_int16;\n"
)

func hidesIndex(parameters []parameter) bool {
	return slices.ContainsFunc(parameters, func(p parameter) bool { return p.name == indexName })
}

// declarations gives "name: type" for each name that an expression has.
func declarations(parameters []parameter) (all []string) {
	for _, p := range parameters {
		all = append(all, p.name+": "+computedAs(p.element))
	}
	if !hidesIndex(parameters) {
		all = append(all, indexName+": u32")
	}
	return all
}

// marker has the compiler give what follows it a place in the expression.
func marker(line, column int) string {
	return fmt.Sprintf("\n#line %d %q\n%s", line, expressionFile, strings.Repeat(" ", column-1))
}

// function gives the expression lines of its own, so that a diagnostic shows nothing else.
func (f formula) function(parameters []parameter, result string) string {
	return fmt.Sprintf("fn vkc_expression(%s) -> %s { return%s%s\n; }\n",
		strings.Join(declarations(parameters), ", "), result, marker(1, 1), f.expression)
}

// check gives the compiler's verdict on the expression alone, and its type.
func (f formula) check() (result string, err error) {
	parameters := f.parameters()
	for _, p := range parameters {
		if diagnose("fn "+ownPrefix+"("+p.name+": u32) {}") != nil {
			return "", &vkerr.ArgumentError{Name: p.name, Problem: "WGSL keeps this name for itself, or allows none like it", Fix: "rename it"}
		}
	}
	diagnostics := diagnose(directives + f.function(parameters, computedAs(f.result)))
	switch {
	case diagnostics == nil:
		return computedAs(f.result), nil
	case diagnose(directives+f.function(parameters, "bool")) == nil:
		return "bool", nil
	}
	var mistakes []mistake
	for _, d := range diagnostics {
		// After a syntax error the parser takes the next line for a statement, which says nothing about an expression.
		followsOn := len(mistakes) > 0 && strings.Contains(d.Message, "statement")
		if d.Severity == spirv.SeverityError && !followsOn {
			mistakes = append(mistakes, f.reword(d))
		}
	}
	return "", refusal("correct the expression, which may use "+strings.Join(declarations(parameters), ", ")+
		". Numbers of different types need a conversion, such as f32(...) or u32(...)", mistakes...)
}

// diagnose gives nil for a module without errors.
func diagnose(module string) []spirv.Diagnostic {
	_, err := spirv.Check(module, spirv.Options{})
	if refused, ok := errors.AsType[*spirv.Error](err); ok {
		return refused.Diagnostics
	}
	return nil
}

// reword takes out of a diagnostic what it says of the function around the expression.
func (f formula) reword(d spirv.Diagnostic) mistake {
	end := len(strings.TrimRight(f.expression, " \t\r\n"))
	lastLine, _ := position(f.expression, end)
	isOutside := func(d spirv.Diagnostic) bool { return d.Line > 0 && (d.File != expressionFile || d.Line > lastLine) }
	if isOutside(d) {
		return mistakeAt(f.expression, end, end, "the expression ends too soon")
	}
	d.Message = strings.Replace(d.Message, "expected ';' after this statement", "expected an operator", 1)
	d.Notes = slices.DeleteFunc(d.Notes, isOutside)
	for i := range d.Notes {
		d.Notes[i].File = expressionFile
	}
	return mistake{d, d.String()}
}
