package vk

import (
	"strings"
	"structs"
	"unsafe"
)

const (
	extLayerSettings = "VK_EXT_layer_settings"

	structureTypeLayerSettingsCreateInfoEXT StructureType = 1000496000
	layerSettingTypeBool32EXT               int32         = 0
)

type layerSettingEXT struct {
	_            structs.HostLayout
	pLayerName   *byte
	pSettingName *byte
	type_        int32
	valueCount   uint32
	pValues      unsafe.Pointer
}

type layerSettingsCreateInfoEXT struct {
	_            structs.HostLayout
	sType        StructureType
	pNext        unsafe.Pointer
	settingCount uint32
	pSettings    *layerSettingEXT
}

// followShaderAccesses chains on the setting without which a recent validation layer leaves shaders out of its
// synchronisation checks. The layer reads it though the extension is not enabled, which an older loader would refuse.
func (in *instance) followShaderAccesses(head *unsafe.Pointer) {
	offered, r := in.table.EnumerateInstanceExtensionProperties(validationLayer)
	if r != Success || !extensionSet(offered)[extLayerSettings] {
		return
	}
	settings := &layerSettingsCreateInfoEXT{settingCount: 1, pSettings: &layerSettingEXT{
		pLayerName: cString(validationLayer), pSettingName: cString("syncval_shader_accesses_heuristic"),
		type_: layerSettingTypeBool32EXT, valueCount: 1, pValues: unsafe.Pointer(new(True)),
	}}
	chain(head, &settings.sType, structureTypeLayerSettingsCreateInfoEXT)
}

// isFalseHazard finds a mistake of that setting in layer 1.4.341. A buffer that a kernel touches only with subgroup matrices
// gets an access of no kind, which no barrier covers. The layer words that as an image's layout transition, which no
// dispatch makes.
func isFalseHazard(message string) bool {
	return strings.Contains(message, "vkCmdDispatch") && strings.Contains(message, "hazard detected") && strings.Contains(message, "but layout transition")
}
