package casefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

type samplerSpec struct {
	variable
	Filter    string `json:"filter"`
	MipFilter string `json:"mip_filter"`
	// Address is a word, or a list with one for each axis.
	Address any    `json:"address"`
	Compare string `json:"compare"`
}

// The words stand in the order of package texture's constants.
var (
	filterWords  = []string{"nearest", "linear"}
	addressWords = []string{"clamp", "repeat", "mirror"}
	compareWords = []string{"", "never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"}

	webGPUWords = strings.NewReplacer("clamp-to-edge", "clamp", "mirror-repeat", "mirror", "-", "_")
)

// choose sets a constant by its word. With no word it is the first.
func choose[T ~uint8](constant *T, field, word string, words []string) error {
	i := slices.Index(words, webGPUWords.Replace(strings.ToLower(word)))
	if i < 0 && word != "" {
		return fmt.Errorf("%q is %q, and must be one of %s", field, word, strings.TrimPrefix(strings.Join(words, ", "), ", "))
	}
	*constant = T(max(i, 0))
	return nil
}

func (s *samplerSpec) build(binding *spirv.Binding) (arg vkcompute.Arg, err error) {
	var modes []string
	if s.Address != nil {
		modes = flatten(nil, []any{s.Address})
	}
	switch compares := binding.Type.Kind == spirv.ComparisonSampler; {
	case compares && s.Compare == "":
		return arg, fmt.Errorf(`%s is a sampler_comparison. Fix: give it a "compare", such as "less"`, binding.Name)
	case !compares && s.Compare != "":
		return arg, fmt.Errorf(`%s is no sampler_comparison. Fix: leave "compare" out`, binding.Name)
	case len(modes) > 3:
		return arg, errors.New(`"address" takes at most three modes`)
	}
	var sampler texture.Sampler
	err = errors.Join(choose(&sampler.Filter, "filter", s.Filter, filterWords), choose(&sampler.MipFilter, "mip_filter", s.MipFilter, filterWords),
		choose(&sampler.Compare, "compare", s.Compare, compareWords))
	for axis, mode := range []*texture.Address{&sampler.U, &sampler.V, &sampler.W} {
		if len(modes) > 0 && err == nil {
			err = choose(mode, "address", modes[min(axis, len(modes)-1)], addressWords)
		}
	}
	return vkcompute.Sampler(binding.Name, sampler), err
}
