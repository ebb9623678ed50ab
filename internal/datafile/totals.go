package datafile

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Spreadsheets put totals under their data, in the same columns. Read as one more element, they are a wrong result.

const totalWords = `totals?|subtotals?|sum|summe|gesamt(ergebnis|summe)?|ergebnis|somme|totale|totaal|suma|soma|summa|итого|всего|合計|合计|总计`

var (
	totalLabel = regexp.MustCompile(`^(?i:(grand |sub-?)?(` + totalWords + `)):?$`)
	// These two also match names, such as Max and Dim Sum, so no row is skipped for them.
	summaryLabel = regexp.MustCompile(`^(?i:all|average|avg|mean|median|count|min|max|std|mittelwert|moyenne):?$`)
	totalInLabel = regexp.MustCompile(`^(?i:(` + totalWords + `)[ :].*|.* (` + totalWords + `):?)$`)
)

// columnSum adds up a column, and how far the rounding of its cells may have moved the result.
type columnSum struct {
	sum, slack float64
	terms      int
}

func readCell(cell string) (value, slack float64, ok bool) {
	cell = strings.Replace(cell, ",", ".", 1)
	value, err := strconv.ParseFloat(cell, 64)
	slack = 1e-12 * math.Abs(value)
	if _, fraction, found := strings.Cut(cell, "."); found {
		slack += 0.5 * math.Pow10(-len(fraction))
	}
	return value, slack, err == nil
}

func (c *columnSum) add(cell string) {
	if value, slack, ok := readCell(cell); ok && value != 0 {
		c.sum, c.slack, c.terms = c.sum+value, c.slack+slack, c.terms+1
	}
}

// isShownBy says whether cell is the sum of at least that many numbers.
func (c *columnSum) isShownBy(cell string, terms int) bool {
	value, slack, ok := readCell(cell)
	return ok && c.terms >= terms && math.Abs(value-c.sum) <= min(c.slack+slack, 0.01*math.Abs(value))
}

// label is the first cell that holds anything, unless one before the given column says Total, as in "East,Total,3".
func (r record) label(column int) string {
	at := slices.IndexFunc(r.cells[:column], isTotalLabel)
	if at < 0 {
		at = slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
	}
	return r.cells[at]
}

func isTotalLabel(cell string) bool { return len(cell) < 64 && totalLabel.MatchString(cell) }

// dropTotals skips a last row that says it is the total and is. Other rows that look like a summary are refused or,
// on weak evidence, noted.
func (s *sheet) dropTotals(data *Data) error {
	var sum columnSum
	emptyAbove := make([]bool, len(s.titles)+1)
	noted := false
	for i, r := range s.records {
		if strings.Join(r.cells, "") == "" || s.columns[0] >= len(r.cells) {
			continue
		}
		cell, label, last := r.cells[s.columns[0]], r.label(s.columns[0]), i == len(s.records)-1
		newGap := false
		for column, cell := range r.cells {
			newGap = newGap || cell == "" && !emptyAbove[column] && i > 0
			emptyAbove[column] = emptyAbove[column] || cell == ""
		}
		total := isTotalLabel(label)
		named := total || len(label) < 64 && summaryLabel.MatchString(label)
		hinted := named || len(label) < 64 && totalInLabel.MatchString(label)
		switch {
		case total && last && sum.isShownBy(cell, 1):
			data.notef("has a row of totals on line %d, which is skipped: %s", r.number, excerpt(r.text))
			s.records = s.records[:i]
		case hinted && (newGap || sum.isShownBy(cell, 2) || last && sum.isShownBy(cell, 1)), named && last && i > 0, last && newGap && sum.isShownBy(cell, 2):
			return r.errorf("%s looks like a total or another summary of the rows above. "+
				"Fix: remove it or, if it is data, give it another label and fill its empty cells", excerpt(r.text))
		case !noted && (hinted || last && (sum.isShownBy(cell, 2) || newGap && r.cells[0] == "")):
			data.notef("has a row on line %d that may be a total, and is read as data: %s", r.number, excerpt(r.text))
			noted = true
		}
		sum.add(cell)
	}
	return nil
}

// endsWithSums says whether the last row is the sum of three or more above it, in every column that is read.
func (t *table) endsWithSums() bool {
	if t.ragged {
		return false
	}
	sums, last := make([]columnSum, t.width), t.body[len(t.body)-1].number
	for r := range t.rows() {
		for column, cell := range r.cells {
			switch {
			case t.columns != nil && !slices.Contains(t.columns, column):
			case r.number != last:
				sums[column].add(cell)
			case !sums[column].isShownBy(cell, 3):
				return false
			}
		}
		if r.number == last {
			return true
		}
	}
	return false
}
