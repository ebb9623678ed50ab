package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/samplerword"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

func (p port) isSampler() bool {
	return p.layout.Kind == spirv.Sampler || p.layout.Kind == spirv.ComparisonSampler
}

// samplerForm says what --in takes for a sampler.
func samplerForm(p port) string {
	form := "a filter (nearest or linear) and an address mode (clamp, repeat or mirror)"
	if p.layout.Kind == spirv.ComparisonSampler {
		return "a test (" + samplerword.Compares.String() + "), " + form + ", as in --in " + p.name + "=less,linear,clamp"
	}
	return form + ", as in --in " + p.name + "=linear,clamp"
}

// matchSampler checks a sampler's flags, and says what is missing from them.
func (d *dataFlags) matchSampler(p port) (missing string, err error) {
	if _, hasSize := d.size[p.name]; hasSize {
		return "", usagef("--size %s: a sampler has no size", p.name)
	}
	words, given := d.in[p.name]
	if !given && !p.needsData {
		return "", nil
	} else if !given {
		return fmt.Sprintf("%s (%s) is not described. Fix: give %s", p.name, p.layout.Name, samplerForm(p)), nil
	}
	_, err = parseSampler(p, words)
	return "", err
}

// parseSampler reads words in any order. Address modes are for the axes in turn.
func parseSampler(p port, text string) (sampler texture.Sampler, err error) {
	var filters, tests int
	var modes []texture.Address
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		if filter, found := samplerword.Filters.Find(word); found {
			sampler.Filter, filters = filter, filters+1
		} else if mode, found := samplerword.Addresses.Find(word); found {
			modes = append(modes, mode)
		} else if test, found := samplerword.Compares.Find(word); found {
			sampler.Compare, tests = test, tests+1
		} else {
			known := slices.Concat[[]string](samplerword.Filters, samplerword.Addresses, samplerword.Compares[1:])
			return sampler, usagef("--in %s: %q does not describe a sampler%s. Fix: give %s", p.name, word, suggest.Hint(word, known), samplerForm(p))
		}
	}
	problem := ""
	switch compares := p.layout.Kind == spirv.ComparisonSampler; {
	case filters+tests+len(modes) == 0:
		problem = "it is empty"
	case filters > 1:
		problem = "it has more than one filter"
	case len(modes) > 3:
		problem = "it has more address modes than the three axes"
	case compares && tests != 1:
		problem = "a sampler_comparison needs exactly one test"
	case !compares && tests > 0:
		problem = "only a sampler_comparison takes a test"
	}
	if problem != "" {
		return sampler, usagef("--in %s: %s. Fix: give %s", p.name, problem, samplerForm(p))
	}
	samplerword.SetAddresses(&sampler, modes)
	return sampler, nil
}
