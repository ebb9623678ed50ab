// Package hub downloads files from Hugging Face, into the cache that its own libraries use.
package hub

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Model is some files of one commit of a repository.
type Model struct {
	Name, Commit string
	Files        []File
}

// File says what a download must turn out to be.
type File struct {
	Name   string
	Size   int64
	SHA256 string
}

// Client says where files come from and go to.
type Client struct {
	Endpoint, Cache string
	IsOffline       bool
	// Patience is how long the server may stay silent.
	Patience time.Duration
	// Progress is told how many of a file's bytes have arrived.
	Progress func(file File, arrived int64)
}

// FromEnvironment follows HF_ENDPOINT, HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME, HF_HUB_OFFLINE and HF_HUB_DOWNLOAD_TIMEOUT.
func FromEnvironment() (Client, error) {
	c := Client{
		Endpoint:  strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		IsOffline: slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))),
		Progress:  func(File, int64) {},
	}
	timeout := cmp.Or(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), "30")
	seconds, err := strconv.ParseUint(timeout, 10, 32)
	if err != nil || seconds == 0 {
		return c, fmt.Errorf("HF_HUB_DOWNLOAD_TIMEOUT is %q. Fix: give a whole number of seconds, from 1 up", timeout)
	}
	c.Patience = time.Duration(seconds) * time.Second
	c.Cache, err = cacheFolder()
	return c, err
}

func cacheFolder() (string, error) {
	for _, choice := range [][2]string{{"HF_HUB_CACHE", ""}, {"HF_HOME", "hub"}, {"XDG_CACHE_HOME", "huggingface/hub"}} {
		if folder := os.Getenv(choice[0]); folder != "" {
			return filepath.Join(folder, choice[1]), nil
		}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w. Fix: set HF_HOME to a folder for downloads", err)
	}
	return filepath.Join(home, ".cache/huggingface/hub"), nil
}

// Get returns the folder with a model's files. It asks the server only for those that are missing, and goes on where an
// earlier download stopped. A file has its name only once it is whole and checked.
func (c Client) Get(ctx context.Context, m Model) (folder string, err error) {
	folder = filepath.Join(c.Cache, "models--"+strings.ReplaceAll(m.Name, "/", "--"), "snapshots", m.Commit)
	for _, file := range m.Files {
		path := filepath.Join(folder, file.Name)
		switch {
		case hasSize(path, file.Size):
		case c.IsOffline:
			return "", fmt.Errorf("%s is missing, and HF_HUB_OFFLINE forbids a download", path)
		default:
			if err := c.download(ctx, m, file, path); err != nil {
				return "", fmt.Errorf("downloading %s of %s: %w", file.Name, m.Name, err)
			}
		}
	}
	return folder, nil
}

func hasSize(path string, size int64) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == size
}
