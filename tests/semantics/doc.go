// Package semantics tests the behaviour that docs/semantics.md describes, through the public API.
//
// Most tests run on each of three shared devices, tuned so that small data takes every path through the engine.
// The property tests compare random work with a model in plain Go; they have a fixed seed, which -rapid.seed=0 makes
// random.
package semantics
