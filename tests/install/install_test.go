//go:build install

// Package install tries the module as a new user would: outside the checkout, with an empty module cache and no cgo.
// It uses no network, as the dependencies come from the developer's own module cache.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	module   = "github.com/vkcompute/vkcompute"
	backend  = "integrations/gomlx"
	checkout = "../.."
	kernel   = `
@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = src[id.x] * src[id.x]; }`
)

// shell runs commands in a folder, with more environment variables.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) run(name string, args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(s.t.Context(), name, args...)
	command.Dir, command.Stderr = s.dir, &stderr
	command.Env = append(command.Environ(), s.env...)
	stdout, err := command.Output()
	require.NoError(s.t, err, "%s\n%s%s", command, stdout, &stderr)
	return strings.TrimSpace(string(stdout))
}

func (s shell) write(name, text string) {
	path := filepath.Join(s.dir, name)
	require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
}

// snapshot commits the working tree, as it is now, to a new repository.
func snapshot(t *testing.T) shell {
	repository := shell{t, t.TempDir(), []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	files := shell{t: t, dir: checkout}.run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(strings.TrimSuffix(files, "\x00"), "\x00") {
		if text, err := os.ReadFile(filepath.Join(checkout, name)); !os.IsNotExist(err) {
			require.NoError(t, err)
			repository.write(name, string(text))
		}
	}
	repository.run("git", "init", "--quiet")
	repository.run("git", "add", "--all")
	repository.run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--message=snapshot")
	return repository
}

// followREADME runs the first `go get` and the first example of a folder's README, getting modules as env says.
func followREADME(t *testing.T, folder string, env []string) shell {
	readme, err := os.ReadFile(filepath.Join(checkout, folder, "README.md"))
	require.NoError(t, err)
	get := regexp.MustCompile("go (get [^`\n]+)").FindStringSubmatch(string(readme))
	require.NotNil(t, get, "the README must say what to get")
	_, rest, _ := strings.Cut(string(readme), "```go\n")
	example, _, _ := strings.Cut(rest, "```")
	require.Contains(t, example, "package main", "the README's first Go example must be a whole program")

	user := shell{t: t, dir: t.TempDir()}
	user.env = append(env, "CGO_ENABLED=0", "GOFLAGS=-modcacherw", "GOSUMDB=off", "GOWORK=off", "GIT_ALLOW_PROTOCOL=file",
		"GOBIN="+user.dir, "VKC_CACHE_DIR="+t.TempDir())
	user.write("main.go", example)
	user.run("go", "mod", "init", "example.com/newcomer")
	user.run("go", strings.Fields(get[1])...)
	printed := user.run("go", "run", ".")
	require.NotEmpty(t, printed)
	require.Contains(t, example, "// "+printed, "the example prints what its comment says")
	return user
}

// try runs the README's example and vkc.
func try(t *testing.T, env ...string) shell {
	user := followREADME(t, ".", env)
	user.run("go", "install", module+"/cmd/vkc@latest")
	user.write("square.wgsl", kernel)
	require.Equal(t, "dst: 1 4 9",
		user.run(filepath.Join(user.dir, "vkc"), "run", "square.wgsl", "--threads", "3", "--in", "src=1,2,3", "--size", "dst=3"))
	return user
}

// tryGenerate follows the line of vkc's help, in modules at each stage of their making.
func tryGenerate(user shell) {
	const program = `
import ("context"; "fmt"; "` + module + `")
func main() {
	device, _ := vkcompute.Open()
	kernel, _ := NewAdd(device)
	dst := make([]uint32, 2)
	fmt.Println(kernel.Run(context.Background(), vkcompute.Threads(2), AddArgs{Src: []uint32{2, 3}, Dst: dst}), dst)
}`
	line := regexp.MustCompile(`//go:generate .*`).FindString(user.run(filepath.Join(user.dir, "vkc"), "help", "gen"))
	require.Contains(user.t, line, " -mod=mod ")
	withoutFlag := strings.Replace(line, " -mod=mod", "", 1)
	for _, stage := range []struct {
		line, code string
		before     []string
	}{
		{line, "", nil},
		{line, "", []string{"get " + module, "mod tidy"}}, // which drops the library again
		{line, program, nil},
		{line, program, []string{"mod tidy"}},
		{withoutFlag, program, []string{"get " + module}},
		{withoutFlag, program, []string{"mod tidy"}},
	} {
		user.t.Logf("%s, after %q", stage.line, stage.before)
		user.dir = user.t.TempDir()
		user.write("add.wgsl", kernel)
		user.write("main.go", "package main\n"+stage.line+"\n"+stage.code)
		for _, command := range slices.Concat([]string{"mod init example.com/generator"}, stage.before, []string{"generate", "mod tidy", "generate"}) {
			user.run("go", strings.Fields(command)...)
		}
		user.run("go", "mod", "tidy", "-diff")
		require.FileExists(user.t, filepath.Join(user.dir, "add_wgsl.go"))
	}
	require.Equal(user.t, "<nil> [4 9]", user.run("go", "run", "."))
	user.run("go", "mod", "vendor")
	user.run("go", "list", "-deps", module+"/cmd/vkc") // a build would compile everything again
}

// vkc_dependencies.go makes whatever vkc imports a download for every user of the library.
func TestWhatAUserDownloads(t *testing.T) {
	linked := []string{module, "github.com/BurntSushi/toml", "github.com/ebitengine/purego", "github.com/klauspost/cpuid/v2",
		"github.com/zeebo/blake3", "golang.org/x/sys"}
	for pkg, allowed := range map[string][]string{".": linked, "./cmd/vkc": slices.Concat(linked, []string{"github.com/spf13/pflag", "golang.org/x/term"})} {
		for _, system := range []string{"linux", "windows"} {
			list := shell{t, checkout, []string{"GOOS=" + system, "CGO_ENABLED=0"}}.run("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", pkg)
			require.Subset(t, allowed, strings.Fields(list), "%s on %s", pkg, system)
		}
	}
}

func TestNewUser(t *testing.T) {
	repository := snapshot(t)
	repository.run("go", "mod", "download", "all")
	repository.run("go", "-C", backend, "mod", "download", "all")
	dependencies := "file://" + repository.run("go", "env", "GOMODCACHE") + "/cache/download"
	// The trials have their cache at one path, so that each finds the compiled packages of those before.
	cache := filepath.Join(t.TempDir(), "modules")
	fromGit := []string{"GOMODCACHE=" + cache, "GOPROXY=" + dependencies, "GONOPROXY=" + module, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository.dir + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module}

	// The snapshot has no history, so this also shows that the commit which the backend's go.mod names does not matter.
	t.Run("the GoMLX backend from a git URL", func(t *testing.T) {
		user := followREADME(t, backend, fromGit)
		user.run("go", "mod", "tidy")
		require.NotContains(t, user.run("go", "list", "-m", "all"), "safetensors", "the examples' dependencies are their own")
	})
	require.NoError(t, os.RemoveAll(cache))

	require.True(t, t.Run("from a git URL", func(t *testing.T) { try(t, fromGit...) }))

	t.Run("from a module zip", func(t *testing.T) {
		// The go command has just built the zip from the repository, and laid it out as a proxy does.
		proxy := t.TempDir()
		require.NoError(t, os.CopyFS(filepath.Join(proxy, module), os.DirFS(filepath.Join(cache, "cache/download", module))))
		require.NoError(t, os.RemoveAll(cache))
		tryGenerate(try(t, "GOMODCACHE="+cache, "GOPROXY=file://"+proxy+","+dependencies, "GONOPROXY=none"))
	})
}
