package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// attempts bounds the requests for a file whose connection keeps breaking.
const attempts = 5

var (
	errNotFound = errors.New("404 Not Found")
	errDamaged  = errors.New("what arrived has the wrong SHA-256, and has been deleted")
)

// transfer fills a partial file. It only ever writes bytes at their own offsets, so several processes can share one.
type transfer struct {
	Client
	file    File
	partial *os.File
	arrived int64
}

func (c Client) download(ctx context.Context, m Model, file File, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	partial, err := os.OpenFile(path+".incomplete", os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	t := &transfer{Client: c, file: file, partial: partial}
	from := func(revision string) string {
		return c.Endpoint + "/" + m.Name + "/resolve/" + revision + "/" + file.Name
	}
	if err = t.complete(ctx, from(m.Commit)); errors.Is(err, errNotFound) {
		err = t.complete(ctx, from("main")) // Some mirrors keep nothing else. The checksum shows whether it will do.
	}
	if err == nil {
		err = cmp.Or(t.verify(), partial.Sync())
	}
	if err = cmp.Or(err, partial.Close()); errors.Is(err, errDamaged) {
		return errors.Join(err, os.Remove(partial.Name()))
	} else if err != nil {
		return err
	}
	// Another process may have renamed it first.
	if err := os.Rename(partial.Name(), path); err != nil && !hasSize(path, file.Size) {
		return err
	}
	return nil
}

// complete tries again after a failure, as long as that brought the end nearer.
func (t *transfer) complete(ctx context.Context, url string) (err error) {
	if t.arrived, err = t.partial.Seek(0, io.SeekEnd); err != nil || t.arrived >= t.file.Size {
		return err
	}
	t.Progress(t.file, t.arrived)
	for range attempts {
		before := t.arrived
		if err = t.request(ctx, url); err == nil || t.arrived <= before {
			break
		}
	}
	return err
}

func (t *transfer) request(ctx context.Context, url string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(t.Patience, func() { cancel(fmt.Errorf("%s sent nothing for %v", t.Endpoint, t.Patience)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	if t.arrived > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", t.arrived))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK:
		t.arrived = 0
	case http.StatusNotFound:
		return fmt.Errorf("%s answered %w", url, errNotFound)
	default:
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	for block := make([]byte, 1<<16); t.arrived < t.file.Size; watchdog.Reset(t.Patience) {
		n, readErr := response.Body.Read(block[:min(int64(len(block)), t.file.Size-t.arrived)])
		if _, err := t.partial.WriteAt(block[:n], t.arrived); err != nil {
			return err
		}
		t.arrived += int64(n)
		t.Progress(t.file, t.arrived)
		if errors.Is(readErr, io.EOF) {
			break // The server has no more. If that is too little, it sent something else, which verify finds.
		} else if readErr != nil {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("after %d of %d bytes: %w", t.arrived, t.file.Size, readErr))
		}
	}
	return nil
}

func (t *transfer) verify() error {
	hash := sha256.New()
	// One byte more shows a file that is too long.
	if _, err := io.Copy(hash, io.NewSectionReader(t.partial, 0, t.file.Size+1)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != t.file.SHA256 {
		return errDamaged
	}
	return nil
}
