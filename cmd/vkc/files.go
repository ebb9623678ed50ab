package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/vkcompute/vkcompute/internal/suggest"
)

// standardStream is the file name that stands for standard input or output.
const standardStream = "-"

// maxProgramBytes bounds a shader or an artifact. Their readers have lower limits of their own, and name them.
const maxProgramBytes = 512 << 20

// readFile reads a shader, an artifact or a manifest.
func (inv *invocation) readFile(path string) ([]byte, error) {
	return inv.readAtMost(path, maxProgramBytes)
}

func (inv *invocation) readAtMost(path string, limit int64) ([]byte, error) {
	tooLarge := fmt.Errorf("cannot read %s: it is past the limit of %d MiB", path, (limit+1)>>20)
	var contents bytes.Buffer
	reader := inv.stdin
	if path != standardStream {
		file, err := os.Open(path)
		if err != nil {
			return nil, fileError("read", path, err)
		}
		defer func() { _ = file.Close() }()
		if info, err := file.Stat(); err == nil {
			if info.IsDir() {
				return nil, fmt.Errorf("cannot read %s: it is a folder", path)
			}
			if info.Size() > limit {
				return nil, tooLarge
			}
			contents.Grow(int(info.Size()) + bytes.MinRead)
		}
		reader = file
	}
	if n, err := contents.ReadFrom(io.LimitReader(reader, limit+1)); err != nil {
		return nil, fileError("read", path, err)
	} else if n > limit {
		return nil, tooLarge
	}
	return contents.Bytes(), nil
}

// fileError words a failure in terms of the path that the user gave, never a temporary file's.
func fileError(verb, path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	hint := ""
	if verb == "read" && errors.Is(err, fs.ErrNotExist) {
		entries, _ := os.ReadDir(filepath.Dir(path))
		var names []string
		for _, entry := range entries {
			if entry.Name() != filepath.Base(path) {
				names = append(names, entry.Name())
			}
		}
		hint = suggest.Hint(filepath.Base(path), names)
	}
	return fmt.Errorf("cannot %s %s: %w%s", verb, path, err, hint)
}

// outputFile is a file to be written.
type outputFile struct {
	path  string
	write func(io.Writer) error
}

// writeFile writes one file whole or not at all.
func (inv *invocation) writeFile(ctx context.Context, path string, data []byte) error {
	return inv.writeFiles(ctx, outputFile{path, func(w io.Writer) error { _, err := w.Write(data); return err }})
}

// writeFiles writes each file beside its place, and moves them there once all are complete.
func (inv *invocation) writeFiles(ctx context.Context, files ...outputFile) error {
	staged := make([]*stagedFile, len(files))
	for i, file := range files {
		var w io.Writer = inv
		var err error
		if !isStdout(file.path) {
			if staged[i], err = stage(file.path); err != nil {
				return fileError("write", file.path, err)
			}
			defer staged[i].discard()
			w = staged[i]
		}
		if err = file.write(cancellableWriter{ctx, w}); err == nil && staged[i] != nil {
			err = staged[i].finish()
		}
		if err != nil {
			return fileError("write", file.path, err)
		}
	}
	for i, file := range staged {
		if file != nil && file.target != "" {
			if err := os.Rename(file.Name(), file.target); err != nil {
				return fileError("write", files[i].path, err)
			}
		}
	}
	return nil
}

// checkWritable finds a bad output path before the work is done rather than after.
func checkWritable(path string) error {
	if info, err := os.Stat(path); isStdout(path) || err == nil && isStream(info) {
		return nil
	}
	file, err := stage(path)
	if err != nil {
		return fileError("write", path, err)
	}
	file.discard()
	return nil
}

// isStdout also knows /dev/stdout, which may lead to a file that the shell is appending to and must not be replaced.
func isStdout(path string) bool { return path == standardStream || path == "/dev/stdout" }

// isStream is true of pipes and devices, which must be written in place.
func isStream(info fs.FileInfo) bool { return !info.Mode().IsRegular() && !info.IsDir() }

type stagedFile struct {
	*os.File
	target string // empty for a stream
}

func stage(path string) (*stagedFile, error) {
	old, err := os.Stat(path)
	if err == nil {
		if old.IsDir() {
			return nil, errors.New("it is a folder")
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0) // a rename alone would replace a read-only file
		if err != nil || isStream(old) {
			return &stagedFile{File: file}, err
		}
		_ = file.Close()
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".vkc-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no folder %s", filepath.Dir(path))
	} else if err != nil {
		return nil, err
	}
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // not every file system keeps modes
	}
	return &stagedFile{file, path}, nil
}

func (f *stagedFile) finish() error {
	if f.target != "" {
		if err := f.Sync(); err != nil {
			return err
		}
	}
	return f.Close()
}

// discard does nothing once the file is in its place.
func (f *stagedFile) discard() {
	_ = f.Close()
	if f.target != "" {
		_ = os.Remove(f.Name())
	}
}

type cancellableWriter struct {
	ctx context.Context
	io.Writer
}

// Write goes piece by piece, so that Ctrl-C is noticed in time to remove the temporary file.
func (w cancellableWriter) Write(data []byte) (written int, err error) {
	const piece = 4 << 20
	for written < len(data) && err == nil {
		if err = w.ctx.Err(); err == nil {
			var n int
			n, err = w.Writer.Write(data[written:min(len(data), written+piece)])
			written += n
		}
	}
	return written, err
}

// refuseOverwrite keeps an output from replacing the source that it is made from, or any file that a shader could import.
func refuseOverwrite(output, source string) error {
	if err := refuseSameFile(output, source); err != nil {
		return err
	}
	name := strings.ToLower(filepath.Base(output))
	isSource := name == "wesl.toml" || filepath.Ext(name) == ".wesl" || filepath.Ext(name) == ".wgsl"
	if old, err := os.Stat(output); err == nil && old.Size() > 0 && isSource {
		return usagef("the output %s would overwrite a shader's source. Fix: name another file, or remove this one", output)
	}
	return nil
}

func refuseSameFile(output, source string) error {
	a, errA := os.Stat(output)
	b, errB := os.Stat(source)
	if errA == nil && errB == nil && os.SameFile(a, b) && a.Mode().IsRegular() {
		return usagef("the output %s would overwrite the source", output)
	}
	return nil
}
