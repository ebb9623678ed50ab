// What the matrix units give through Vulkan: a 4,096-square f16 product, summed in f32, from a plain GLSL kernel.
#include "raw_vulkan.h"

enum { N = 4096, REPEATS = 10 };

static void configure(VkInstance instance, VkPhysicalDevice physical, VkDeviceCreateInfo *info) {
    static VkPhysicalDeviceCooperativeMatrixFeaturesKHR khr = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, .cooperativeMatrix = 1};
    static VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &khr, .storageBuffer16BitAccess = 1};
    static VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &v11, .shaderFloat16 = 1, .vulkanMemoryModel = 1};
    static VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &v12, .maintenance4 = 1};
    static const char *names[] = {"VK_KHR_cooperative_matrix"};
    info->pNext = &v13, info->enabledExtensionCount = 1, info->ppEnabledExtensionNames = names;
}

int main(int argc, char **argv) {
    if (argc < 2) die("usage: tensor_floor SPIRV_DIR");
    open_device(configure);
    size_t size = (size_t)N * N * 4; // both inputs together, and the output
    Buffer host = buffer(size, HOST), ab = buffer(size, LOCAL), c = buffer(size, LOCAL);
    uint32_t *words = random_words(2 * size);
    _Float16 *in = malloc(size);
    for (size_t i = 0; i < size / 2; i++) in[i] = (words[i] >> 8) / 8388608.0f - 1;
    VkPipeline matmul = pipeline(argv[1], "matmul_f16.spv");
    VkDescriptorSet set = bind(ab, c, 0, size);
    memcpy(host.bytes, in, size);
    begin(matmul); copy(host, ab, size); vkCmdFillBuffer(cmd, c.handle, 0, size, ~0u); barrier(COPY, COMPUTE); end(); submit();
    begin(matmul);
    for (int i = 0; i < REPEATS; i++) { dispatch(set, N / 256, N / 128); barrier(COMPUTE, COMPUTE); }
    end();
    MEASURE("matmul-f16-4096-x10", submit());
    begin(matmul); barrier(COMPUTE, COPY); copy(c, host, size); end(); submit();
    for (size_t i = 0; i < N; i += 97) {
        size_t j = i * 7 % N;
        double error = -((float *)host.bytes)[i * N + j];
        for (size_t p = 0; p < N; p++) error += (double)in[i * N + p] * (double)in[(N + p) * N + j];
        if (!(error > -0.01 && error < 0.01)) die("matmul: wrong result");
    }
    return 0;
}
