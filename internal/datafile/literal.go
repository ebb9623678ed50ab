package datafile

import (
	"errors"
	"strconv"
	"strings"
)

// literal reads the subset of Python in which a .npy header is written.
// Values are string, int, bool, []any for a tuple or list, and map[string]any.
type literal struct{ rest string }

const maxLiteralDepth = 64

var errHeader = errors.New("its .npy header is damaged. Fix: save it again with numpy.save")

func (p *literal) take(token string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(p.rest), token)
	p.rest = rest
	return ok
}

func (p *literal) value(depth int) (any, error) {
	switch {
	case depth > maxLiteralDepth:
		return nil, errHeader
	case p.take("True"):
		return true, nil
	case p.take("False"):
		return false, nil
	case p.take("'"), p.take("u'"):
		return p.text("'")
	case p.take(`"`):
		return p.text(`"`)
	case p.take("("):
		return p.items(")", depth)
	case p.take("["):
		return p.items("]", depth)
	case p.take("{"):
		return p.dictionary(depth)
	}
	rest := strings.TrimLeft(p.rest, "0123456789")
	n, err := strconv.Atoi(p.rest[:len(p.rest)-len(rest)])
	if err != nil {
		return nil, errHeader
	}
	p.rest = strings.TrimPrefix(rest, "L") // Python 2's long integers
	return n, nil
}

func (p *literal) text(quote string) (any, error) {
	text, rest, ok := strings.Cut(p.rest, quote)
	if !ok {
		return nil, errHeader
	}
	p.rest = rest
	return text, nil
}

func (p *literal) items(end string, depth int) ([]any, error) {
	var items []any
	for !p.take(end) {
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
		if !p.take(",") && !p.take(":") && !strings.HasPrefix(p.rest, end) {
			return nil, errHeader
		}
	}
	return items, nil
}

func (p *literal) dictionary(depth int) (any, error) {
	items, err := p.items("}", depth)
	if err != nil || len(items)%2 != 0 {
		return nil, errHeader
	}
	dictionary := map[string]any{}
	for i := 0; i < len(items); i += 2 {
		key, _ := items[i].(string)
		dictionary[key] = items[i+1]
	}
	return dictionary, nil
}
