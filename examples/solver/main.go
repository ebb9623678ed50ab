// Solver finds the steady temperatures of a square plate that has one hot edge, by successive over-relaxation:
//
//	go run ./examples/solver
//
// It shows resident buffers and replay. The plate stays on the device, a batch of many sweeps is recorded once,
// and each replay brings back only the four bytes that say whether to go on.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

//go:embed relax.wgsl
var source string

const (
	sweepsPerReplay = 25
	maxReplays      = 400
	tolerance       = 2e-4 // in degrees, and not far above float32's rounding at 100
)

func main() {
	device, err := vkcompute.Open()
	if err != nil {
		log.Fatal(err)
	}
	const size = 129
	plate := make([]float32, size*size)
	for x := range size {
		plate[x] = 100
	}
	sweeps, err := solve(context.Background(), device, plate, size)
	if err := errors.Join(err, device.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("settled after %d sweeps:\n", sweeps)
	for y := 0; y < size; y += size / 8 {
		for x := 0; x < size; x += size / 8 {
			fmt.Printf("%6.1f", plate[y*size+x])
		}
		fmt.Println()
	}
}

type params struct {
	Size, Colour uint32
	Overshoot    float32
}

// solve fills in the inside of a plate of size x size cells from its edges.
func solve(ctx context.Context, device *vkcompute.Device, plate []float32, size int) (sweeps int, err error) {
	relax, err := device.Compile(source, vkcompute.WithFile("relax.wgsl"))
	if err != nil {
		return 0, err
	}
	defer relax.Close()
	measure, err := device.Compile(source, vkcompute.WithFile("relax.wgsl"), vkcompute.WithConstant("measure", 1))
	if err != nil {
		return 0, err
	}
	defer measure.Close()
	cells, err := resident.From(ctx, device, plate)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, cells.Free()) }()

	overshoot := float32(2 / (1 + math.Sin(math.Pi/float64(size-1)))) // the best for a square
	residual, residualBits := resident.Temp[uint32](1), make([]uint32, 1)
	batch := device.NewBatch()
	for step := range 2 * sweepsPerReplay {
		kernel := relax
		if step/2 == sweepsPerReplay-1 {
			kernel = measure
		}
		batch.Dispatch(kernel, vkcompute.Threads(size/2, size-2), vkcompute.Value("params", params{uint32(size), uint32(step % 2), overshoot}),
			vkcompute.Resident("plate", cells), vkcompute.Resident("residual", residual))
	}
	batch.Transfer(resident.Read(residual, 0, residualBits))
	recording, err := batch.Record()
	if err != nil {
		return 0, err
	}
	defer recording.Close()

	for range maxReplays {
		if err := recording.Run(ctx); err != nil {
			return sweeps, err
		}
		if sweeps += sweepsPerReplay; math.Float32frombits(residualBits[0]) < tolerance {
			return sweeps, cells.DownloadAt(ctx, 0, plate)
		}
	}
	return sweeps, fmt.Errorf("the plate has not settled after %d sweeps", sweeps)
}
