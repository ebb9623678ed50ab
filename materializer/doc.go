// Package materializer runs artifacts: files that hold one or more shaders, the values that they share, and their
// grids. A host loads an artifact once and submits it many times.
//
// [Load] verifies a file and compiles it for a device, which gives an [Instance]. Put the inputs in [Bindings], as slices
// or resident buffers, and pass them to [Instance.Submit]. [Submission.Wait] then gives the outputs, in a [Completion].
// To read a file without a device, use [Decode], and later [Artifact.Materialize].
//
// An artifact's shaders, called modules, run in order and pass their values on without leaving the device. If any module
// traps, nothing is returned and resident buffers keep their contents. A module cannot use textures.
//
// An instance keeps no state between submissions. If its device is lost, recover the device and materialize the
// artifact again.
//
// [Pack] and "vkc pack" write artifacts. The envelopes and bare target modules that vyre's compiler writes are read too.
// docs/artifacts.md has examples.
package materializer
