package syntax

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// lineMarker matches what C preprocessors write: `# 12 "file" flags` and `#line 12 "file"`. The file is optional.
var lineMarker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^#[ \t]*(?:line[ \t]+)?(\d{1,9})(?:[ \t]+"((?:[^"\\]|\\.)*)"[ \t\d]*)?[ \t]*$`)
})

// lineMarkerEnd notes the line marker that starts at an offset, and returns its end. If there is none, it returns start.
func (l *lexer) lineMarkerEnd(start int) int {
	if before := strings.TrimRight(l.text[:start], " \t"); before != "" && !strings.ContainsAny(before[len(before)-1:], "\r\n") {
		return start
	}
	line := l.text[start:]
	if end := strings.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	parts := lineMarker().FindStringSubmatch(line)
	if parts == nil {
		return start
	}
	number, _ := strconv.Atoi(parts[1]) // nine digits cannot fail
	file, err := strconv.Unquote(`"` + parts[2] + `"`)
	if err != nil {
		file = parts[2]
	}
	l.source.Mark(uint32(start+len(line)), file, number)
	return start + len(line)
}
