package datafile

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

func decodePrices(l *Layout, columns, text string) (Data, error) {
	return l.Decode(Source{Buffer: "price", Path: "f.csv", Format: CSV, Columns: columns}, []byte(text))
}

func TestExportsGiveTheNamedColumn(t *testing.T) {
	for name, text := range map[string]string{
		"plain":          "item,date,price\nbolt,2024-03-04,1234.5\nnut,2024-04-05,-20.25\n",
		"Excel":          "\ufeffItem,Price,Note\r\n\"bolt, 5\"\" (steel)\",1234.5,\"two\nlines\"\r\nnut #4,-20.25,\r\n,,\r\n",
		"German Excel":   "Artikel;Datum;Price\nGr\xf6\xdfe 1,5;04.03.2024;1234,5\nMutter;05.04.2024;-20,25\n",
		"declared":       "sep=|\nitem|price\na;b|1234,5\nc,d|-20,25\n",
		"Sheets":         "price,item\n\"1234,5\",a\n\"-20,25\",b",
		"French":         "item;price\na;1\u202f234,5\nb;-20,25",
		"Swiss":          "item;price\na;1'234.50\nb;-20.25",
		"tabs":           "item\tprice\t\nhex bolt\t1234.5\t\n\t-20.25\t\n",
		"titles":         "Price,,\nExported,2024-05-01,\n,,\nitem,\"unit\ncost\",price\nbolt,1,1234.5\nnut,2,-20.25\n",
		"pandas":         ",price\n0,1234.5\n1,-20.25\n",
		"write.csv":      "\"\",\"item\",\"price\"\n\"1\",NA,1234.5\n\"2\",\"nut\",-20.25\n",
		"write.table":    "\"qty\" \"price\"\n\"1\" 3 1234.5\n\"2\" 4 -20.25\n",
		"Export-Csv":     "#TYPE System.Object\n\"Item\",\"Price\"\n\"bolt\",\"1234.5\"\n\"nut\",\"-20.25\"\n",
		"Format-Table":   "\nItem  Price\n----  -----\nbolt 1234.5 \nnut  -20.25\n",
		"Markdown":       "| item | price |\n| --- | ---: |\n| bolt | 1234.5 |\n| nut | -20.25 |\n",
		"row numbers":    "#,price\n1,1234.5\n2,-20.25\n",
		"order numbers":  "order,price\n#1001,1234.5\n#1002,-20.25\n",
		"comments":       "item,price\n# checked, twice\nbolt,1234.5\n// more\nnut,-20.25\n",
		"units":          "t,price\ns,USD\n1,1234.5\n2,-20.25\n",
		"totals":         "item,qty,price\nbolt,1,1234.5\nnut,2,-20.25\n\nGrand Total,,1214.25\n",
		"gaps beside":    "qty,price,weight\n,1234.5,N/A\n3,-20.25,\n",
		"inches":         "item,price\n5\" bolt,1234.5\n3\" nut,-20.25\n",
		"curly text":     "item,price\n“Big” bolt,1234.5\n\"a “b”, c\",-20.25\n",
		"curly quoting":  "“item”,“price”\n“a, b”,“1234.5”\n“c”,“-20.25”\n",
		"exact wins":     "Price,price\nhigh,1234.5\nlow,-20.25\n",
		"comma in title": "cost, net;price\n1,5;1234,5\nx;-20,25\n",
	} {
		for _, columns := range []string{"", "price"} {
			data, err := decodePrices(floats, columns, text)
			if assert.NoError(t, err, name) {
				assert.Equal(t, "1234.5 -20.25", printed(t, floats, data.Bytes), name)
				assert.True(t, columns != "" || data.Notes != nil, "%s needs a note", name)
			}
		}
	}
}

func TestColumnsGoByName(t *testing.T) {
	block := NewLayout(&spirv.Type{Kind: spirv.Struct, Name: "Block", Fields: []spirv.Field{{Name: "cost", Type: arrayType(f32, 4)}}})
	vertex := NewLayout(&spirv.Type{Kind: spirv.Struct, Name: "Vertex", Size: 32,
		Fields: []spirv.Field{{Name: "color", Type: vec3}, {Name: "at", Type: vec3, Offset: 16}}})
	for _, c := range []struct {
		layout                    *Layout
		columns, text, want, note string
	}{
		{points, "", "y,x\n1,2", "2 1", `in the order "x", "y"`},
		{points, "", "name;Y;X\na;1;2\nb;3;4", "2 1 4 3", `only "X", "Y" are read`},
		{NewLayout(point), "", "y,x\n1,2", "2 1", "by name"},
		{points, "", "u,v\n1,2", "1 2", `no column named "x", so its columns fill Point in their order`},
		{particles, "", "id,x,y,z\n7,1,2,3", "1 2 3 7", "by name"},
		{particles, "", "ID,position_z,Position Y,positionX\n7,3,2,1", "1 2 3 7", "by name"},
		{particles, "", "id,position[2],position[1],position[0]\n7,3,2,1", "1 2 3 7", "by name"},
		{vec2s, "", "x,y,price_x,price_y\n1,2,3,4", "3 4", "only"},
		{vec2s, "", "x,y,x2,y2\n1,2,3,4", "1 2 3 4", "row by row"},
		{vec2s, "", "x,y,vx,vy\n1,2,3,4", "1 2 3 4", "row by row"},
		{vertex, "", "x,y,z,r,g,b\n1,2,3,4,5,6", "4 5 6 1 2 3", "by name"},
		{vertex, "", "r,g,b,x,y,z\n1,2,3,4,5,6", "1 2 3 4 5 6", "heading"},
		{NewLayout(&spirv.Type{Kind: spirv.Vector, Size: 16, Elem: f32, Len: 4, Stride: 4}), "", "a,x,y,z\n1,2,3,4", "1 2 3 4", "heading"},
		{vec2s, "", "price_x,x,y\n1,2,3", "2 3", `only "x", "y"`},
		{floats, "", "price, in USD\n1\n2", "1 2", "heading"},
		{floats, "", "item\tprice\na\t1.234\nb\t980", "1.234 980", "could separate thousands"},
		{floats, "", "Price, by month\n1,2,3\n4,5,6", "1 2 3 4 5 6", "do not fit its rows"},
		{floats, "", "   qty  price\n0    3   12.5\n1    4   20.5", "0 3 12.5 1 4 20.5", "do not fit its rows"},
		{floats, "", "cost,price %\n1,2", "1 2", `no column named "price"`},
		{floats, "", "cost\n1\n2", "1 2", `no column named "price", so its only column is read`},
		{vec2s, "", "Y (m),X (m)\n1,2", "1 2", "in their order"},
		{floats, "", "item,price\n```a,5\n#b,6\n# c,7", "5 6", "line 4 that starts with #, and is read as a comment"},
		{vec2s, "lon, lat", "city,lat,lon\nRome,41.9,12.5", "12.5 41.9", ""},
		{block, "", "item,cost\na,1", "1", `only "cost"`},
		{floats, "", "id,qty,Price (USD)\n1,3,10", "1 3 10", `no column named "price". It has 3 columns`},
		{floats, "", "id,Price (USD),qty\n1,3,10", "1 3 10", `--in 'price=@f.csv#Price (USD)'`},
		{floats, "Price (USD)", "id,qty,Price (USD)\n1,3,10\n2,4,20", "10 20", "heading"},
		{floats, "cost, net", "item,\"cost, net\"\na,5", "5", ""},
		{floats, "2020", "country,2019,2020\nPeru,1,2", "2", ""},
		{floats, "1", ",0,1\n0,5,6\n1,7,8", "6 8", ""},
		{floats, "cost", "cost\n1\n2", "1 2", "heading"},
		{floats, "", "# t price\n1 5\n2 6", "1 5 2 6", "comment on line 1 that may name its columns"},
		{floats, "price", "# t price\n1 5\n2 6", "5 6", ""},
		{floats, "", "n,price,cost\na,\"1,234\",\"2,5\"", "1.234", "decimal marks"},
		{floats, "", "item,price\na,1\nb,2\nTotal Oil,5\nc,4", "1 2 5 4", "line 4 that may be a total"},
		{floats, "", "item,price\na,1\nb,2\nYhteensä,3", "1 2 3", "line 4 that may be a total"},
		{floats, "", "price\n1\n2\n4\n7", "1 2 4 7", "ends with the sums"},
		{floats, "", "0,1.5\n1,2.5\n2,3.5", "0 1.5 1 2.5 2 3.5", "counts the rows"},
		{floats, "", "n;price\na;1.234.567\nb;1.250\nc;0,125", "1234567 1250 0.125", `"." between thousands`},
		{floats, "", "n,price\na,\"1,234.50\"\nb,\"2,000\"\nTotal,\"3,234.50\"", "1234.5 2000", "totals"},
		{floats, "", "n;price\na;15\u00a0000\nb;1,250", "15000 1.25", "between thousands"},
		{floats, "", "1.234;980", "1.234 980", "could separate thousands"},
	} {
		data, err := decodePrices(c.layout, c.columns, c.text)
		if assert.NoError(t, err, "%q", c.text) {
			assert.Equal(t, c.want, printed(t, c.layout, data.Bytes), "%q", c.text)
			assert.Contains(t, strings.Join(data.Notes, "\n"), c.note, "%q", c.text)
		}
	}
}

func TestExportsThatCouldBeMisread(t *testing.T) {
	for _, c := range []struct {
		layout              *Layout
		columns, text, want string
	}{
		{floats, "", "item,cost\nbolt,1", `no column named "price". Fix: pick from "item", "cost", as in --in 'price=@f.csv#cost'`},
		{floats, "", "day,cost\n2024-03-04,1", `no column named "price"`},
		{floats, "", ",cost\n0,1.5", "#cost"},
		{floats, "cots", "cost,qty\n1,2", `no column named "cots". Fix: pick from "cost", "qty", as in --in 'price=@f.csv#cost'`},
		{floats, "2", "2,5\n3,4", "no header"},
		{floats, "", "price,item,price\n1,a,2", "columns 1 and 3 are both named"},
		{floats, "", "price\n\"\"\n2", "line 2: a cell is empty"},
		{floats, "", "item,price\n", "no rows"},
		{floats, "", "item,price\nbolt,\nnut,2", `line 2: the cell under "price" is empty`},
		{floats, "", "item,price\n\"a\nb\",1\nnut,#N/A", "line 4: under \"price\", \"#N/A\" stands for a missing value"},
		{floats, "", "item,price\nbolt,1,5\nnut,2,5", "has 3 cells under a header of 2"},
		{floats, "", "item,price,note\nbolt,1,5,\nnut,2,", "has 4 cells"},
		{floats, "", "item,price\n\"bolt,1\nnut,2\n\"pin\",3", "line 2: a quote is not closed"},
		{floats, "", "item,price\na,\"1,234\"\nb,980", "thousands"},
		{floats, "", "item,price\na,\"1,234.50\"\nb,\"2,5\"", "thousands"},
		{floats, "", "item;price\na;1.234\nb;980", "thousands"},
		{floats, "", "item;price\na;1.234.567\nb;0.5", "thousands"},
		{floats, "", "item,price\n,USD\na,1", "holds units"},
		{floats, "", "item\tqty\tprice\na\t2,5\t1.234", "has a comma, but"},
		{floats, "", "item,price\na,$5", "currency"},
		{floats, "", "item;price\na;(5,5)", "brackets"},
		{floats, "", "1;(5,5)", "brackets"},
		{floats, "", "item,price\na,2024-03-04", "a date"},
		{floats, "", "item,price\na,1\nb,2\nAverage,1.5", "line 4: \"Average,1.5\" looks like a total"},
		{floats, "", "item,price\na,1\nb,2\n,3", "looks like a total"},
		{floats, "", "item,price\na,1\nb,2\nEast Total,3\nc,5", "looks like a total"},
		{floats, "", "name,price\nAnna,5\nMax,5", "looks like a total"},
		{floats, "", "dish,price\nTea,2\nRice,3\nDim Sum,5", "looks like a total"},
		{floats, "", "item,price\nbolt,1\n\nitem,qty,price\npin,1,3", "line 4: \"item,qty,price\" has 3 cells"},
		{floats, "", "qty,price\n1,2,5\n3,4,5", "has 3 cells under a header of 2"},
		{floats, "", "region,item,price\nEast,a,1\nEast,b,2\nEast,Total,3\nWest,c,5", "looks like a total"},
		{vec2s, "x", "x,y\n1,2", "picks 1 column, but vec2<f32> takes 2"},
		{particles, "", "id,px,py,pz\n7,1,2,3", `column 1 is named "id"`},
		{points, "", "y,t\n1,2", `column 1 is named "y"`},
	} {
		_, err := decodePrices(c.layout, c.columns, c.text)
		assert.ErrorContains(t, err, c.want, "%q", c.text)
	}
}

func TestRecordFieldsGoByName(t *testing.T) {
	whole, err := particles.Decode(Source{Format: NPY}, fixture(t, "records-swapped"))
	require.NoError(t, err)
	ids, err := integers.Decode(Source{Buffer: "id", Format: NPY}, fixture(t, "records-swapped"))
	require.NoError(t, err)
	assert.Equal(t, "1 2 3 7", printed(t, particles, whole.Bytes))
	assert.Equal(t, "7", printed(t, integers, ids.Bytes))
	_, err = integers.Decode(Source{Format: NPY, Columns: "mass"}, fixture(t, "records-swapped"))
	assert.ErrorContains(t, err, `no column named "mass"`)
}

func TestPipesAreReadByWhatTheyHold(t *testing.T) {
	var npy bytes.Buffer
	require.NoError(t, integers.Encode(&npy, NPY, []byte{7, 0, 0, 0}))
	for contents, want := range map[string]string{
		"123\n": "123", "1 2 3": "1 2 3", "count\n4\n": "4", "\xff\xfe1\x00\n\x00": "1", "item,price\nhex bolt,5\n": "5", npy.String(): "7",
		"1\x00\x00\x00": "49", "333?": "1060320051", "Act 1 is on\n": "544498497 1936269361 175009568",
	} {
		data, err := integers.Decode(Source{Buffer: "price", Format: Unknown}, []byte(contents))
		if assert.NoError(t, err, "%q", contents) {
			assert.Equal(t, want, printed(t, integers, data.Bytes), "%q", contents)
		}
	}
	for _, contents := range []string{"1,,3", "item,cost\nhex bolt,5\n", "a;price\nx;$5\n", "price\n$5\n$6\n"} {
		_, err := integers.Decode(Source{Buffer: "price", Format: Unknown}, []byte(contents))
		assert.Error(t, err, "%q", contents)
	}
}

func TestRowMajorMatrixIsFilledByColumns(t *testing.T) {
	// Two columns of three numbers, kept as three rows.
	l := NewLayout(&spirv.Type{Kind: spirv.Matrix, Name: "mat3x2<f32>", Size: 24, Elem: vec2, Len: 3, Stride: 8, RowMajor: true})
	data, err := l.ParseList("1,2,3, 4,5,6")
	require.NoError(t, err)
	assert.Equal(t, "1 4 2 5 3 6", printed(t, floats, data.Bytes))
	assert.Equal(t, "1 2 3 4 5 6", printed(t, l, data.Bytes))
	assert.Equal(t, "1 2", printed(t, l, data.Bytes[:16]))
	assert.Equal(t, "[1].x", l.Path(3))

	var file bytes.Buffer
	require.NoError(t, l.Encode(&file, NPY, data.Bytes))
	assert.Contains(t, file.String(), "(2, 3)")
	flat, err := floats.Decode(Source{Format: NPY}, file.Bytes())
	require.NoError(t, err)
	assert.Equal(t, "1 2 3 4 5 6", printed(t, floats, flat.Bytes))
	again, err := l.Decode(Source{Format: NPY}, file.Bytes())
	require.NoError(t, err)
	assert.Equal(t, data.Bytes, again.Bytes)
}
