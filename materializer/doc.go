// Package materializer runs artifacts: files that hold one or more shaders, the values that they share, and their
// grids. A host loads an artifact once and submits it many times.
//
// Three formats are read: vkcompute's own, which [Pack] and "vkc pack" write; the envelopes of vyre's compiler; and
// vyre's bare target modules.
//
// [Decode] verifies a file and gives an [Artifact]. [Artifact.Materialize] compiles that for a device and gives an
// [Instance]; [Load] does both. [Instance.Submit] queues all modules in one submit, with [Bindings] that supply the
// values from the host or from resident buffers, and [Submission.Wait] gives the [Completion]. Values pass between
// modules on the device. If any module traps, nothing is returned and resident buffers keep their contents.
//
// An instance keeps no state between submissions. It belongs to one generation of its device: once that is lost it
// refuses everything, and the artifact must be materialized again.
package materializer
