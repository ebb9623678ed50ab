// Search prints the byte offset of every occurrence of a text in a file of any size:
//
//	go run ./examples/search vkcompute README.md
//
// It shows streaming. The file goes through the device in chunks, several in flight at once, so reading overlaps
// searching and memory stays under a small cap. Each result is read where it lands, in the readback ring.
package main

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log"
	"math/bits"
	"os"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/readback"
)

//go:embed search.wgsl
var source string

const (
	stagingLimit = 4 << 20
	chunkSize    = 128 << 10
	maxInFlight  = 4
	maxPattern   = 1024
)

// memoryLimits gives the ring room for all the chunks in flight.
var memoryLimits = []vkcompute.Option{vkcompute.WithStagingLimit(stagingLimit), vkcompute.WithRingLimit(stagingLimit / 2)}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: search TEXT FILE")
	}
	file, err := os.Open(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	device, err := vkcompute.Open(memoryLimits...)
	if err != nil {
		log.Fatal(err)
	}
	out := bufio.NewWriter(os.Stdout)
	err = search(context.Background(), device, []byte(os.Args[1]), file, func(offset int64) { fmt.Fprintln(out, offset) })
	if err := errors.Join(err, out.Flush(), file.Close(), device.Close()); err != nil {
		log.Fatal(err)
	}
}

type params struct{ Places, PatternLength uint32 }

// chunk is a piece of the file that the device is searching.
type chunk struct {
	offset int64
	marks  *readback.Pending
}

// search calls found for each occurrence in order, overlapping ones too.
func search(ctx context.Context, device *vkcompute.Device, pattern []byte, file io.Reader, found func(offset int64)) error {
	if len(pattern) == 0 || len(pattern) > maxPattern {
		return fmt.Errorf("the text to find must have 1 to %d bytes", maxPattern)
	}
	kernel, err := device.Compile(source, vkcompute.WithFile("search.wgsl"))
	if err != nil {
		return err
	}
	defer kernel.Close()

	var inFlight []chunk
	reader := bufio.NewReaderSize(file, chunkSize)
	for offset := int64(0); ; {
		text, err := reader.Peek(chunkSize)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		places := len(text) - len(pattern) + 1
		if places <= 0 {
			return collect(ctx, inFlight, found)
		}
		// Start has copied the text when it returns, so the reader may reuse its buffer.
		words := (places + 31) / 32
		marks, err := kernel.Start(ctx, vkcompute.Threads(words), vkcompute.Value("params", params{uint32(places), uint32(len(pattern))}),
			vkcompute.In("pattern", pattern), vkcompute.In("text", text), vkcompute.OutLen[uint32]("marks", words))
		if err != nil {
			return err
		}
		if inFlight = append(inFlight, chunk{offset, marks}); len(inFlight) == maxInFlight {
			if err := collect(ctx, inFlight[:1], found); err != nil {
				return err
			}
			inFlight = inFlight[1:]
		}
		// The last bytes stay for the next chunk, where an occurrence that starts in them ends.
		if _, err := reader.Discard(places); err != nil {
			return err
		}
		offset += int64(places)
	}
}

func collect(ctx context.Context, chunks []chunk, found func(offset int64)) error {
	for _, c := range chunks {
		err := readback.VisitAs(ctx, c.marks, func(_ int, marks []uint32) error {
			for i, word := range marks {
				for ; word != 0; word &= word - 1 {
					found(c.offset + int64(32*i+bits.TrailingZeros32(word)))
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
