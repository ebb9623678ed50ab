package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/cmd/vkc/internal/bench"
)

func init() {
	register(&command{
		name:     "bench",
		rank:     60,
		summary:  "Time the benchmark workloads",
		synopsis: "[WORKLOAD]... [--time D]",
		details: "Prints each workload's name, a tab and its median time in microseconds, and checks every result.\n" +
			"Without names, it runs every workload that the device supports.\n" +
			"A name also selects its variants: chain-1000 runs chain-1000/replayed too.\n" +
			"The workloads are:\n\n  " + strings.Join(bench.Names(), "\n  "),
		examples:   []string{"vkc bench", "vkc bench roundtrip-1k compound-256 --time 200ms"},
		usesDevice: true,
		setup: func(flags *pflag.FlagSet) action {
			budget := flags.Duration("time", time.Second, "spend about `D` on each workload")
			return func(ctx context.Context, inv *invocation, names []string) error {
				return runBench(ctx, inv, names, *budget)
			}
		},
	})
}

func runBench(ctx context.Context, inv *invocation, names []string, budget time.Duration) error {
	device, err := inv.openDevice(ctx)
	if err != nil {
		return err
	}
	workloads, err := bench.Select(device.Adapter(), names)
	if err != nil {
		return usagef("%v", err)
	}
	inv.notef("vkcompute on %s\n", device.Adapter().Name)
	for _, workload := range workloads {
		progress := inv.startProgress(workload.Name)
		median, err := workload.Measure(ctx, device, budget)
		progress.stop()
		if len(names) == 0 && bench.TooDemanding(err) {
			inv.notef("leaving out %s: %v\n", workload.Name, err)
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", workload.Name, err)
		}
		inv.printf("%s\t%.1f\n", workload.Name, float64(median)/float64(time.Microsecond))
	}
	return nil
}
