package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

func (p port) isSampler() bool {
	return p.layout.Kind == spirv.Sampler || p.layout.Kind == spirv.ComparisonSampler
}

// samplerWords has WebGPU's spellings too.
var samplerWords = map[string]any{
	"nearest": texture.Nearest, "linear": texture.Linear,
	"clamp": texture.Clamp, "clamp-to-edge": texture.Clamp, "repeat": texture.Repeat, "mirror": texture.Mirror, "mirror-repeat": texture.Mirror,
	"never": texture.Never, "less": texture.Less, "equal": texture.Equal, "less-equal": texture.LessEqual, "greater": texture.Greater,
	"not-equal": texture.NotEqual, "greater-equal": texture.GreaterEqual, "always": texture.Always,
}

const comparisonWords = "less, less-equal, greater, greater-equal, equal, not-equal, always or never"

// samplerForm says what --in takes for a sampler.
func samplerForm(p port) string {
	form := "a filter (nearest or linear) and an address mode (clamp, repeat or mirror)"
	if p.layout.Kind == spirv.ComparisonSampler {
		return "a test (" + comparisonWords + "), " + form + ", as in --in " + p.name + "=less,linear,clamp"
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

// parseSampler reads words in any order. Address modes are for the axes in turn, and the last is for the rest.
func parseSampler(p port, text string) (sampler texture.Sampler, err error) {
	var filters, tests int
	var modes []texture.Address
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		switch value := samplerWords[strings.ReplaceAll(strings.ToLower(word), "_", "-")].(type) {
		case texture.Filter:
			sampler.Filter, filters = value, filters+1
		case texture.Address:
			modes = append(modes, value)
		case texture.Compare:
			sampler.Compare, tests = value, tests+1
		default:
			return sampler, usagef("--in %s: %q does not describe a sampler%s. Fix: give %s",
				p.name, word, suggest.Hint(word, slices.Sorted(maps.Keys(samplerWords))), samplerForm(p))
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
	for axis, mode := range []*texture.Address{&sampler.U, &sampler.V, &sampler.W} {
		if len(modes) > 0 {
			*mode = modes[min(axis, len(modes)-1)]
		}
	}
	return sampler, nil
}
