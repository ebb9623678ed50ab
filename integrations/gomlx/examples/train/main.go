// Train teaches a small network to tell three spirals apart, and prints its loss as that falls.
// It runs on Vulkan, or with GOMLX_BACKEND=go on GoMLX's own backend, for comparison.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/gomlx/compute"
	_ "github.com/gomlx/compute/gobackend"

	"github.com/vkcompute/vkcompute/integrations/gomlx"
)

func main() {
	steps := flag.Uint("steps", 300, "how many steps of gradient descent to take")
	flag.Parse()
	if err := run(int(*steps)); err != nil {
		fmt.Fprintln(os.Stderr, "train:", err)
		os.Exit(1)
	}
}

func run(steps int) error {
	compute.DefaultConfig = gomlx.BackendName
	backend, err := compute.New()
	if err != nil {
		return err
	}
	defer backend.Finalize()
	fmt.Println("Training on", backend.Description())
	return train(backend, steps, func(step int, s score) {
		if step == 1 || step == steps || step%max(steps/10, 1) == 0 {
			fmt.Printf("step %4d  loss %.4f  right %3.0f%%\n", step, s.loss, 100*s.accuracy)
		}
	})
}
