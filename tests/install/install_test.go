//go:build install

// Package install runs the READMEs' commands and examples as a new user would: outside the checkout, and with no cgo.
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
	checkout = "../.."
	kernel   = `
@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = src[id.x] * src[id.x]; }`
)

// integrations are the other modules. Each has a README with both routes and a whole program.
var integrations = []integration{
	{folder: "integrations/gomlx", tryExamples: tryGoMLXExamples},
	{folder: "integrations/beam", tryExamples: tryBeamExample},
}

type integration struct {
	folder string
	// tryExamples runs an example program in a module that has got the integration from a git URL.
	tryExamples func(user shell)
}

func tryGoMLXExamples(user shell) {
	const examples = module + "/integrations/gomlx/examples"
	require.NotContains(user.t, user.run("go", "list", "-m", "all"), "safetensors", "the examples' dependencies are their own")
	user.run("go", "get", module+"@latest", module+"/integrations/gomlx@latest", examples+"/train@latest")
	require.Contains(user.t, user.run("go", "run", examples+"/train", "-steps", "2"), "loss")
}

func tryBeamExample(user shell) {
	user.run("go", "run", module+"/integrations/beam/examples/loudness", "--generate", "4", "--input", "sounds/*.wav")
	require.Contains(user.t, user.run("cat", "report.levels.tsv"), "generated-tone-000.wav")
	require.Contains(user.t, user.run("cat", "report.damaged.tsv"), "a sample is not a finite number")
}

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
			original, err := os.Stat(filepath.Join(checkout, name))
			require.NoError(t, err)
			require.NoError(t, os.Chmod(filepath.Join(repository.dir, name), original.Mode()))
		}
	}
	repository.run("git", "init", "--quiet")
	repository.run("git", "add", "--all")
	repository.run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--message=snapshot")
	return repository
}

// try runs the README's example and vkc.
func try(t *testing.T, by route) shell {
	user := followREADME(t, ".", by)
	user.run("go", "install", module+"/cmd/vkc@latest")
	tryCommand(user)
	return user
}

// tryCommand runs the vkc that the user has installed.
func tryCommand(user shell) {
	user.write("square.wgsl", kernel)
	require.Equal(user.t, "dst: 1 4 9",
		user.run(filepath.Join(user.dir, "vkc"), "run", "square.wgsl", "--threads", "3", "--in", "src=1,2,3", "--size", "dst=3"))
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
	for _, folder := range []string{".", "integrations/gomlx", "integrations/gomlx/examples"} {
		repository.run("go", "-C", folder, "mod", "download", "all")
	}
	repository.run("go", "-C", "integrations/beam", "mod", "tidy", "-diff") // all that Beam requires would be gigabytes
	url, dependencies := "file://"+repository.dir, "file://"+repository.run("go", "env", "GOMODCACHE")+"/cache/download"

	t.Run("the first commands", func(t *testing.T) {
		// `make test` gets one small package here.
		user := newcomer(t, "URL="+url, "GOPROXY=off", "PACKAGES=./vkerr", "TESTFLAGS=", "MAKEFLAGS=")
		user.paste(codeBlock(t, ".", "sh", "git clone"))
		tryCommand(user)
	})

	t.Run("from a clone", func(t *testing.T) {
		clone, err := filepath.Abs(checkout)
		require.NoError(t, err)
		user := followREADME(t, ".", fromClone(clone))
		user.write("add.wgsl", kernel)
		user.run("go", "run", module+"/cmd/vkc", "gen", "add.wgsl", "-o", "add_wgsl.go")
		user.run("go", "build", "-o", os.DevNull, ".")
		for _, i := range integrations {
			t.Run(i.folder, func(t *testing.T) { followREADME(t, i.folder, fromClone(clone)) })
		}
	})

	// The trials below start with an empty module cache. It is at one path, so that each finds the compiled packages of those before.
	cache := filepath.Join(t.TempDir(), "modules")
	// The snapshot has no history, so this also shows that the commit which an integration's go.mod names does not matter.
	for _, i := range integrations {
		t.Run(i.folder+" from a git URL", func(t *testing.T) {
			user := followREADME(t, i.folder, fromGit(url, dependencies, cache))
			user.run("go", "mod", "tidy")
			i.tryExamples(user)
		})
		require.NoError(t, os.RemoveAll(cache))
	}

	require.True(t, t.Run("from a git URL", func(t *testing.T) { try(t, fromGit(url, dependencies, cache)) }))

	t.Run("from a module zip", func(t *testing.T) {
		// The go command has just built the zip from the repository, and laid it out as a proxy does.
		proxy := t.TempDir()
		require.NoError(t, os.CopyFS(filepath.Join(proxy, module), os.DirFS(filepath.Join(cache, "cache/download", module))))
		require.NoError(t, os.RemoveAll(cache))
		by := fromGit("file://"+t.TempDir(), "file://"+proxy+","+dependencies, cache) // no repository is there
		by.env = append(by.env, "GONOPROXY=none")
		tryGenerate(try(t, by))
	})
}
