package datafile

import (
	"errors"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// table is a text file: headings, then lines of numbers. It is surveyed whole before any number is read,
// because one line seldom shows what a comma or a gap means.
type table struct {
	layout    *Layout
	headings  []line
	body      []line
	separator byte
	declared  bool // by the first line

	first  row
	width  int // of the widest row
	ragged bool
	count  int
	header []string // the last heading, if it names the columns
	marks  marks

	picker  *picker
	columns []int // those to read, if the header names them
}

// readTable also says whether the header picked the columns.
func (l *Layout) readTable(p *picker, text string) (data Data, picked bool, err error) {
	t, err := newTable(l, splitLines(text))
	if err != nil {
		return Data{}, false, err
	}
	t.picker = p
	t.survey()
	for _, check := range []func() error{t.checkHeadings, t.checkCells, t.pickColumns, t.checkMarks, t.checkRows} {
		if err := check(); err != nil {
			return Data{}, false, err
		}
	}
	data, err = t.read()
	return data, t.columns != nil, err
}

// pickColumns looks for names in the header, or above it if that is a rule or a row of units.
func (t *table) pickColumns() (err error) {
	if t.header == nil || t.ragged {
		return nil
	}
	if t.columns, err = t.picker.pick(t.header); t.columns == nil && err == nil && len(t.headings) > 1 && t.separator != spaces {
		if above := t.headings[len(t.headings)-2].titles(t.separator); len(above) == t.width {
			if t.columns, err = t.picker.pick(above); t.columns != nil {
				t.header = above
			}
		}
	}
	if t.columns == nil && err == nil && t.picker.Columns == "" {
		return t.picker.checkOrder(t.header)
	}
	return err
}

func newTable(l *Layout, lines []line) (*table, error) {
	t := &table{layout: l}
	if len(lines) > 0 {
		if t.separator, t.declared = lines[0].declaredSeparator(); t.declared {
			lines = lines[1:]
		}
	}
	start := slices.IndexFunc(lines, func(ln line) bool { values, others := ln.census(); return values > 0 && others == 0 })
	if start < 0 {
		return nil, noNumbers(lines)
	}
	t.headings, t.body = lines[:start], lines[start:]
	if !t.declared {
		t.separator = findSeparator(t.body)
	}
	return t, nil
}

// census counts the words of a line that look like values, and the others.
func (ln line) census() (values, others int) {
	for _, word := range words(ln.text) {
		if looksLikeValue(word) {
			values++
		} else {
			others++
		}
	}
	return values, others
}

func noNumbers(lines []line) error {
	for _, ln := range lines {
		if values, _ := ln.census(); values > 0 {
			all := words(ln.text)
			word := all[slices.IndexFunc(all, func(word string) bool { return !looksLikeValue(word) })]
			return ln.refuse("keep only numbers below the headings",
				"%s is not a number", excerpt(word))
		}
	}
	return errors.New("it holds no numbers")
}

var spacedNumbers = regexp.MustCompile(`\S +\S`)

// tabsOnlyAlign tells typed text from a spreadsheet's, in which two tabs enclose an empty cell.
func tabsOnlyAlign(body []line) bool {
	width, tabs := len(strings.Fields(body[0].text)), strings.Count(body[0].text, "\t")
	sameWidth, sameTabs := true, true
	for _, ln := range body {
		if spacedNumbers.MatchString(ln.text) {
			return true
		}
		sameWidth = sameWidth && len(strings.Fields(ln.text)) == width
		sameTabs = sameTabs && strings.Count(ln.text, "\t") == tabs
	}
	return sameWidth && !sameTabs
}

func findSeparator(body []line) byte {
	has := func(texts ...string) bool {
		return slices.ContainsFunc(body, func(ln line) bool {
			return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(ln.text, text) })
		})
	}
	switch {
	case has(";"):
		return ';'
	case has("|"):
		return '|'
	case has(", ", ",\t", " ,", "\t,", `","`):
		return ','
	case slices.ContainsFunc(body, func(ln line) bool { return strings.Contains(strings.TrimSpace(ln.text), "\t") }):
		if tabsOnlyAlign(body) {
			return spaces
		}
		return '\t'
	case has(","):
		return ','
	}
	return spaces
}

// rows yields each row of the body. Its cells last until the next.
func (t *table) rows() iter.Seq[row] {
	return func(yield func(row) bool) {
		var r row
		for _, ln := range t.body {
			if r = ln.split(t.separator, r.cells); len(r.cells) == 0 && r.before > 1 {
				continue // a spreadsheet's blank row, quoted
			}
			if !yield(r) {
				return
			}
		}
	}
}

func (t *table) survey() {
	t.first = t.body[0].split(t.separator, nil)
	for r := range t.rows() {
		t.count += len(r.cells)
		t.width = max(t.width, len(r.cells))
		t.ragged = t.ragged || len(r.cells) != len(t.first.cells)
		t.marks.add(r)
	}
	if len(t.headings) > 0 {
		last := t.headings[len(t.headings)-1]
		if names := last.titles(t.separator); len(names) == t.width {
			t.header = names
		}
	}
}

// checkHeadings makes sure that no line to be skipped is a row of data with a slip or a label in it.
func (t *table) checkHeadings() error {
	for i, ln := range slices.Backward(t.headings) {
		values, others := ln.census()
		if values == 0 {
			break // what stands above a header is no data
		}
		r := ln.split(t.separator, nil)
		numbers := 0
		for _, cell := range r.cells {
			if isCellNumber(cell) {
				numbers++
			}
		}
		rowLike := len(r.cells) == t.width || t.width == 1 && i > 0 && i == len(t.headings)-1
		// Spaces also part the words of a title, so there a row has at least as many numbers as words.
		if numbers > 0 && (rowLike && (t.separator != spaces || values >= others) || numbers > others) {
			return ln.refuse("correct it, or start it with # if it is a heading",
				"%s has both numbers and words, so it could be a heading or data", excerpt(ln.text))
		}
	}
	if len(t.headings) == 0 {
		return nil
	}
	last := t.headings[len(t.headings)-1].split(t.separator, nil)
	switch {
	case len(last.cells) == 0 && last.before == t.first.before+t.width:
		return last.refuse("fill it in, with nan or 0 if there is no value, or remove the row",
			"a cell is empty")
	case last.before > t.first.before && last.before+len(last.cells) == t.first.before+t.width:
		return last.refuse("remove it (in pandas, save with index=False), or name it",
			"the first column has no name, so it may be row numbers rather than data")
	case t.first.after > 0 && len(last.cells) == t.width+t.first.after:
		return t.first.refuse("fill it in or remove it",
			"the column %s is empty", excerpt(last.cells[t.width]))
	}
	return nil
}

// checkCells refuses gaps, which would shift all later numbers, and cells that are no numbers.
func (t *table) checkCells() error {
	for r := range t.rows() {
		if r.before < t.first.before {
			return t.first.refuse("fill it in; if the first column is row numbers, remove it (in pandas, save with index=False, header=False)",
				"the first cell is empty")
		}
		// A wrapped list has a separator at the end of every line, and its last line may be short.
		wrapped := t.first.after > 0 && r.number == t.body[len(t.body)-1].number && r.after <= t.first.after && len(t.first.cells) == t.width
		if slices.Contains(r.cells, "") || len(r.cells) == 0 || r.before != t.first.before || r.before > 0 && len(t.body) == 1 ||
			r.after > 0 && len(r.cells) < t.width && !wrapped {
			return r.refuse("fill it in, with nan or 0 if there is no value, or remove the extra separator",
				"a cell is empty")
		}
		for _, cell := range r.cells {
			if err := checkCell(cell); err != nil {
				return r.locate(err)
			}
		}
	}
	return nil
}

func (t *table) checkRows() error {
	if len(t.body) == 1 {
		return nil
	}
	for r := range t.rows() {
		if t.header != nil && t.width > 1 && len(r.cells) != t.width {
			return r.errorf("got %s under a header of %d columns", plural(len(r.cells), "number"), t.width)
		}
		if t.columns != nil {
			continue
		}
		if err := t.layout.checkRowWidth(len(r.cells)); err != nil {
			return r.locate(err)
		}
		if each := int(t.layout.record().count); t.ragged && t.layout.root.elem != nil && len(r.cells)%each != 0 {
			return r.errorf("got %s, but %s takes %d", plural(len(r.cells), "number"), t.layout.record().Name, each)
		}
	}
	return nil
}

func (t *table) read() (Data, error) {
	count := t.count
	if t.columns != nil {
		count = count / t.width * len(t.columns)
	}
	f, err := t.layout.newFill(count)
	if err != nil {
		return Data{}, err
	}
	i := 0
	var picked []string
	for r := range t.rows() {
		cells := r.cells
		if t.columns != nil {
			picked = picked[:0]
			for _, column := range t.columns {
				picked = append(picked, r.cells[column])
			}
			cells = picked
		}
		for _, cell := range cells {
			if err := f.parseCell(i, cell); err != nil {
				return Data{}, r.locate(err)
			}
			i++
		}
	}
	t.addNotes(&f.Data)
	return f.Data, nil
}

func (t *table) addNotes(data *Data) {
	if n := len(t.headings); n == 1 {
		data.notef("has a heading on line %d, which is skipped: %s", t.headings[0].number, excerpt(t.headings[0].text))
	} else if n > 1 {
		data.notef("has headings on lines %d to %d, which are skipped", t.headings[0].number, t.headings[n-1].number)
	}
	if t.marks.comma.cells > 0 {
		data.notef("is read with commas as decimal marks")
	}
	if (t.separator == ';' || t.separator == '\t') && t.marks.point.allGrouped() && t.marks.plain > 0 {
		t.marks.point.noteDoubt(data)
	}
	switch {
	case t.columns != nil:
		t.picker.describe(data, t.header, t.columns)
	case t.ragged && t.separator != spaces && t.first.after == 0:
		data.notef("has rows of unequal length, which are joined")
	case t.header != nil:
		t.picker.describeUnpicked(data, t.header)
	case t.startsWithRowNumbers():
		data.notef("has a first column that counts the rows, and is read as data; pandas writes one unless index=False")
	}
	if t.header != nil && t.endsWithSums() {
		data.notef("ends with the sums of its columns on line %d, which are read as data", t.body[len(t.body)-1].number)
	}
	if t.startsWithColumnNumbers() {
		data.notef("starts with %s, which is read as data; pandas writes such a header unless header=False", excerpt(t.first.text))
	}
}

// startsWithColumnNumbers spots "0,1,2" above floats.
func (t *table) startsWithColumnNumbers() bool {
	for i, cell := range t.first.cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(t.headings) == 0 && len(t.body) > 1 && t.marks.point.cells == t.count-len(t.first.cells)
}

// startsWithRowNumbers spots a column of 0, 1, 2... or 1, 2, 3... beside whole elements.
func (t *table) startsWithRowNumbers() bool {
	next, err := strconv.Atoi(t.first.cells[0])
	if err != nil || next > 1 || len(t.body) < 3 || t.ragged || uint64(t.width) <= t.picker.element.count {
		return false
	}
	for r := range t.rows() {
		if r.cells[0] != strconv.Itoa(next) {
			return false
		}
		next++
	}
	return true
}
