package vk

import (
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/vkcompute/vkcompute/internal/remedy"
)

const (
	validationLayer       = "VK_LAYER_KHRONOS_validation"
	extValidationFeatures = "VK_EXT_validation_features"
)

var (
	listeners      sync.Map // id to func(message string)
	lastListenerID atomic.Uintptr
)

// A process can make only so many callbacks and never frees one, so all instances share this one.
var messageCallback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, types uintptr, data *DebugUtilsMessengerCallbackDataEXT, id uintptr) uintptr {
		message := goString(data.PMessage)
		dropped := isFalseHazard(message) || isLayoutAdvice(DebugUtilsMessageTypeFlagsEXT(types), goString(data.PMessageIDName), message)
		if listener, ok := listeners.Load(id); ok && !dropped {
			listener.(func(string))(message)
		}
		return uintptr(False) // True would abort the call
	})
})

// isLayoutAdvice recognises an older layer's advice that a copy might be faster outside the general layout. Images are
// kept in that layout on purpose, since every change of it would be a barrier. Real faults of layout have the same name.
func isLayoutAdvice(types DebugUtilsMessageTypeFlagsEXT, name, message string) bool {
	return types == DebugUtilsMessageTypePerformanceEXT && name == "UNASSIGNED-CoreValidation-DrawState-InvalidImageLayout" &&
		strings.HasSuffix(message, "_OPTIMAL instead of GENERAL.")
}

// environmentValidates reports whether the user has told Vulkan's loader to add the layer to every instance.
func environmentValidates() bool {
	return strings.Contains(os.Getenv("VK_INSTANCE_LAYERS")+os.Getenv("VK_LOADER_LAYERS_ENABLE"), "validation")
}

// findLayer notes the layer's version.
func (in *instance) findLayer() error {
	layers, r := in.table.EnumerateInstanceLayerProperties()
	if r != Success {
		return in.table.failure("vkEnumerateInstanceLayerProperties", r)
	}
	at := slices.IndexFunc(layers, func(l LayerProperties) bool { return fixedString(l.LayerName[:]) == validationLayer })
	if at < 0 {
		return remedy.Errorf(installLayer, "validation needs the layer %s: %w", validationLayer, ErrorLayerNotPresent)
	}
	in.layerVersion = Version(layers[at].SpecVersion)
	return nil
}

// listen checks for the layer and registers the listener. It returns the messenger's description, which chains on to
// the layer's settings.
func (in *instance) listen(listener func(string)) (*DebugUtilsMessengerCreateInfoEXT, error) {
	if err := in.findLayer(); err != nil {
		return nil, err
	}
	in.listenerID = lastListenerID.Add(1)
	listeners.Store(in.listenerID, listener)
	return &DebugUtilsMessengerCreateInfoEXT{
		SType: StructureTypeDebugUtilsMessengerCreateInfoEXT,
		PNext: unsafe.Pointer(&ValidationFeaturesEXT{
			SType:                         StructureTypeValidationFeaturesEXT,
			EnabledValidationFeatureCount: 1,
			PEnabledValidationFeatures:    new(ValidationFeatureEnableSynchronizationValidationEXT),
			// That cache is one file, which every process rewrites, and it would hide a shader from a second check.
			DisabledValidationFeatureCount: 1,
			PDisabledValidationFeatures:    new(ValidationFeatureDisableShaderValidationCacheEXT),
		}),
		MessageSeverity: DebugUtilsMessageSeverityWarningEXT | DebugUtilsMessageSeverityErrorEXT,
		MessageType:     DebugUtilsMessageTypeValidationEXT | DebugUtilsMessageTypePerformanceEXT,
		PfnUserCallback: messageCallback(),
		PUserData:       in.listenerID,
	}, nil
}
