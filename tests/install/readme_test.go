//go:build install

package install

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A route is one way in which a README says to get a module.
type route struct {
	// mark is a word that picks the route's block of commands.
	mark string
	// env has the variables that those commands use, and says where the dependencies are.
	env []string
}

// fromClone takes the module from a folder. It shares the developer's module cache, and so the packages that are compiled
// already, and can fetch nothing.
func fromClone(clone string) route {
	return route{"-replace", []string{"CLONE=" + clone, "GOPROXY=off"}}
}

// fromGit takes the module from a git URL, and its dependencies from a proxy, into the given module cache.
func fromGit(url, proxy, cache string) route {
	return route{"insteadOf", []string{"URL=" + url, "GOPROXY=" + proxy, "GOMODCACHE=" + cache}}
}

// codeBlock returns the first block of a language that holds a mark, in the README of a folder.
func codeBlock(t *testing.T, folder, language, mark string) string {
	readme, err := os.ReadFile(filepath.Join(checkout, folder, "README.md"))
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(readme), -1)
	found := slices.IndexFunc(blocks, func(block []string) bool { return strings.Contains(block[1], mark) })
	require.NotEqual(t, -1, found, "the README of %q must have a block of %s with %q", folder, language, mark)
	return blocks[found][1]
}

// newcomer is a shell in an empty folder, whose git has no settings and reaches only files.
// With -trimpath, the dependencies are not compiled again for each module cache.
func newcomer(t *testing.T, env ...string) shell {
	dir := t.TempDir()
	return shell{t, dir, slices.Concat([]string{"CGO_ENABLED=0", "GOFLAGS=-modcacherw -trimpath", "GOSUMDB=off", "GOWORK=off",
		"GOPRIVATE=", "GONOPROXY=", "GOBIN=" + dir, "VKC_CACHE_DIR=" + t.TempDir(),
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL=" + filepath.Join(t.TempDir(), "gitconfig")}, env)}
}

// paste runs a block of commands, and returns a shell with the variables that they exported.
func (s shell) paste(commands string) shell {
	s.t.Helper()
	s.env = strings.Split(strings.TrimSuffix(s.run("sh", "-euc", "{\n"+commands+"} >&2\nenv -0"), "\x00"), "\x00")
	return s
}

// followREADME makes a module of the first whole program in a folder's README, pastes a route's commands, and runs it.
func followREADME(t *testing.T, folder string, by route) shell {
	example := codeBlock(t, folder, "go", "package main")
	user := newcomer(t, by.env...)
	user.write("main.go", example)
	user.run("go", "mod", "init", "example.com/newcomer")
	user = user.paste(codeBlock(t, folder, "sh", by.mark))
	printed := user.run("go", "run", ".")
	require.NotEmpty(t, printed)
	require.Contains(t, example, "// "+printed, "the example prints what its comment says")
	return user
}
