package texturecases

import (
	"fmt"
	"slices"

	model "github.com/vkcompute/vkcompute/internal/testrig/texturemodel"
)

type trap struct {
	Kind       string `json:"kind"`
	Variable   string `json:"variable"`
	Texel      []int  `json:"texel"`
	Level      int    `json:"level"`
	Invocation []int  `json:"invocation"`
}

func trapCases() []*sketch {
	return []*sketch{
		trapAt("load", "past_the_end", model.Line, place{at: model.Point{13}}),
		trapAt("load", "past_its_level", model.Plane, place{model.Point{3, 1}, 1}),
		trapAt("load", "no_such_level", model.Plane, place{level: 3}),
		trapAt("load", "no_such_layer", model.Array, place{model.Point{1, 1, 3}, 1}),
		trapAt("load", "past_its_level", model.Volume, place{model.Point{1, 0, 3}, 1}),
		trapAt("depth_load", "negative", model.Plane, place{at: model.Point{2, -1}}),
		trapAt("storage_load", "past_the_end", model.Plane, place{at: model.Point{6, 5}}),
		trapAt("store", "negative", model.Line, place{at: model.Point{-3}}),
		trapAt("store", "past_the_end", model.Plane, place{at: model.Point{7, 4}}),
		trapAt("store", "negative_layer", model.Array, place{at: model.Point{4, 2, -1}}),
		trapAt("store", "past_the_end", model.Volume, place{at: model.Point{4, 3, 5}}),
		trapAt("store_in_function", "past_the_end", model.Plane, place{at: model.Point{70000, 1}}),
		trapAt("atomic", "past_the_end", model.Plane, place{at: model.Point{1, 5}}),
	}
}

// trapAt has one invocation stray, among others that stay in range.
func trapAt(access, fault string, d model.Dimension, stray place) *sketch {
	const culprit = 6
	s := newSketch(fmt.Sprintf("trap/%s/%s/%s", access, d, fault), 0)
	s.Checked = new(true)
	s.ExpectTrap = &trap{Kind: "bounds", Variable: "t", Texel: stray.at[:], Level: stray.level, Invocation: []int{culprit}}
	size, levels := sizeOf(d)
	format, isSampled := map[string]model.Format{"load": "rgba8unorm", "depth_load": "depth16unorm"}[access]
	if !isSampled {
		format, levels = "r32uint", 1
	}
	t := model.New(format, d, size, levels)
	places := slices.Insert(s.inside(t), culprit, stray)
	s.threads = len(places)
	at, _ := s.placeInputs(d, places)
	if d.Arrayed() {
		at = "at, layer"
	}
	unseen := func(int) model.Value { return model.Value{} }
	switch access {
	case "load", "depth_load":
		s.sampled("t", t)
		s.input("level", "i32", func(i int) []float64 { return floats(places[i].level) })
		s.output(texelType(format), "textureLoad(t, "+at+", level)", 0, unseen)
	case "storage_load":
		s.storage("t", "read", t)
		s.output("vec4u", "textureLoad(t, "+at+")", 0, unseen)
	case "store":
		s.storage("t", "write", t)
		s.do("textureStore(t, %s, vec4(i));", at)
	case "store_in_function":
		s.storage("roomy", "write", model.New(format, d, model.Point{9, 9, 1}, 1))
		s.storage("t", "write", t)
		s.globals = append(s.globals, "fn mark(image: texture_storage_2d<r32uint, write>, at: vec2i) { textureStore(image, at, vec4(1)); }")
		s.do("mark(roomy, vec2(8));\nmark(t, at);")
	default:
		s.storage("t", "atomic", t)
		s.do("textureAtomicAdd(t, %s, 1);", at)
	}
	return s
}
