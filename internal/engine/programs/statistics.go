package programs

import (
	"maps"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/vk"
)

// unreported stands for a figure that the driver does not give.
const unreported = -1

// Statistics is what a driver's compiler made of a program. The root package's KernelStats explains the fields.
type Statistics struct {
	Registers, Spills, ScratchBytes, WorkgroupBytes int
	Driver                                          map[string]float64
}

// The drivers' names for the figures, in lower case: NVIDIA's, RADV's, those of AMD's own driver, and ANV's.
// Where a driver has several of one list, they are added up.
var (
	registerNames  = []string{"register count", "vgprs", "numusedvgprs", "max live registers"}
	spillNames     = []string{"spilled vgprs", "spilled sgprs", "spill count", "spills"}
	scratchNames   = []string{"local memory size", "stack size", "scratch size", "scratchmemusageinbytes", "scratch memory size"}
	workgroupNames = []string{"shared memory size", "lds size", "ldsusagesizeinbytes", "workgroup memory size"}
)

// Statistics has the driver compile the program once more, since keeping statistics for every pipeline could slow all
// compiles and bypass the driver's cache. The program need not be pinned.
func (p *Program) Statistics(call *device.Call) (Statistics, error) {
	if p.device.Adapter.Features.PipelineStatistics && p.statistics.Load() == nil {
		var failure error
		done := make(chan struct{})
		call.Go(func() {
			defer close(done)
			failure = p.captureStatistics()
		})
		if err := call.Block(done); err != nil {
			return p.KnownStatistics(), whileCompiling(err)
		} else if failure != nil {
			return p.KnownStatistics(), failure
		}
	}
	return p.KnownStatistics(), nil
}

// KnownStatistics asks the driver nothing.
func (p *Program) KnownStatistics() Statistics {
	var reported map[string]float64
	if known := p.statistics.Load(); known != nil {
		reported = maps.Clone(*known)
	}
	return interpret(reported, p.Module.WorkgroupBytes)
}

func (p *Program) captureStatistics() error {
	d := p.device
	twin, code := Describe(d, p.Module)
	defer twin.destroy()
	if err := twin.createLayouts(); err != nil {
		return err
	}
	if err := twin.create(code, stageFor(d, code, p.Precompiled), 0, vk.PipelineCreateCaptureStatisticsKHR); err != nil {
		return err
	}
	reported, result := d.Table.GetPipelineExecutableStatisticsKHR(d.Vulkan.Device, twin.Pipeline.Handle)
	if err := d.Check("vkGetPipelineExecutableStatisticsKHR", result); err != nil {
		return err
	}
	p.statistics.Store(&reported)
	return nil
}

func interpret(reported map[string]float64, declaredWorkgroupBytes uint64) Statistics {
	total := func(names []string, otherwise int) int {
		sum, found := 0, false
		for name, value := range reported {
			if slices.Contains(names, strings.ToLower(name)) && value >= 0 && value < 1<<53 {
				// NVIDIA's driver sets bit 36 of its Local Memory Size.
				sum, found = sum+int(uint32(uint64(value))), true
			}
		}
		if !found {
			return otherwise
		}
		return sum
	}
	return Statistics{Registers: total(registerNames, unreported), Spills: total(spillNames, unreported),
		ScratchBytes: total(scratchNames, unreported), WorkgroupBytes: total(workgroupNames, int(declaredWorkgroupBytes)), Driver: reported}
}
