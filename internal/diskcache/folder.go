package diskcache

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/blake3"

	"github.com/vkcompute/vkcompute/internal/align"
)

const (
	// A file is magic, the key, the payload's length and digest, then the payload. The magic ends in the version.
	magic       = "vkcache1"
	headerBytes = len(magic) + 32 + 8 + 32

	entrySuffix     = ".vkcache"
	temporarySuffix = ".vkcache-partial"
	// abandonedAfter is the age at which a temporary file's writer is taken to have died.
	abandonedAfter = time.Hour
	blockBytes     = 4096
)

// folder is the cache's files. A file's modification time is its last use.
type folder struct {
	path     string
	maxBytes int64
	// allowance is how much may be written before the folder is measured again.
	allowance int64
}

func (f *folder) entryPath(key [32]byte) string {
	return filepath.Join(f.path, hex.EncodeToString(key[:])+entrySuffix)
}

func header(key [32]byte, payload []byte) []byte {
	digest := blake3.Sum256(payload)
	return slices.Concat([]byte(magic), key[:], binary.LittleEndian.AppendUint64(nil, uint64(len(payload))), digest[:])
}

// read returns the payload under key and marks it as used, or returns nil.
func (f *folder) read(key [32]byte, now time.Time) []byte {
	path := f.entryPath(key)
	// Opening a pipe would block.
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > int64(headerBytes+MaxEntryBytes) {
		return nil
	}
	file, err := os.ReadFile(path)
	if err != nil || len(file) < headerBytes || !bytes.Equal(file[:headerBytes], header(key, file[headerBytes:])) {
		return nil
	}
	_ = os.Chtimes(path, now, now) // a read-only cache still serves
	return file[headerBytes:]
}

func (f *folder) write(key [32]byte, payload []byte) (evicted int, err error) {
	if err := os.MkdirAll(f.path, 0o700); err != nil {
		return 0, err
	}
	file, err := os.CreateTemp(f.path, hex.EncodeToString(key[:])+".*"+temporarySuffix)
	if err != nil {
		return 0, err
	}
	if _, err = file.Write(header(key, payload)); err == nil {
		_, err = file.Write(payload)
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), f.entryPath(key))
	}
	if err != nil {
		_ = os.Remove(file.Name()) // else evict takes it for abandoned
		return 0, err
	}
	if f.allowance -= diskBytes(int64(headerBytes + len(payload))); f.allowance < 0 {
		evicted = f.evict()
	}
	return evicted, nil
}

// evict measures the folder and, if it is too large, removes the entries that have gone unused the longest.
func (f *folder) evict() (evicted int) {
	entries, total := f.measure()
	// Other processes write too, so no one goes further than this without looking.
	slack := f.maxBytes / 16
	if total > f.maxBytes {
		slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
		for _, entry := range entries {
			if total <= f.maxBytes-slack {
				break
			}
			err := os.Remove(filepath.Join(f.path, entry.Name()))
			if err == nil {
				evicted++
			}
			if err == nil || errors.Is(err, fs.ErrNotExist) {
				total -= diskBytes(entry.Size())
			}
		}
	}
	f.allowance = min(slack, f.maxBytes-total)
	return evicted
}

// measure lists the entries, and removes abandoned temporary files.
func (f *folder) measure() (entries []fs.FileInfo, total int64) {
	files, _ := os.ReadDir(f.path) // what could be listed is still worth trimming
	for _, file := range files {
		key, rest, _ := strings.Cut(file.Name(), ".")
		if len(key) != 64 || strings.Trim(key, "0123456789abcdef") != "" || !file.Type().IsRegular() {
			continue
		}
		info, err := file.Info()
		switch {
		case err != nil:
		case "."+rest == entrySuffix:
			entries = append(entries, info)
			total += diskBytes(info.Size())
		case strings.HasSuffix(rest, temporarySuffix) && time.Since(info.ModTime()) > abandonedAfter:
			_ = os.Remove(filepath.Join(f.path, file.Name())) // tried again at the next measurement
		}
	}
	return entries, total
}

// diskBytes is the space that a file takes.
func diskBytes(size int64) int64 { return int64(align.Up(uint64(max(size, 1)), blockBytes)) }
