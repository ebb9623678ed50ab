package datafile

import (
	"fmt"
	"regexp"
	"strings"
)

// isCellNumber allows a decimal comma.
func isCellNumber(cell string) bool { return isNumber(strings.Replace(cell, ",", ".", 1)) }

// parseCell stores number i, which may have a decimal comma.
func (f *fill) parseCell(i int, cell string) error {
	if err := f.parse(i, strings.Replace(cell, ",", ".", 1)); err != nil {
		return f.at(i, err)
	}
	return nil
}

var (
	dateOrTime        = regexp.MustCompile(`^\d+(([-/.])\d+[-/.]\d|:\d\d)`)
	pointsInThousands = regexp.MustCompile(`^[-+]?\d{1,3}(\.\d{3})+(,\d+)?$`)
	decorated         = regexp.MustCompile(`[\p{Sc}%\x{fffd}]|^\(.*\)$|\d-$|^['=]`)
)

func checkCell(cell string) error {
	switch {
	case isCellNumber(cell):
		return nil
	case missingValue.MatchString(cell):
		return fmt.Errorf("%s stands for a missing value. Fix: fill it in, with nan or 0 if there is no value", excerpt(cell))
	case dateOrTime.MatchString(cell) && !pointsInThousands.MatchString(cell):
		return fmt.Errorf("%s is not a number, but a date or a time. Fix: format the cells as plain numbers, or pick another column", excerpt(cell))
	case decorated.MatchString(cell) && strings.ContainsAny(cell, "0123456789"):
		return fmt.Errorf("%s is not a number as it stands. Fix: format the cells as plain numbers, such as -1234.5, "+
			"with no currency, percent sign or brackets", excerpt(cell))
	case strings.Trim(cell, "0123456789+-.,'\u2019 \u00a0\u202f") == "" && strings.ContainsAny(cell, ",'\u2019 \u00a0\u202f"),
		pointsInThousands.MatchString(cell):
		return fmt.Errorf("%s is not one number. Fix: use one kind of separator, a point for decimals, and no thousands separators",
			excerpt(cell))
	}
	return fmt.Errorf("%s is not a number", excerpt(cell))
}
