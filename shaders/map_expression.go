package shaders

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vkcompute/vkcompute/internal/excerpt"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// expressionFile is the file that errors and traps give for a caller's expression.
const expressionFile = "expression"

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// isWord reports whether text is safe to write where a name belongs. The compiler may still refuse it.
func isWord(text string) bool {
	return text != "" && !isDigit(text[0]) && strings.TrimLeftFunc(text, isWordRune) == ""
}

// scanExpression gives each name in an expression to visit, with its offset. It refuses all that could end the statement
// around the expression, or hide a part of it, and leaves the other mistakes to the compiler.
func scanExpression(text string, visit func(name string, offset int)) error {
	const fix = "give one WGSL expression, such as \"2 * x + y\""
	if strings.TrimSpace(text) == "" {
		return refusal(fix, mistakeAt(text, 0, 0, "the expression is empty"))
	}
	open := make([]int, 0, 16)
	var previous rune
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		problem := forbidden(r, text[at:])
		switch {
		case isWordRune(r):
			size = len(text[at:]) - len(strings.TrimLeftFunc(text[at:], isWordRune))
			if strings.HasPrefix(text[at:], ownPrefix) {
				problem = reservedPrefix
			} else if previous != '.' && !isDigit(text[at]) {
				visit(text[at:at+size], at)
			}
		case r == '(' || r == '[':
			open = append(open, at)
		case r != ')' && r != ']':
		case len(open) == 0:
			problem = fmt.Sprintf("this %q closes nothing", r)
		case (r == ')') != (text[open[len(open)-1]] == '('):
			problem = fmt.Sprintf("this %q cannot close a %q", r, text[open[len(open)-1]])
		default:
			open = open[:len(open)-1]
		}
		if problem != "" {
			return refusal(fix, mistakeAt(text, at, at+size, problem))
		}
		previous, at = r, at+size
	}
	if len(open) > 0 {
		at := open[len(open)-1]
		return refusal(fix, mistakeAt(text, at, at+1, fmt.Sprintf("this %q is never closed", text[at])))
	}
	return nil
}

// forbidden says why an expression cannot go on with rest, which starts with r, or gives "".
func forbidden(r rune, rest string) string {
	switch {
	case r == '/' && (strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*")):
		return "an expression cannot hold a comment"
	case r == ':' && strings.HasPrefix(rest, "::"):
		return "an expression cannot hold a path"
	case r == '\t' || r == '\n' || r == '\r' && strings.HasPrefix(rest, "\r\n"):
		return ""
	case r == ';' || r == '{' || r == '}' || r == '"' || r == '#' || r == '@', unicode.IsControl(r), r == '\u2028' || r == '\u2029':
		// The last of these take in WGSL's other line breaks, which position does not count.
		return fmt.Sprintf("an expression cannot hold %q", r)
	default:
		return ""
	}
}

// position counts lines and characters from 1, as the compiler does.
func position(text string, offset int) (line, column int) {
	before := text[:offset]
	return 1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
}

// mistake is a diagnostic about an expression, with the text that shows it.
type mistake struct {
	diagnostic spirv.Diagnostic
	text       string
}

// mistakeAt marks the bytes [from, to) of one line.
func mistakeAt(text string, from, to int, problem string) mistake {
	d := spirv.Diagnostic{File: expressionFile, Message: problem}
	d.Line, d.Column = position(text, from)
	after, _, _ := strings.Cut(text[to:], "\n")
	before := text[strings.LastIndexByte(text[:from], '\n')+1 : from]
	return mistake{d, d.String() + excerpt.Of(before, text[from:to], strings.TrimSuffix(after, "\r"))}
}

func refusal(fix string, mistakes ...mistake) error {
	var message strings.Builder
	cause := new(spirv.Error)
	for _, m := range mistakes {
		message.WriteString(m.text + "\n")
		cause.Diagnostics = append(cause.Diagnostics, m.diagnostic)
	}
	return &vkerr.Error{Code: vkerr.CodeCompileFailed, Message: message.String(), Fix: fix, Err: cause}
}
