// Findbug tracks down a planted bug with checked mode:
//
//	go run ./examples/findbug
//
// A histogram loses one score in a thousand. By default a store out of bounds does nothing, so the result is just
// slightly wrong. In checked mode the same run fails, with the line, the index and the invocation.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

//go:embed histogram.wgsl
var buggy string

func main() {
	device, err := vkcompute.Open()
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(investigate(context.Background(), device, os.Stdout), device.Close()); err != nil {
		log.Fatal(err)
	}
}

func investigate(ctx context.Context, device *vkcompute.Device, out io.Writer) error {
	scores := make([]uint32, 1000)
	for i := range scores {
		scores[i] = uint32(i * 37 % 100)
	}
	scores[617] = 100

	histogram := func(label, source string, options ...vkcompute.KernelOption) error {
		kernel, err := device.Compile(source, append(options, vkcompute.WithFile("histogram.wgsl"))...)
		if err != nil {
			return err
		}
		defer kernel.Close()
		bands := make([]uint32, 10)
		if err := kernel.Run(ctx, vkcompute.Threads(len(scores)), vkcompute.In("scores", scores), vkcompute.Out("bands", bands)); err != nil {
			return err
		}
		var total uint32
		for _, count := range bands {
			total += count
		}
		fmt.Fprintf(out, "%s: %v holds %d of %d scores\n", label, bands, total, len(scores))
		return nil
	}

	if err := histogram("default", buggy); err != nil {
		return err
	}

	err := histogram("checked", buggy, vkcompute.WithChecks())
	var trap *trapsidecar.Error
	if !errors.As(err, &trap) {
		return err
	}
	fmt.Fprintln(out, "checked:", trap)
	fmt.Fprintf(out, "line %d: %s\n", trap.Line, strings.TrimSpace(strings.Split(buggy, "\n")[trap.Line-1]))
	fmt.Fprintf(out, "scores[%d] is %d, which needs band %d of %d\n", trap.Lane, scores[trap.Lane], trap.Address, trap.Length)

	fixed := strings.Replace(buggy, "scores[id.x] / 10", "min(scores[id.x] / 10, 9)", 1)
	return histogram("fixed and checked", fixed, vkcompute.WithChecks())
}
