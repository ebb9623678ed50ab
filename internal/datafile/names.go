package datafile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv"
)

// maxNamedColumns bounds the numbers of an element that are looked up by name. Larger elements go by position.
const maxNamedColumns = 1024

// picker finds the columns that a buffer takes among the titles of a header, or the fields of a record.
type picker struct {
	Source
	element *node
	// wanted has the scalars and vectors of an element.
	wanted []part
}

// part has the ways to title a scalar or a vector, best first. Each has a name for every component. They are not mixed,
// since "a,x,y,z" is no vector with an alpha.
type part [][]string

func (l *Layout) newPicker(source Source) *picker {
	p := &picker{Source: source, element: l.record()}
	switch {
	case l.tail != nil && l.root.count > 0: // members and then an array: no row stands for an element
		p.element = l.tail.elem
		return p
	case l.tail != nil:
		p.element = l.tail.elem
	}
	switch {
	case p.element == l.root && p.element.count == 1 && l.root.members == nil, p.element.count > maxNamedColumns:
	case p.element.count == 1:
		p.wanted = []part{{{source.Buffer}}}
		for n := l.root; n != nil; n = n.elem { // as in a GLSL block, the name may be a member's
			for ; n.members != nil; n = n.members[0].node {
				p.wanted[0] = append(p.wanted[0], []string{n.members[0].name})
			}
		}
	default:
		p.addNames(p.element, "")
	}
	return p
}

func (p *picker) addNames(n *node, path string) {
	switch {
	case n.Kind == spirv.Vector && n.Len <= 4:
		p.wanted = append(p.wanted, p.vectorNames(path, int(n.Len)))
	case n.elem != nil:
		length, inner := n.shape()
		for i := range length {
			p.addNames(inner, fmt.Sprintf("%s[%d]", path, i))
		}
	case n.members != nil:
		for _, m := range n.members {
			p.addNames(m.node, strings.TrimPrefix(path+"."+m.name, "."))
		}
	default:
		p.wanted = append(p.wanted, part{{path}})
	}
}

// vectorNames lets a member have only one set of bare letters, or a position and a colour could take each other's.
func (p *picker) vectorNames(path string, length int) (ways part) {
	for _, components := range []string{".x .y .z .w", ".r .g .b .a", "[0] [1] [2] [3]"} {
		names := strings.Fields(components)[:length]
		for i, name := range names {
			names[i] = cmp.Or(path, p.Buffer) + name
		}
		ways = append(ways, names)
	}
	axes, channels := []string{"x", "y", "z", "w"}[:length], []string{"r", "g", "b", "a"}[:length]
	switch {
	case path == "" && colourName.MatchString(p.Buffer):
		ways = append(ways, channels, axes)
	case path == "":
		ways = append(ways, axes, channels)
	case colourName.MatchString(path):
		ways = append(ways, channels)
	default:
		ways = append(ways, axes)
	}
	return ways
}

var colourName = regexp.MustCompile(`(?i)colou?r|rgb`)

// fold makes names comparable across conventions: "Unit price", unit_price and unitPrice. "Price %" is another quantity.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// header is the titles of a table's columns, indexed by their folded form.
type header struct {
	titles []string
	folded map[string][]int
}

func newHeader(titles []string) header {
	h := header{titles, map[string][]int{}}
	for i, title := range titles {
		h.folded[fold(title)] = append(h.folded[fold(title)], i)
	}
	return h
}

// find gives the columns that match a name. An exact match beats a loose one.
func (h header) find(name string) []int {
	loose := h.folded[fold(name)]
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		if found := slices.DeleteFunc(slices.Clone(loose), func(i int) bool { return !same(h.titles[i], name) }); len(found) > 0 {
			return found
		}
	}
	if fold(name) == "" {
		return nil
	}
	return loose
}

// namesOf gives the first way to title a part that the header has in full, outside the columns that are taken.
func (h header) namesOf(ways part, taken []int) []string {
	for _, names := range ways {
		if !slices.ContainsFunc(names, func(name string) bool { found := h.find(name); return found == nil || slices.Contains(taken, found[0]) }) {
			return names
		}
	}
	return nil
}

// sought lists what to look for: the element's parts, or the titles that the user gave, with commas between them.
func (p *picker) sought(h header) []part {
	switch {
	case p.Columns == "":
		return p.wanted
	case slices.Contains(h.titles, p.Columns), p.element.count == 1 && h.find(p.Columns) != nil:
		return []part{{{p.Columns}}}
	}
	var parts []part
	for name := range strings.SplitSeq(p.Columns, ",") {
		parts = append(parts, part{{strings.TrimSpace(name)}})
	}
	return parts
}

// pick gives the column of each number of a row, or nil if the titles do not name them all.
func (p *picker) pick(titles []string) ([]int, error) {
	h := newHeader(titles)
	var columns, taken []int
	var twice error
	for _, ways := range p.sought(h) {
		names := h.namesOf(ways, taken)
		if names == nil {
			return nil, nil
		}
		for _, name := range names {
			found := h.find(name)
			if len(found) > 1 {
				twice = remedy.Errorf("rename one", "columns %d and %d are both named %s", found[0]+1, found[1]+1, excerpt(titles[found[0]]))
			}
			columns = append(columns, found[0])
		}
		if p.Columns == "" { // the user may pick a column twice
			taken = columns
		}
	}
	switch each := int(p.element.count); {
	case p.Columns == "" && repeats(titles, columns):
		return nil, nil
	case len(columns)%each != 0:
		return nil, remedy.Errorf("name them all, as in #a,b,c", "#%s picks %s, but %s takes %d",
			p.Columns, plural(len(columns), "column"), p.element.Name, each)
	}
	return columns, twice
}

// repeats spots a row of several elements, such as "x,y,x2,y2" or "x,y,vx,vy".
func repeats(titles []string, columns []int) bool {
	each := len(columns)
	if each < 2 || len(titles) == each || len(titles)%each != 0 || !inOrder(columns) {
		return false
	}
	var prefix string
	for i, title := range titles {
		before, found := strings.CutSuffix(strings.TrimRight(fold(title), "0123456789"), fold(titles[i%each]))
		if i%each == 0 {
			prefix = before
		}
		if !found || before != prefix {
			return false
		}
	}
	return true
}

func inOrder(columns []int) bool {
	for i, column := range columns {
		if column != i {
			return false
		}
	}
	return true
}

// checkOrder refuses titles that name some members, and would put them in the wrong place if they went by position.
func (p *picker) checkOrder(titles []string) error {
	members, each := p.element.members, int(p.element.count)
	for i, title := range titles {
		at := slices.IndexFunc(members, func(m member) bool { return strings.EqualFold(m.name, title) })
		switch {
		case at < 0:
		case len(titles) == len(members) && !strings.EqualFold(members[i].name, title),
			p.wanted != nil && members[at].count == 1 && len(titles)%each == 0 && uint64(i%each) != members[at].first &&
				p.element.memberAt(uint64(i%each)).name != title:
			return remedy.Errorf("name every column after its member, or "+p.howToPick(titles),
				"column %d is named %s, which is member %d of %s, but it %s", i+1, excerpt(title), at+1, p.element.Name, p.lacks(titles))
		}
	}
	return nil
}

// missing is the first name that no title has.
func (p *picker) missing(titles []string) string {
	h := newHeader(titles)
	absent := func(name string) bool { return h.find(name) == nil }
	for _, ways := range p.sought(h) {
		if h.namesOf(ways, nil) != nil {
			continue
		}
		nearest := max(0, slices.IndexFunc(ways, func(names []string) bool { return !absent(names[0]) }))
		return ways[nearest][slices.IndexFunc(ways[nearest], absent)]
	}
	return ""
}

// lacks continues a sentence about a file whose titles pick nothing.
func (p *picker) lacks(titles []string) string {
	if name := p.missing(titles); name != "" {
		return "has no column named " + excerpt(name)
	}
	return "has no column of its own for each number of " + p.element.Name
}

// howToPick is the remedy for titles that pick nothing.
func (p *picker) howToPick(titles []string) string {
	named := slices.DeleteFunc(slices.Clone(titles), func(title string) bool { return title == "" })
	each := min(int(p.element.count), len(named))
	example := strings.Join(named[len(named)-each:], ",")
	if name := p.missing(titles); each == 1 && name != "" {
		if i := slices.IndexFunc(named, func(title string) bool {
			return strings.Contains(fold(title), fold(name)) || suggest.Hint(name, []string{title}) != ""
		}); i >= 0 {
			example = named[i]
		}
	}
	return fmt.Sprintf("pick from %s, as in --in '%s=@%s#%.200s'", listed(named), p.Buffer, p.Path, example)
}

// errUnpicked is the error for titles that pick nothing.
func (p *picker) errUnpicked(titles []string) error {
	if len(titles) == 0 {
		return remedy.Errorf("add one, or leave out #"+p.Columns, "it has no header that names its columns")
	}
	return remedy.Errorf(p.howToPick(titles), "it %s", p.lacks(titles))
}

// describe notes which columns were read, unless they all were, in order.
func (p *picker) describe(data *Data, titles []string, columns []int) {
	var taken []string
	for _, column := range columns {
		taken = append(taken, titles[column])
	}
	switch {
	case p.Columns != "":
	case len(columns) == 1 && len(titles) > 1:
		data.notef("has %d columns, of which only %s is read", len(titles), listed(taken))
	case len(columns) < len(titles):
		data.notef("has %d columns, of which only %s are read", len(titles), listed(taken))
	case !inOrder(columns):
		data.notef("has its columns matched by name, in the order %s", listed(taken))
	}
}

// describeUnpicked notes that the columns go by position, where their titles might have picked some.
func (p *picker) describeUnpicked(data *Data, titles []string) {
	switch {
	case p.wanted == nil || len(titles) == 0:
	case len(titles) > int(p.element.count):
		data.notef("%s. It has %d columns, which are read row by row into one array. If that is not meant, %s",
			p.lacks(titles), len(titles), p.howToPick(titles))
	case len(titles) == 1:
		data.notef("%s, so its only column is read", p.lacks(titles))
	default:
		data.notef("%s, so its columns fill %s in their order", p.lacks(titles), p.element.Name)
	}
}

func listed(titles []string) string {
	const most = 12
	var quoted []string
	for _, title := range titles[:min(len(titles), most)] {
		quoted = append(quoted, excerpt(title))
	}
	if len(titles) > most {
		quoted = append(quoted, "and "+strconv.Itoa(len(titles)-most)+" more")
	}
	return strings.Join(quoted, ", ")
}
