// Package engine is the one path by which work reaches a device. It wires its parts together and closes them.
//
// A dispatch, a batch, a replay and a transfer are all a list of steps. Each part below imports only those after it:
//
//   - results keeps the outputs of started jobs until they are awaited.
//   - submission takes a job, which is one run of a plan, to the device and back.
//   - printing hands what kernels have printed to the caller's code.
//   - admission shares out places in flight and memory, from one ledger.
//   - profiling adds up the times of a profile.
//   - plan turns the steps into commands, with no device.
//   - programs makes and caches kernels.
//   - emptydraw records the draw that SwiftShader needs before a kernel samples a cube.
//   - resources holds resident buffers and textures.
//   - device is the open Vulkan device, its health, and the calls that are using it.
//
// An [Engine] is one generation of a device. Once it is lost or closed it stays so.
package engine
