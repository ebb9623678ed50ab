package diskcache

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func open(t *testing.T, dir string, maxBytes int64) *Cache {
	cache := Open(dir, maxBytes)
	t.Cleanup(cache.Close)
	return cache
}

func has(cache *Cache, n byte) bool {
	_, found := cache.Get([32]byte{n})
	return found
}

func TestEntriesOutliveTheCache(t *testing.T) {
	dir, entry := filepath.Join(t.TempDir(), "new", "folder"), fullEntry(t)
	first := open(t, dir, 1<<20)
	require.False(t, has(first, 1))
	first.Put([32]byte{1}, entry)
	require.True(t, has(first, 1), "an entry is there as soon as it is put")
	first.Close()
	first.Put([32]byte{2}, entry)
	require.Equal(t, Stats{Hits: 1, Misses: 1, Writes: 1, Dropped: 1}, first.Stats())

	got, found := open(t, dir, 1<<20).Get([32]byte{1})
	require.True(t, found)
	require.Equal(t, entry, got)
}

func TestAnyDamageIsAMiss(t *testing.T) {
	cache := open(t, t.TempDir(), 1<<20)
	cache.Put([32]byte{1}, Entry{Pipeline: []byte("pipeline")})
	require.NoError(t, cache.Flush())
	path := cache.folder.entryPath([32]byte{1})
	good, err := os.ReadFile(path)
	require.NoError(t, err)
	for i := range good {
		flipped := bytes.Clone(good)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, good[:i], append(bytes.Clone(good), 0)} {
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			require.False(t, has(cache, 1), "byte %d", i)
		}
	}
	require.NoError(t, os.WriteFile(cache.folder.entryPath([32]byte{2}), good, 0o600))
	require.False(t, has(cache, 2), "an entry under another key's name")
	require.NoError(t, os.Mkdir(cache.folder.entryPath([32]byte{3}), 0o700))
	require.False(t, has(cache, 3))

	cache.Put([32]byte{1}, Entry{})
	require.NoError(t, cache.Flush())
	require.True(t, has(cache, 1), "a new entry replaces a damaged one")
}

func TestUnusableFolderIsAMiss(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	cache := open(t, filepath.Join(file, "cache"), 1<<20)
	cache.Put([32]byte{1}, Entry{})
	require.Error(t, cache.Flush())
	require.NoError(t, cache.Flush())
	require.False(t, has(cache, 1))
}

func TestOversizedEntriesAreDropped(t *testing.T) {
	for maxBytes, size := range map[int64]int{1 << 30: MaxEntryBytes, blockBytes: blockBytes} {
		cache := open(t, t.TempDir(), maxBytes)
		cache.Put([32]byte{1}, Entry{Pipeline: make([]byte, size)})
		require.NoError(t, cache.Flush())
		require.Equal(t, Stats{Dropped: 1}, cache.Stats())
	}
}

func TestFullQueueDrops(t *testing.T) {
	cache := Open(t.TempDir(), 1<<20)
	cache.queue = make([]write, 1) // as if the disk had stalled on this write
	for range maxQueued + 9 {
		cache.Put([32]byte{1}, Entry{})
	}
	require.Equal(t, Stats{Dropped: 10}, cache.Stats())
}

func TestEvictsLeastRecentlyUsedAndOnlyItsOwn(t *testing.T) {
	dir, longAgo := t.TempDir(), time.Now().Add(-48*time.Hour)
	hexName := strings.Repeat("a", 64)
	foreign := []string{"notes.txt", "notes" + entrySuffix, hexName, hexName + ".bin", "notes.1" + temporarySuffix}
	abandoned := hexName + ".1" + temporarySuffix
	for _, name := range append(foreign, abandoned) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), make([]byte, 1<<16), 0o600))
		require.NoError(t, os.Chtimes(filepath.Join(dir, name), longAgo, longAgo))
	}
	cache := open(t, dir, 3*blockBytes+blockBytes/2)
	for n := range byte(3) {
		cache.Put([32]byte{n}, Entry{})
		require.NoError(t, cache.Flush())
		require.NotNil(t, cache.folder.read([32]byte{n}, longAgo.Add(time.Duration(n)*time.Hour)))
	}
	require.True(t, has(cache, 0))
	cache.Put([32]byte{3}, Entry{})
	require.NoError(t, cache.Flush())

	require.Equal(t, []bool{true, false, true, true}, []bool{has(cache, 0), has(cache, 1), has(cache, 2), has(cache, 3)})
	require.EqualValues(t, 1, cache.Stats().Evictions)
	require.NoFileExists(t, filepath.Join(dir, abandoned))
	for _, name := range foreign {
		require.FileExists(t, filepath.Join(dir, name))
	}
}

func TestCachesSharingAFolderSeeOnlyWholeEntries(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for range 4 {
		cache := open(t, dir, 16*blockBytes)
		for range 2 {
			group.Go(func() {
				for i := range 60 {
					n := byte(i % 12)
					want := bytes.Repeat([]byte{n}, 5000)
					if got, found := cache.Get([32]byte{n}); found {
						assert.Equal(t, want, got.Pipeline)
					}
					cache.Put([32]byte{n}, Entry{Pipeline: want})
				}
			})
		}
	}
	group.Wait()
}
