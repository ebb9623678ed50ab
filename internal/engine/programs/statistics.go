package programs

import (
	"maps"
	"math"
	"strings"

	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/vk"
)

// Unreported stands for a figure that the driver does not give.
const Unreported = -1

// Statistics is what a driver's compiler made of a program. The root package's KernelStats explains the fields.
type Statistics struct {
	Registers, Spills, ScratchBytes, WorkgroupBytes int
	Driver                                          map[string]float64
}

// The drivers' names for the figures, in lower case. Of each list, the first that is there counts.
var (
	registerNames = []string{
		"register count", // NVIDIA
		"vgprs",          // RADV
		"numusedvgprs",   // AMD's own
		"grf registers",  // ANV
		"gprs",           // NVK
		"number of gprs", // older NVK
	}
	// spillNames are added up instead, since RADV has two.
	spillNames     = []string{"spilled vgprs", "spilled sgprs", "spill count", "spills", "spills to memory"}
	scratchNames   = []string{"local memory size", "scratch size", "scratchmemusageinbytes", "scratch memory size", "slm size"}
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
	figures := map[string]int{}
	for name, value := range reported {
		if value >= 0 && value < 1<<53 {
			// NVIDIA's driver sets bit 36 of its Local Memory Size.
			figures[strings.ToLower(name)] = int(math.Mod(value, 1<<32))
		}
	}
	firstOf := func(names []string, otherwise int) int {
		for _, name := range names {
			if figure, found := figures[name]; found {
				return figure
			}
		}
		return otherwise
	}
	s := Statistics{Registers: firstOf(registerNames, Unreported), Spills: Unreported, ScratchBytes: firstOf(scratchNames, Unreported),
		WorkgroupBytes: firstOf(workgroupNames, int(declaredWorkgroupBytes)), Driver: reported}
	for _, name := range spillNames {
		if figure, found := figures[name]; found {
			s.Spills = max(s.Spills, 0) + figure
		}
	}
	return s
}
