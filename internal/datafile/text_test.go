package datafile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextAsPeopleSaveIt(t *testing.T) {
	for _, c := range []struct {
		layout           *Layout
		text, want, note string
	}{
		{floats, "1\n2.5\n-3", "1 2.5 -3", ""},
		{floats, "\ufeff1\r\n\r\n2\r\n\x1a", "1 2", ""},
		{floats, "1\r2\r", "1 2", ""},
		{floats, "\xff\xfe1\x00\t\x002\x00\r\x00\n\x00", "1 2", ""},
		{floats, "\xfe\xff\x001\x00;\x002", "1 2", ""},
		{floats, "1\x00 \x002\x00", "1 2", ""},
		{floats, "  1   2\t3 \n 4\n", "1 2 3 4", ""},
		{floats, "1, 2, 3,\n4, 5,\n", "1 2 3 4 5", ""},
		{floats, "1,\t2\n3,\t4", "1 2 3 4", ""},
		{floats, "1,2,3\n,,\n4,5,6", "1 2 3 4 5 6", ""},
		{floats, ",1,2,3\n,4,5,6", "1 2 3 4 5 6", ""},
		{floats, `"1","2"` + "\n" + `"3","4"`, "1 2 3 4", ""},
		{floats, "[[1. 2.]\n [3. 4.]]", "1 2 3 4", ""},
		{floats, "[\n  1,\n  2\n]", "1 2", ""},
		{floats, "#### x y\n1 2 # first\n// more\n\u22123 4", "1 2 -3 4", ""},
		{floats, "1,2", "1 2", ""},
		{floats, "1\t\t2\n30000000\t4", "1 2 30000000 4", ""},
		{floats, "value\n1\n2", "1 2", `heading on line 1, which is skipped: "value"`},
		{floats, "Gr\xf6\xdfe\n1", "1", "heading"},
		{floats, "Results for 2024\n1\n2", "1 2", "heading"},
		{floats, "Run 3\n1\n2", "1 2", "heading"},
		{vec2s, "Report; March, 2024\n\nx,y\n---,---\n1,2\n3,4", "1 2 3 4", "lines 1 to 4"},
		{floats, "a,b\n1,2\n3,4", "1 2 3 4", "2 columns, which are read row by row"},
		{integers, "t,Data\n0.5,2\n1.5,4", "2 4", `only "Data" is read`},
		{floats, "```csv\n1\n```", "1", ""},
		{floats, "0,1\n0.5,1.5", "0 1 0.5 1.5", "pandas"},
		{floats, "1,2,3\n4,5", "1 2 3 4 5", "unequal length"},
		{floats, "1,5;2\n3,25;1,234", "1.5 2 3.25 1.234", "decimal marks"},
		{floats, "1,5\t2,5", "1.5 2.5", "decimal marks"},
		{floats, `"1,5","2,5"`, "1.5 2.5", "decimal marks"},
		{floats, "\"1,5\"\n\"2,5\"", "1.5 2.5", "decimal marks"},
		{floats, "sep=;\n1,5\n2,5", "1.5 2.5", "decimal marks"},
		{floats, "sep=,\n1,5\n2,5", "1 5 2 5", ""},
		{floats, "1.250;2.500", "1.25 2.5", ""},
		{vec2s, "1,5\n2,5", "1 5 2 5", ""},
		{integers, "1,5\n2,5", "1 5 2 5", ""},
		{integers, "255,128,100\n200,100,150", "255 128 100 200 100 150", ""},
		{integers, "1.000000000000000000e+00\n4.2e+01", "1 42", ""},
		{points, "X,Y\n1,2", "1 2", "heading"},
	} {
		data, err := c.layout.Decode(Source{Buffer: "data", Format: CSV}, []byte(c.text))
		if !assert.NoError(t, err, "%q", c.text) {
			continue
		}
		assert.Equal(t, c.want, printed(t, c.layout, data.Bytes), "%q", c.text)
		assert.Contains(t, strings.Join(data.Notes, "\n"), c.note, "%q", c.text)
		assert.Equal(t, c.note == "", data.Notes == nil, "%q has the notes %q", c.text, data.Notes)
	}
}

func TestTextThatCouldBeMisread(t *testing.T) {
	for _, c := range []struct {
		layout     *Layout
		text, want string
	}{
		{floats, "", "no numbers"},
		{floats, "x,y\n", "no numbers"},
		{floats, "\x00\x00\x80\x3f\x00\x00\x00\x40", "not UTF-8 or UTF-16"},
		{floats, "PK\x03\x04\x00\x00", "zip"},
		{floats, "1,5\n2,25", `line 1: "1,5" could be one number with a decimal comma`},
		{floats, "value\n1\n2,5", `line 3: "2,5" could be one number with a decimal comma`},
		{floats, "1,5 2,5", "not one number"},
		{floats, "1,234;2,500", "decimal comma or a thousands separator"},
		{floats, "1.250;980", "decimal point or a thousands separator"},
		{floats, "1.234,5;2", "no thousands separators"},
		{floats, "1,5;2.5", "has a comma, but"},
		{floats, "[1,2;3,4]", "decimal comma or separate two numbers"},
		{floats, "1,234.5\n980.25", "thousands"},
		{integers, "1,000", "thousands"},
		{integers, "1 000\n2 500", "thousands"},
		{integers, "980\n1,250", "thousands"},
		{integers, "1.000\n2.000", "thousands"},
		{floats, "1,,3", "line 1: a cell is empty"},
		{floats, ",2,3", "is empty"},
		{floats, ",2,3\n4,5,6", "line 1: the first cell is empty"},
		{floats, "1,2,3\n,5,6", "line 2: a cell is empty"},
		{floats, "1,2,3\n4,5,", "line 2: a cell is empty"},
		{floats, "1,2,\n4,5,6", "line 1: a cell is empty"},
		{floats, "1\t\t3\n4\t5\t6", "line 1: a cell is empty"},
		{floats, "1\t\t3\n\t5\t6", "is empty"},
		{floats, "a\tb\tc\n1\t\t3", "empty"},
		{floats, "1\n\"\"\n3", "line 2: a cell is empty"},
		{floats, "a,b,c\n1,2,\n4,5,", `the column "c" is empty`},
		{floats, "a,b,c\n1,2,3\n4,5", "line 3: got 2 numbers under a header of 3"},
		{floats, ",x\n0,1.5\n1,2.5", "index=False"},
		{floats, ",0\n0,1.5\n1,2.5", "index=False"},
		{floats, "1\n#N/A\n3", "line 2: \"#N/A\" stands for a missing value"},
		{floats, "NA\n2", "line 1: \"NA\" stands for a missing value"},
		{floats, "-\n2", "line 1: \"-\" stands for a missing value"},
		{floats, "1O\n2", `line 1: "1O" is not a number`},
		{floats, "1,x,3\n4,5,6", "line 1: \"1,x,3\" has both numbers and words"},
		{floats, "1,x,y\n4,5,6", "both numbers and words"},
		{floats, "1,x,3\n1,2,y\n4,5,6", "line 2"},
		{floats, "1 2 oops\n4", "both numbers and words"},
		{floats, "value\nabout 1.5\n2", "both numbers and words"},
		{floats, "x 2\n4 5", "both numbers and words"},
		{floats, "1\n2\ntotal", `line 3: "total" is not a number`},
		{floats, "name,v\nann,1\nbob,2", `line 2: "ann" is not a number`},
		{floats, "[1 2 ... 9]", `"..." is not a number`},
		{floats, "5%\n6%", `"5%" is not a number`},
		{floats, "(5)\n6", `"(5)"`},
		{integers, "1\n\n-2", "line 3: at [1]: -2 is out of range for u32"},
		{vec3s, "1,2,3,0\n4,5,6,0\n7,8,9,0", "a row has 4 numbers, but vec3<f32> takes 3"},
		{vec3s, "1 2 3\n4\n5 6 7", "line 2: got 1 number"},
	} {
		_, err := c.layout.Decode(Source{Buffer: "data", Format: CSV}, []byte(c.text))
		assert.ErrorContains(t, err, c.want, "%q", c.text)
	}
}
