package datafile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// sheet is a spreadsheet's or data frame's export, read as CSV: a header, and then records of which only the picked
// columns need to hold numbers. The others may hold anything, so brackets and # mean nothing here.
type sheet struct {
	*picker
	heading line
	// commented says that the header is a comment, as numpy.savetxt writes it.
	commented bool
	separator byte
	titles    []string
	columns   []int  // nil if the titles pick nothing
	below     string // the text under the header
	records   []record
	// ungrouped marks the columns whose marks are settled, by their thousands separators.
	ungrouped map[int]bool
}

// record is a row of a sheet, with every cell.
type record struct {
	line
	cells []string
}

// maxTitleLines bounds the search for a header.
const maxTitleLines = 200

// findSheet looks for the header: the line that picks columns and has most titles, or failing that the one with most
// titles. It returns nil if there is none.
func findSheet(p *picker, text string) (best *sheet, err error) {
	var declared byte
	bestScore := 0
	for number := 1; text != "" && number <= maxTitleLines; number++ {
		s := &sheet{picker: p}
		s.heading, s.below = cutHeading(number, text)
		number, text = number+strings.Count(s.heading.text, "\n"), s.below
		if separator, ok := s.heading.declaredSeparator(); ok {
			declared = separator
			continue
		}
		if best != nil && best.hasRow(s.heading) {
			break // a later header would start another table
		}
		s.splitHeading(declared)
		words := len(slices.DeleteFunc(slices.Clone(s.titles), func(title string) bool { return title == "" || looksLikeValue(title) }))
		if words == 0 && (p.Columns == "" || !countsFromZero(s.titles)) {
			if values, _ := s.heading.census(); values > 0 && !s.commented && best != nil {
				break
			}
			continue
		}
		columns, pickErr := p.pick(s.titles)
		score := words + 1
		if s.columns = columns; columns != nil || pickErr != nil {
			score += 1 << 30
		} else if s.commented || words < len(s.titles)-1 || s.separator == spaces && p.Columns == "" {
			continue // more likely a remark or a row of data
		}
		if (len(s.titles) > 1 || p.Columns != "") && score > bestScore {
			best, bestScore, err = s, score, pickErr
		}
	}
	if err != nil {
		err = best.heading.locate(err)
	}
	return best, err
}

// hasRow says whether a line fits under the titles, with numbers in the picked columns.
func (s *sheet) hasRow(ln line) bool {
	cells := splitRecord(ln.text, s.separator)
	return s.columns != nil && !s.commented && s.separator != spaces && len(cells) == len(s.titles) &&
		!slices.ContainsFunc(s.columns, func(column int) bool { return !isCellNumber(cells[column]) })
}

// mayBeProse says whether the heading could be a title, as "Price, by month" could, and not the names of columns.
func (s *sheet) mayBeProse() bool {
	return s.commented || s.separator == spaces || strings.Contains(s.heading.text, string(s.separator)+" ")
}

// hasSeveralColumns is for a sheet that has been split.
func (s *sheet) hasSeveralColumns() bool {
	return len(s.records) > 1 && !slices.ContainsFunc(s.records, func(r record) bool { return len(r.cells) < 2 })
}

// cutHeading takes the first line of text, and the next ones too while a quoted title goes on.
func cutHeading(number int, text string) (heading line, below string) {
	first, below, _ := strings.Cut(text, "\n")
	for joined, rest, more := first, below, 0; strings.Count(joined, `"`)%2 == 1 && rest != "" && more < 8; more++ {
		var next string
		next, rest, _ = strings.Cut(rest, "\n")
		if joined += "\n" + next; strings.Count(joined, `"`)%2 == 0 && openQuote.MatchString(first) {
			return line{number, joined}, rest
		}
	}
	return line{number, first}, below
}

var openQuote = regexp.MustCompile(`(^|[,;\t|])"[^"]*$`)

// countsFromZero spots the titles that pandas gives to columns without names.
func countsFromZero(titles []string) bool {
	if len(titles) > 0 && titles[0] == "" {
		titles = titles[1:]
	}
	for i, title := range titles {
		if title != strconv.Itoa(i) {
			return false
		}
	}
	return len(titles) > 0
}

// splitHeading finds the separator. Commas come last, since they also stand in titles and in numbers.
func (s *sheet) splitHeading(declared byte) {
	text := s.heading.text
	if rest, ok := strings.CutPrefix(text, "#"); ok && strings.IndexAny(rest, ",;\t|") != 0 { // "#" alone is a title
		s.commented, text = true, rest
	}
	start, _, _ := strings.Cut(strings.TrimLeft(s.below, "\n"), "\n")
	s.separator = declared
	for _, separator := range []byte("\t;|,") {
		if s.separator != 0 || separator == '\t' && strings.Contains(text, ",\t") || len(splitRecord(text, separator)) < 2 {
			continue
		}
		if separator == ',' || !strings.Contains(text, ",") || strings.IndexByte(start, separator) >= 0 {
			s.separator = separator
		}
	}
	if s.separator == 0 {
		s.separator = spaces
	}
	s.titles = splitRecord(text, s.separator)
}

func newCSVReader(text string, separator byte) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = rune(separator), -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

func splitRecord(text string, separator byte) []string {
	cells, _ := newCSVReader(text, separator).Read()
	return tidy(cells, separator)
}

func tidy(cells []string, separator byte) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	if n := len(cells); separator == spaces && n > 0 && cells[n-1] == "" {
		return cells[:n-1]
	}
	return cells
}

// split cuts the text below the header into records, less blank rows, rules and comments.
func (s *sheet) split(data *Data) error {
	reader, first := newCSVReader(s.below, s.separator), s.heading.number+strings.Count(s.heading.text, "\n")
	for start := int64(0); ; start = reader.InputOffset() {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("it cannot be read as CSV: %w", err)
		}
		number, _ := reader.FieldPos(0)
		r := record{line{first + number, strings.Trim(s.below[start:reader.InputOffset()], "\n")}, tidy(cells, s.separator)}
		if strings.Contains(r.text, "\n") { // lazy quotes would let one slip swallow the rows that follow
			strict := newCSVReader(r.text, s.separator)
			strict.LazyQuotes = false
			if _, err := strict.Read(); err != nil {
				return r.errorf("a quote is not closed. Fix: close it, and double each quote inside a quoted cell")
			}
		}
		isRule := len(s.records) == 0 && strings.Contains(r.text, "--") && strings.Trim(r.text, "-:|,;+ \t") == ""
		isFence := len(r.cells) == 1 && strings.HasPrefix(r.text, "```")
		if !isRule && !isFence && strings.Join(r.cells, "") != "" {
			s.records = append(s.records, r)
		}
	}
	s.dropComments(data)
	if len(s.records) == 0 {
		return s.heading.errorf("no rows follow the header")
	}
	return nil
}

// dropComments keeps rows like "#8 screw,5", unless the first column otherwise holds numbers.
func (s *sheet) dropComments(data *Data) {
	numbered := slices.ContainsFunc(s.records, func(r record) bool { return isCellNumber(r.cells[0]) })
	noted := map[bool]bool{} // for comments, and for data
	s.records = slices.DeleteFunc(s.records, func(r record) bool {
		text := strings.TrimLeft(r.text, " ")
		if !strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "//") || missingValue.MatchString(r.cells[0]) {
			return false
		}
		rowLike := len(r.cells) == len(s.titles)
		comment := !rowLike || numbered || text[0] == '/' || strings.HasPrefix(text, "# ")
		if rowLike && !noted[comment] {
			data.notef("has a row on line %d that starts with %s, and is read as %s", r.number, text[:1],
				map[bool]string{true: "a comment", false: "data"}[comment])
			noted[comment] = true
		}
		return comment
	})
}

// checkWidths refuses a record whose cells may have shifted under the titles.
func (s *sheet) checkWidths() error {
	width := len(s.titles)
	all := func(holds func(record) bool) bool {
		return !slices.ContainsFunc(s.records, func(r record) bool { return !holds(r) })
	}
	if all(func(r record) bool { return len(r.cells) == width+1 && rowName.MatchString(r.text) }) {
		for i := range s.records { // R's write.table gives the row names no title
			s.records[i].cells = s.records[i].cells[1:]
		}
	}
	if all(func(r record) bool { return len(r.cells) == width+1 && r.cells[width] == "" }) {
		return nil
	}
	for _, r := range s.records {
		if len(r.cells) == width || len(r.cells) == width-1 && s.titles[width-1] == "" {
			continue
		}
		fix := "give it a cell for each column, or start it with # if it is no data"
		if len(r.cells) > width {
			fix = fmt.Sprintf("put quotes around a cell that holds %q, and give each column a title", s.separator)
		}
		return r.errorf("%s has %s under a header of %d. Fix: %s", excerpt(r.text), plural(len(r.cells), "cell"), width, fix)
	}
	return nil
}

var rowName = regexp.MustCompile(`^"\d+"[^"]`)

func (s *sheet) checkCells() error {
	for i, r := range s.records {
		for _, column := range s.columns {
			if column >= len(r.cells) || r.cells[column] == "" {
				return r.errorf("the cell under %s is empty. Fix: fill it in, with nan or 0 if there is no value, or remove the row",
					excerpt(s.titles[column]))
			}
			if err := checkCell(r.cells[column]); err != nil {
				if values, _ := r.census(); i == 0 && values == 0 {
					return r.errorf("under %s, %w. Fix: remove the row if it holds units, or pick another column", excerpt(s.titles[column]), err)
				}
				return r.errorf("under %s, %w", excerpt(s.titles[column]), err)
			}
		}
	}
	return nil
}

// checkMarks settles what commas and points mean. Other columns of numbers count where the picked ones leave it open.
func (s *sheet) checkMarks(l *Layout, data *Data) error {
	var picked, all marks
	for column := range s.titles {
		if slices.ContainsFunc(s.records, func(r record) bool { return column >= len(r.cells) || !isCellNumber(r.cells[column]) }) {
			continue
		}
		for _, r := range s.records {
			cell := row{line: line{number: r.number}, cells: r.cells[column : column+1]}
			if s.ungrouped[column] {
				continue
			}
			if all.add(cell); slices.Contains(s.columns, column) {
				picked.add(cell)
			}
		}
	}
	if picked.comma.cells > 0 {
		data.notef("is read with commas as decimal marks")
	}
	if s.separator == '\t' && picked.point.allGrouped() && all.point.allGrouped() && picked.plain > 0 {
		picked.point.noteDoubt(data)
	}
	if !picked.comma.allGrouped() && !picked.point.allGrouped() {
		return picked.check(false)
	}
	// Semicolons are the separator of countries where a point groups thousands.
	doubtful := s.separator == ';' || slices.ContainsFunc(s.records[0].cells, dottedDate.MatchString)
	if err := picked.check(l.holdsIntegers()); picked.point.cells > 0 && err != nil {
		return err
	}
	return all.check(doubtful)
}

var dottedDate = regexp.MustCompile(`^\d\d?\.\d\d?\.\d{2,4}\b`)

func (s *sheet) read(l *Layout) (Data, error) {
	var notes Data
	if s.heading.number > 1 {
		notes.notef("has its header on line %d; what stands above is skipped", s.heading.number)
	}
	for _, step := range []func() error{
		func() error { return s.split(&notes) }, s.checkWidths,
		func() error { s.ungroup(&notes); return s.dropTotals(&notes) }, s.checkCells,
		func() error { return s.checkMarks(l, &notes) },
	} {
		if err := step(); err != nil {
			return Data{}, err
		}
	}
	f, err := l.newFill(len(s.records) * len(s.columns))
	if err != nil {
		return Data{}, err
	}
	for i, r := range s.records {
		for j, column := range s.columns {
			if err := f.parseCell(i*len(s.columns)+j, r.cells[column]); err != nil {
				return Data{}, r.locate(err)
			}
		}
	}
	f.Notes = append(notes.Notes, f.Notes...)
	s.describe(&f.Data, s.titles, s.columns)
	return f.Data, nil
}

// hasText says whether the first row has a cell that is no number, or a column without a title: the likely reason
// why a sheet cannot be read whole.
func (s *sheet) hasText() bool {
	if s.split(&Data{}) != nil || len(s.records[0].cells) != len(s.titles) {
		return false
	}
	for column, title := range s.titles {
		numeric := func(r record) bool { return column < len(r.cells) && isCellNumber(r.cells[column]) }
		if title == "" && column == 0 || !slices.ContainsFunc(s.records, numeric) &&
			strings.ContainsFunc(s.records[0].cells[column], func(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune("-/:", r) }) {
			return true
		}
	}
	return false
}
