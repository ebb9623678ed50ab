// Bounce drops balls from many heights, and counts how often they have bounced after two seconds:
//
//	go run ./examples/bounce
//
// It shows "vkc gen" for a whole program: two kernels import one struct, and run as typed steps of a batch.
package main

//go:generate go run github.com/vkcompute/vkcompute/cmd/vkc gen shaders/*.wesl

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

const steps, secondsPerStep = 200, 0.01

func main() {
	device, err := vkcompute.Open()
	if err != nil {
		log.Fatal(err)
	}
	start := make([]Ball, 3000)
	for i := range start {
		start[i].Height = float32(i) / 100
	}
	counts, err := drop(context.Background(), device, start)
	if err := errors.Join(err, device.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("never %d, once %d, twice %d, more often %d\n", counts[0], counts[1], counts[2], counts[3])
}

// drop counts the balls that bounce never, once, twice, and more often.
func drop(ctx context.Context, device *vkcompute.Device, start []Ball) (counts [4]uint32, err error) {
	const elasticity = 0.8
	motion, err := NewMotion(device, elasticity, MotionWithGravity(10))
	if err != nil {
		return counts, err
	}
	defer motion.Close()
	survey, err := NewSurvey(device)
	if err != nil {
		return counts, err
	}
	defer survey.Close()
	balls, err := resident.From(ctx, device, start)
	if err != nil {
		return counts, err
	}
	defer func() { err = errors.Join(err, balls.Free()) }()

	batch, grid := device.NewBatch(), vkcompute.Threads(len(start))
	for range steps {
		motion.Dispatch(batch, grid, MotionBuffers{Seconds: secondsPerStep, BallsResident: balls})
	}
	survey.Dispatch(batch, grid, SurveyBuffers{BallsResident: balls, Counts: &counts})
	err = batch.Run(ctx)
	return counts, err
}
