package casefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// entry is the JSON of one case, or else what is wrong at that place in the file.
type entry struct {
	line int
	text string
	err  error
}

// splitter cuts a file into cases. They stand one to a line, but may also be spread over lines and be the items of an
// array, as JSON tools write them.
type splitter struct {
	rest string
	line int
	// arrayLine is where the array began that is being read, or 0.
	arrayLine int
}

var arrayOfCases = regexp.MustCompile(`^\[\s*([{\]#/]|$)`)

func splitCases(text string) []entry {
	s := splitter{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), line: 1}
	var entries []entry
	for {
		s.skip(len(s.rest) - len(strings.TrimLeftFunc(s.rest, isBlank)))
		switch {
		case s.rest == "" && s.arrayLine != 0:
			return append(entries, entry{line: s.arrayLine, err: errors.New("the array of cases has no closing ]. Fix: see whether the file was cut short")})
		case s.rest == "":
			return entries
		case strings.HasPrefix(s.rest, "#"), strings.HasPrefix(s.rest, "//"), strings.HasPrefix(s.rest, "```"):
			s.skip(s.lineEnd())
		case s.arrayLine == 0 && s.rest[0] == '[' && arrayOfCases.MatchString(s.rest):
			s.arrayLine = s.line
			s.skip(1)
		case s.arrayLine != 0 && s.rest[0] == ',':
			s.skip(1)
		case s.arrayLine != 0 && s.rest[0] == ']':
			s.arrayLine = 0
			s.skip(1)
		default:
			entries = append(entries, s.next())
		}
	}
}

func isBlank(r rune) bool { return r == '\ufeff' || r == '\x1a' || strings.TrimSpace(string(r)) == "" }

func (s *splitter) skip(bytes int) {
	s.line += strings.Count(s.rest[:bytes], "\n")
	s.rest = s.rest[bytes:]
}

func (s *splitter) lineEnd() int {
	first, _, _ := strings.Cut(s.rest, "\n")
	return len(first)
}

// next takes one case. After a slip it goes on at the next one, which is then not lost.
func (s *splitter) next() entry {
	e := entry{line: s.line}
	var value json.RawMessage
	err := json.NewDecoder(strings.NewReader(s.rest)).Decode(&value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && strings.TrimSpace(s.rest[:s.lineEnd()]) == "{" {
		at := int(syntax.Offset)
		e.err = fmt.Errorf("line %d: %w", s.line+strings.Count(s.rest[:max(at-1, 0)], "\n"), explainJSON(err))
		s.skip(endOfObject(s.rest))
		return e
	}
	if err == nil {
		e.text = string(value)
		s.skip(len(value))
	}
	if err != nil || s.arrayLine == 0 {
		e.text += strings.TrimRightFunc(s.rest[:s.lineEnd()], isBlank)
		if s.skip(s.lineEnd()); strings.HasSuffix(e.text, "}]") {
			s.arrayLine = 0
		}
	}
	return e
}

// endOfObject goes by the braces alone, for text that is no valid JSON.
func endOfObject(text string) int {
	depth := 0
	for i := range len(text) {
		if text[i] == '{' {
			depth++
		} else if text[i] == '}' {
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
