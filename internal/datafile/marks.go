package datafile

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vkcompute/vkcompute/spirv"
)

// marks is the evidence for what commas and points inside cells mean.
type marks struct {
	comma, point mark
	// plain counts the cells that have neither.
	plain int
}

type mark struct {
	cells int
	// grouped counts the cells like "12,345", where the mark could separate thousands.
	grouped int
	// padded says that one of those ends in 0, which a decimal fraction needs only in a fixed format.
	padded  bool
	example line
	cell    string
}

func (m *marks) add(r row) {
	for _, cell := range r.cells {
		switch {
		case strings.Contains(cell, ","):
			m.comma.add(r.line, cell, ",")
		case strings.Contains(cell, "."):
			m.point.add(r.line, cell, ".")
		default:
			m.plain++
		}
	}
}

func (m *mark) add(ln line, cell, sign string) {
	if m.cells++; m.cells == 1 {
		m.example, m.cell = ln, cell
	}
	whole, fraction, _ := strings.Cut(strings.TrimLeft(cell, "+-"), sign)
	if len(fraction) == 3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' && isDigits(fraction) {
		m.grouped++
		m.padded = m.padded || fraction[2] == '0'
	}
}

func (m *mark) allGrouped() bool { return m.cells > 0 && m.grouped == m.cells }

func (m *mark) noteDoubt(data *Data) {
	data.notef("is read with points as decimal marks, though the one in %s could separate thousands", excerpt(m.cell))
}

func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

// checkMarks refuses a table whose numbers depend on the writer's country.
func (t *table) checkMarks() error {
	integers := t.layout.holdsIntegers()
	if err := t.marks.check(integers || t.separator == ';' && t.marks.point.padded && t.marks.plain > 0); err != nil {
		return err
	}
	return t.checkOneColumn(integers)
}

func (l *Layout) holdsIntegers() bool {
	return l.root.scalar.Kind == spirv.Uint || l.root.scalar.Kind == spirv.Int
}

// check refuses marks that could mean two things. pointsMayGroup says that there is reason to doubt "1.234".
func (m *marks) check(pointsMayGroup bool) error {
	comma, point := &m.comma, &m.point
	switch {
	case comma.cells > 0 && point.cells > 0:
		return comma.example.refuse("use a point for decimals, and no thousands separators",
			"%s has a comma, but %s on line %d has a point",
			excerpt(comma.cell), excerpt(point.cell), point.example.number)
	case comma.allGrouped():
		return comma.example.refuse("use a point for decimals, and no thousands separators",
			"the comma in %s could be a decimal comma or a thousands separator", excerpt(comma.cell))
	case comma.cells > 0 && strings.Contains(comma.example.text, "["):
		return comma.example.refuse("use one kind of separator, and a point for decimals",
			"the comma in %s could be a decimal comma or separate two numbers", excerpt(comma.cell))
	case point.allGrouped() && pointsMayGroup:
		return point.example.refuse("remove thousands separators, or write another number of decimals than three",
			"the point in %s could be a decimal point or a thousands separator", excerpt(point.cell))
	}
	return nil
}

var (
	decimalCommaLine = regexp.MustCompile(`^[-+]?\d+(,\d+([eE][-+]?\d+)?)?$`)
	thousandsLine    = regexp.MustCompile(`^[-+]?(0|[1-9]\d{0,2}([, ]\d{3})*)(\.\d+)?$`)
	zeroLedGroup     = regexp.MustCompile(`[, ]0\d\d`)
)

// checkOneColumn refuses rows that are as likely to be single numbers, cut at a decimal comma or between thousands.
func (t *table) checkOneColumn(integers bool) error {
	fits := !t.ragged && (t.layout.record().count == uint64(t.width) || t.layout.tail == nil && t.layout.root.count == uint64(t.count))
	if t.declared || t.width == 1 || t.header != nil || fits {
		return nil
	}
	decimals, thousands, zeroLed := !integers && len(t.body) > 1, true, false
	var example line
	for _, ln := range t.body {
		text := strings.TrimSpace(ln.text)
		decimals = decimals && decimalCommaLine.MatchString(text)
		thousands = thousands && thousandsLine.MatchString(text)
		if !decimals && !thousands {
			return nil
		}
		zeroLed = zeroLed || zeroLedGroup.MatchString(text)
		if example.number == 0 && strings.ContainsAny(text, ", ") {
			example = line{ln.number, text}
		}
	}
	switch {
	case thousands && (zeroLed || t.separator == ',' && len(t.body) > 1 && (t.ragged || t.width == 2)):
		return example.refuse(`write single numbers like 1234.5; for several, use commas and add the first line "sep=,"`,
			"%s could be one number with a decimal comma or thousands separators, or several numbers", excerpt(example.text))
	case decimals:
		return example.refuse(`add the first line "sep=;" for decimal commas, or "sep=," for two columns`,
			"%s could be one number with a decimal comma, or two numbers", excerpt(example.text))
	}
	return nil
}

// grouping is one country's way to write large numbers.
type grouping struct {
	thousands, decimal string
	// any matches every number that is written this way, and sure those that mean nothing else.
	any, sure *regexp.Regexp
}

var groupings = sync.OnceValue(func() (all []grouping) {
	for _, thousands := range []string{",", ".", " ", "\u00a0", "\u202f", "'", "\u2019"} {
		for _, decimal := range []string{".", ","} {
			group, fraction := `(`+regexp.QuoteMeta(thousands)+`\d{3})`, `(`+regexp.QuoteMeta(decimal)+`\d+)`
			if thousands == decimal {
				continue
			}
			sure := group + `+` + fraction + `?`
			if thousands == "," || thousands == "." { // one alone could be the decimal mark
				sure = group + `(` + sure + `|` + fraction + `)`
			}
			all = append(all, grouping{thousands, decimal,
				regexp.MustCompile(`^[-+]?(\d{1,3}|[1-9]\d{0,2}` + group + `+)` + fraction + `?$`),
				regexp.MustCompile(`^[-+]?[1-9]\d{0,2}` + sure + `$`)})
		}
	}
	return all
})

// ungroup removes the thousands separators of each picked column that fits just one grouping, as "1,234.5" does.
func (s *sheet) ungroup(data *Data) {
	s.ungrouped = map[int]bool{}
	for _, column := range s.columns {
		some := func(holds func(cell string) bool) bool {
			return slices.ContainsFunc(s.records, func(r record) bool { return column < len(r.cells) && holds(r.cells[column]) })
		}
		if !some(func(cell string) bool { return !isCellNumber(cell) }) {
			continue
		}
		for _, g := range groupings() {
			if !some(g.sure.MatchString) || some(func(cell string) bool { return strings.ContainsAny(cell, "0123456789") && !g.any.MatchString(cell) }) {
				continue
			}
			plain := strings.NewReplacer(g.thousands, "", g.decimal, ".")
			for _, r := range s.records {
				if column < len(r.cells) && g.any.MatchString(r.cells[column]) {
					r.cells[column] = plain.Replace(r.cells[column])
				}
			}
			s.ungrouped[column] = true
			data.notef("is read with %q between thousands under %s", g.thousands, excerpt(s.titles[column]))
			break
		}
	}
}
