//go:build !windows

package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// readAll gives the text of each file that a pattern matches, from the top of the repository, by its path.
func readAll(t *testing.T, patterns ...string) map[string]string {
	texts := map[string]string{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join("../..", pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = string(text)
		}
	}
	return texts
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := readAll(t, "*.md", "docs/*.md", "examples/README.md", "integrations/*/README.md")
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`]*`"), regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	anchors := func(page string) (all []string) {
		for _, title := range heading.FindAllStringSubmatch(page, -1) {
			all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
		}
		return all
	}
	for path, page := range pages {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target, anchor := path, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, "a link in %s", path) && anchor != "" {
				assert.Contains(t, anchors(pages[target]), anchor, "%s links to a heading of %s", path, target)
			}
		}
	}
}

func TestTheGuaranteesNameTestsThatExist(t *testing.T) {
	declared := map[string]bool{}
	declaration := regexp.MustCompile(`(?m)^func (Test\w+)`)
	for _, source := range readAll(t, "tests/faults/*_test.go", "tests/debugging/*_test.go", "vk/*_test.go") {
		for _, test := range declaration.FindAllStringSubmatch(source, -1) {
			declared[test[1]] = true
		}
	}
	for _, page := range readAll(t, "docs/reliability.md") {
		named := regexp.MustCompile(`\bTest[A-Z]\w+`).FindAllString(page, -1)
		require.NotEmpty(t, named)
		for _, name := range named {
			assert.True(t, declared[name], "there is no %s", name)
		}
	}
}
