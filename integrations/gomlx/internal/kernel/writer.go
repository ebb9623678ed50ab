package kernel

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// line is a line of source, with the operation that it comes from.
type line struct{ text, origin string }

// element is a node at an index, as that is spelt.
type element struct {
	node *ir.Node
	at   string
}

// writer makes the body of one kernel. It names every value, and reuses a name for the same expression.
type writer struct {
	Options
	form

	root     *ir.Node
	isStored func(*ir.Node) bool

	body   []line
	origin string
	// scopes has, for each open block, the names of expressions (by string) and of elements.
	scopes    []map[any]string
	variables int

	computed []*ir.Node
	inputs   []*ir.Node
	uniforms []*ir.Node
	// words says which of four neighbouring words are loaded from each input. Bit 4 is for one that is not constant.
	words map[*ir.Node]uint8
	// own is the index of the element that is being computed, and strays has the inputs that are loaded at another.
	own                 string
	strays              map[*ir.Node]bool
	helpers             []helperUse
	hasLoop, usesHalves bool
}

func (w *writer) statement(format string, args ...any) {
	w.body = append(w.body, line{strings.Repeat("    ", len(w.scopes)) + fmt.Sprintf(format, args...), w.origin})
}

func (w *writer) newName() string {
	w.variables++
	return fmt.Sprint("v", w.variables)
}

// remembered gives the name that a key has in an open block, or else gives it that of define.
func (w *writer) remembered(key any, define func() string) string {
	for _, scope := range w.scopes {
		if name, found := scope[key]; found {
			return name
		}
	}
	name := define()
	w.scopes[len(w.scopes)-1][key] = name
	return name
}

func (w *writer) let(format string, args ...any) string {
	expression := fmt.Sprintf(format, args...)
	return w.remembered(expression, func() string {
		name := w.newName()
		w.statement("let %s = %s;", name, expression)
		return name
	})
}

// block writes statements in braces, after a header.
func (w *writer) block(header string, body func()) {
	w.statement("%s {", header)
	w.scopes = append(w.scopes, map[any]string{})
	body()
	w.scopes = w.scopes[:len(w.scopes)-1]
	w.statement("}")
}
