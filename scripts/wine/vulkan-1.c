// Stands in for Wine's vulkan-1.dll, so that the Windows tests are validated too.
//
// Wine lists no layers and refuses to enable one. The host's loader runs the validation layer instead, because
// VK_INSTANCE_LAYERS names it, and Wine passes its messages on. This library lists that layer, hides the request for
// it from Wine, and forwards every other call.
#include <string.h>
#include <windows.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

static PFN_vkVoidFunction wine_function(VkInstance instance, const char *name) {
	static FARPROC find;
	if (!find) find = GetProcAddress(LoadLibraryA("winevulkan.dll"), "vkGetInstanceProcAddr");
	return ((PFN_vkGetInstanceProcAddr)find)(instance, name);
}

static VkResult list_layers(uint32_t *count, VkLayerProperties *layers) {
	if (layers && *count == 0) return VK_INCOMPLETE;
	if (layers) *layers = (VkLayerProperties){.layerName = "VK_LAYER_KHRONOS_validation"};
	*count = 1;
	return VK_SUCCESS;
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *out) {
	VkInstanceCreateInfo without_layers = *info;
	without_layers.enabledLayerCount = 0;
	return ((PFN_vkCreateInstance)wine_function(NULL, "vkCreateInstance"))(&without_layers, allocator, out);
}

__declspec(dllexport) PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
	if (!strcmp(name, "vkEnumerateInstanceLayerProperties")) return (PFN_vkVoidFunction)list_layers;
	if (!strcmp(name, "vkCreateInstance")) return (PFN_vkVoidFunction)create_instance;
	return wine_function(instance, name);
}
