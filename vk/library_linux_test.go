package vk

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func loadedLibraries(t *testing.T) []string {
	maps, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	return slices.Compact(regexp.MustCompile(`/\S+\.so\S*`).FindAllString(string(maps), -1))
}

func TestDriversStayLoadedAfterTheLastClose(t *testing.T) {
	c, err := Open(Config{})
	require.NoError(t, err)
	driver := regexp.MustCompile(`libvulkan_|libGLX_nvidia|libEGL_nvidia|amdvlk`)
	drivers := slices.DeleteFunc(loadedLibraries(t), func(path string) bool { return !driver.MatchString(path) })
	require.NotEmpty(t, drivers)
	c.Close()
	assert.Subset(t, loadedLibraries(t), drivers)
}

func TestCompiledShadersCanFindLibm(t *testing.T) {
	_, err := Load()
	require.NoError(t, err)
	_, err = purego.Dlsym(purego.RTLD_DEFAULT, "sinf")
	assert.NoError(t, err)
}
