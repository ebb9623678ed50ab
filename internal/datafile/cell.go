package datafile

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/vkcompute/vkcompute/internal/remedy"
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
		return remedy.Errorf("fill it in, with nan or 0 if there is no value",
			"%s stands for a missing value", excerpt(cell))
	case dateOrTime.MatchString(cell) && !pointsInThousands.MatchString(cell):
		return remedy.Errorf("format the cells as plain numbers, or pick another column",
			"%s is not a number, but a date or a time", excerpt(cell))
	case decorated.MatchString(cell) && strings.ContainsAny(cell, "0123456789"):
		return remedy.Errorf("format the cells as plain numbers, such as -1234.5, with no currency, percent sign or brackets",
			"%s is not a number as it stands", excerpt(cell))
	case strings.Trim(cell, "0123456789+-.,'\u2019 \u00a0\u202f") == "" && strings.ContainsAny(cell, ",'\u2019 \u00a0\u202f"),
		pointsInThousands.MatchString(cell):
		return remedy.Errorf("use one kind of separator, a point for decimals, and no thousands separators",
			"%s is not one number",
			excerpt(cell))
	}
	return fmt.Errorf("%s is not a number", excerpt(cell))
}
