package shaderfeature

// An Offer is what a device offers. vk.Adapter embeds one. It exports nothing, so that this package's types stay out of
// the public API.
type Offer struct {
	features   Set
	floatModes FloatModes
}

func (o Offer) offered() Offer { return o }

func (o *Offer) editable() *Offer { return o }

// An Adapter is a vk.Adapter, or a pointer to one.
type Adapter interface{ offered() Offer }

// An AdapterPointer is a *vk.Adapter.
type AdapterPointer interface{ editable() *Offer }

// Of returns the features that an adapter offers.
func Of(adapter Adapter) Set { return adapter.offered().features }

// FloatModesOf returns the float modes that an adapter offers.
func FloatModesOf(adapter Adapter) FloatModes { return adapter.offered().floatModes }

// SetFeatures sets what [Of] returns.
func SetFeatures(adapter AdapterPointer, features Set) { adapter.editable().features = features }

// SetFloatModes sets what [FloatModesOf] returns.
func SetFloatModes(adapter AdapterPointer, modes FloatModes) { adapter.editable().floatModes = modes }
