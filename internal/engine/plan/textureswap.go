package plan

import "github.com/vkcompute/vkcompute/internal/engine/resources"

func SwapTexture(old, other *resources.Texture) Swap {
	return Swap{textures: &[2]*resources.Texture{old, other}}
}

func (r *Replay) swapTexture(of *Plan, views *[2]*resources.Texture, generation uint64) error {
	for _, view := range views {
		if _, err := view.Device(); err != nil {
			return err
		}
		if !view.IsWhole() {
			return swapError("swap whole textures; the recording's views of them follow", "it names a part of a texture")
		}
	}
	old, other := views[0], views[1]
	if old.Shape() != other.Shape() {
		return swapError("swap in one of the same shape, or record the batch again", "the texture is %+v, and the recorded one is %+v", other.Shape(), old.Shape())
	}
	return r.swapSpace(of, old.Buffer(), other.Buffer(), generation)
}
