package shaders

import "testing"

// Each of these compiles further forms of kernels that other tests run, so -short on a software device keeps only the first.
func TestSampled(t *testing.T) {
	tests := []struct {
		name string
		run  func(*testing.T)
	}{
		{"MapOfLargeInputs", testMapOfLargeInputs},
		{"CompactCountsAllAndFillsWhatFits", testCompactCountsAllAndFillsWhatFits},
		{"WideDataBeyondOneBinding", testWideDataBeyondOneBinding},
		{"HistogramOfSignedWords", testHistogramOfSignedWords},
		{"HistogramReplacesOldCounts", testHistogramReplacesOldCounts},
		{"FloatScansDoNotDependOnTiming", testFloatScansDoNotDependOnTiming},
		{"ScanInPiecesOfManyBlocks", testScanInPiecesOfManyBlocks},
		{"ATrapInAnExpressionIsLocated", testATrapInAnExpressionIsLocated},
		{"MapWithoutInputs", testMapWithoutInputs},
		{"MapReduceRepeatsItsFloatSum", testMapReduceRepeatsItsFloatSum},
		{"MapTakesAnyName", testMapTakesAnyName},
		{"MapRefusesWhatPassesALimit", testMapRefusesWhatPassesALimit},
		{"NoLengthOrValueCompilesAfterAWarmUp", testNoLengthOrValueCompilesAfterAWarmUp},
		{"RecordedKernelsFeedEachOther", testRecordedKernelsFeedEachOther},
		{"LargeInputs", testLargeInputs},
		{"ReduceOrdersZerosAsGoDoes", testReduceOrdersZerosAsGoDoes},
		{"RunsCountAllAndFillWhatFits", testRunsCountAllAndFillWhatFits},
		{"ExclusiveScanIgnoresTheElementItself", testExclusiveScanIgnoresTheElementItself},
		{"ScanWithPartialSubgroups", testScanWithPartialSubgroups},
		{"ScanInTwoBands", testScanInTwoBands},
		{"SortLeavesTheRestOfItsBuffers", testSortLeavesTheRestOfItsBuffers},
		{"BadResidentOffsetsSortNothing", testBadResidentOffsetsSortNothing},
		{"SortTakesKeysThatFillABinding", testSortTakesKeysThatFillABinding},
		{"LargeSorts", testLargeSorts},
		{"AReplayOwesNothingToTheLastRun", testAReplayOwesNothingToTheLastRun},
	}
	if isBrief(t) {
		tests = tests[:1]
	}
	for _, test := range tests {
		t.Run(test.name, test.run)
	}
}
