package materializer

import (
	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
)

// vyre's host and its reference pack 16-bit elements, but its WGSL gives each a whole word.
// These kernels convert on the device, before and after such a module.
const halvesSource = `
@group(0) @binding(0) var<storage> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> result: array<u32>;

override extend_sign = false;

@compute @workgroup_size(64)
fn widen(@builtin(global_invocation_id) id: vec3u) {
	let element = extractBits(source[id.x / 2], 16 * (id.x % 2), 16);
	result[id.x] = select(element, u32(extractBits(i32(element), 0, 16)), extend_sign);
}

@compute @workgroup_size(64)
fn narrow(@builtin(global_invocation_id) id: vec3u) {
	let high = select(result[id.x] >> 16, source[2 * id.x + 1], 2 * id.x + 1 < arrayLength(&source));
	result[id.x] = insertBits(source[2 * id.x], high, 16, 16);
}
`

type halfKernels struct {
	widen  map[model.Halves]*vkcompute.Kernel
	narrow *vkcompute.Kernel
}

func (in *Instance) compileHalfKernels() (kernels halfKernels, err error) {
	kernels.widen = map[model.Halves]*vkcompute.Kernel{}
	for halves, extend := range map[model.Halves]float64{model.UnsignedHalves: 0, model.SignedHalves: 1} {
		kernels.widen[halves], err = in.compile(halvesSource, vkcompute.WithEntry("widen"), vkcompute.WithConstant("extend_sign", extend))
		if err != nil {
			return kernels, err
		}
	}
	kernels.narrow, err = in.compile(halvesSource, vkcompute.WithEntry("narrow"))
	return kernels, err
}
