package vk

import (
	"math"
	"slices"
	"structs"
	"unsafe"
)

// The calls that a profile uses. A device need have none of them.

const (
	extCalibratedTimestamps = "VK_EXT_calibrated_timestamps"
	extExecutableProperties = "VK_KHR_pipeline_executable_properties"
)

// PipelineCreateCaptureStatisticsKHR has the driver keep what GetPipelineExecutableStatisticsKHR gives.
const PipelineCreateCaptureStatisticsKHR Flags = 0x40

const (
	structureTypeCalibratedTimestampInfoEXT                            StructureType = 1000184000
	structureTypePhysicalDevicePipelineExecutablePropertiesFeaturesKHR StructureType = 1000269000
	structureTypePipelineInfoKHR                                       StructureType = 1000269001
	structureTypePipelineExecutableInfoKHR                             StructureType = 1000269003
	structureTypePipelineExecutableStatisticKHR                        StructureType = 1000269004

	timeDomainDeviceEXT = 0

	pipelineExecutableStatisticFormatBool32KHR  = 0
	pipelineExecutableStatisticFormatInt64KHR   = 1
	pipelineExecutableStatisticFormatFloat64KHR = 3
)

type physicalDevicePipelineExecutablePropertiesFeaturesKHR struct {
	_                      structs.HostLayout
	sType                  StructureType
	pNext                  unsafe.Pointer
	pipelineExecutableInfo Bool32
}

type calibratedTimestampInfoEXT struct {
	_          structs.HostLayout
	sType      StructureType
	pNext      unsafe.Pointer
	timeDomain int32
}

type pipelineInfoKHR struct {
	_        structs.HostLayout
	sType    StructureType
	pNext    unsafe.Pointer
	pipeline Pipeline
}

type pipelineExecutableInfoKHR struct {
	_               structs.HostLayout
	sType           StructureType
	pNext           unsafe.Pointer
	pipeline        Pipeline
	executableIndex uint32
}

type pipelineExecutableStatisticKHR struct {
	_           structs.HostLayout
	sType       StructureType
	pNext       unsafe.Pointer
	name        [256]byte
	description [256]byte
	format      int32
	value       uint64 // a union
}

func (s *pipelineExecutableStatisticKHR) number() float64 {
	switch s.format {
	case pipelineExecutableStatisticFormatBool32KHR:
		return float64(uint32(s.value))
	case pipelineExecutableStatisticFormatInt64KHR:
		return float64(int64(s.value))
	case pipelineExecutableStatisticFormatFloat64KHR:
		return math.Float64frombits(s.value)
	}
	return float64(s.value)
}

// bindProfiling sets the calls, and returns what looks them up for a new device.
func (t *Table) bindProfiling(e *entryPoints) (resolve func(physical PhysicalDevice, info *DeviceCreateInfo, getDeviceProcAddr, device uintptr)) {
	var clockCalls, statisticsCalls level
	var hasClock, hasStatistics bool
	timeDomains := e.optional.add("vkGetPhysicalDeviceCalibrateableTimeDomainsEXT")
	timestamps := clockCalls.add("vkGetCalibratedTimestampsEXT")
	executables := statisticsCalls.add("vkGetPipelineExecutablePropertiesKHR")
	statistics := statisticsCalls.add("vkGetPipelineExecutableStatisticsKHR")

	t.GetCalibratedTimestampsEXT = func(device Device) (uint64, Result) {
		if !hasClock {
			return 0, ErrorExtensionNotPresent
		}
		info := calibratedTimestampInfoEXT{sType: structureTypeCalibratedTimestampInfoEXT, timeDomain: timeDomainDeviceEXT}
		var tick, deviation uint64
		r := timestamps.call6(uintptr(device), 1, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&tick)), uintptr(unsafe.Pointer(&deviation)), 0)
		return tick, r
	}
	t.GetPipelineExecutableStatisticsKHR = func(device Device, pipeline Pipeline) (map[string]float64, Result) {
		if !hasStatistics {
			return nil, ErrorExtensionNotPresent
		}
		var count uint32
		whole := pipelineInfoKHR{sType: structureTypePipelineInfoKHR, pipeline: pipeline}
		if r := executables.call4(uintptr(device), uintptr(unsafe.Pointer(&whole)), uintptr(unsafe.Pointer(&count)), 0); r != Success {
			return nil, r
		}
		values := map[string]float64{}
		for index := range count {
			info := pipelineExecutableInfoKHR{sType: structureTypePipelineExecutableInfoKHR, pipeline: pipeline, executableIndex: index}
			all, r := list(func(count *uint32, items *pipelineExecutableStatisticKHR) Result {
				for i := range *count { // which is 0 when only the count is asked for
					unsafe.Slice(items, *count)[i].sType = structureTypePipelineExecutableStatisticKHR
				}
				return statistics.call4(uintptr(device), uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
			})
			if r != Success {
				return nil, r
			}
			for i := range all {
				name := fixedString(all[i].name[:])
				if before, seen := values[name]; !seen || all[i].number() > before {
					values[name] = all[i].number()
				}
			}
		}
		return values, Success
	}
	return func(physical PhysicalDevice, info *DeviceCreateInfo, getDeviceProcAddr, device uintptr) {
		enabled := func(name string) bool {
			return listsName(info.EnabledExtensionCount, info.PPEnabledExtensionNames, name)
		}
		hasStatistics = enabled(extExecutableProperties) && statisticsCalls.lookUp(getDeviceProcAddr, device) == ""
		if enabled(extCalibratedTimestamps) && timeDomains.address != 0 && clockCalls.lookUp(getDeviceProcAddr, device) == "" {
			domains, _ := list(func(count *uint32, items *int32) Result {
				return timeDomains.call4(uintptr(physical), uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)), 0)
			})
			hasClock = slices.Contains(domains, timeDomainDeviceEXT)
		}
	}
}
