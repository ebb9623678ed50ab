package kernel

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
)

//go:embed helpers.wgsl
var helperFile string

var (
	calledName   = regexp.MustCompile(`(\w+)\(`)
	typeName     = regexp.MustCompile(`(\b|_)T\b`)
	unsignedName = regexp.MustCompile(`\bU\b`)
)

// helperUse is a function that a kernel calls, with the first operation that does.
type helperUse struct{ name, source, origin string }

// helperSources has each function of helpers.wgsl by its name, without comments.
var helperSources = func() map[string]string {
	sources := map[string]string{}
	for _, function := range regexp.MustCompile(`(?ms)^fn (\w+).*?^}`).FindAllStringSubmatch(helperFile, -1) {
		sources[function[1]] = function[0]
	}
	return sources
}()

// withType puts a type in the place of T, and the unsigned integer of its width in that of U.
func withType(source, register string) string {
	return unsignedName.ReplaceAllString(typeName.ReplaceAllString(source, "${1}"+register), "u"+register[1:])
}

// evaluate names the value of a formula, in which $a, $b and $c are the operands and T is their type.
func (w *writer) evaluate(formula, register string, operands ...string) string {
	if strings.Contains(formula, "(") {
		formula = withType(formula, register)
		w.includeCalled(formula, register)
	}
	for i, operand := range operands {
		formula = strings.ReplaceAll(formula, "$"+"abc"[i:i+1], operand)
	}
	return w.let("%s", formula)
}

func (w *writer) includeCalled(source, register string) {
	for _, call := range calledName.FindAllStringSubmatch(source, -1) {
		name := call[1]
		helper, found := helperSources[name]
		if stem, isTyped := strings.CutSuffix(name, "_"+register); !found && isTyped {
			helper, found = helperSources[stem+"_T"]
		}
		if found && !slices.ContainsFunc(w.helpers, func(h helperUse) bool { return h.name == name }) {
			helper = withType(helper, register)
			w.helpers = append(w.helpers, helperUse{name, helper, w.origin})
			w.includeCalled(helper, register)
		}
	}
}
