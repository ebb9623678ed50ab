package spirvslots

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv"
)

// PrintLog is the binding that a module's calls of debugPrintf write to, and those calls in the order of their numbers.
type PrintLog struct {
	Slot  spirv.Slot
	Sites []printlog.Site
}

// RoutePrints returns a module in which each call that prints appends a record to the log of package printlog instead.
// The log is nil if no call can print, and code that has no calls comes back as it is.
//
// A call becomes straight code, which spreads its values over words, and a call of a function that appends that many.
// So the module's control flow stays as it is.
func RoutePrints(code []uint32) ([]uint32, *PrintLog) {
	if !printlog.IsImported(code) {
		return code, nil
	}
	r := printRewrite{editor: newEditor(code), appenders: map[int]uint32{}, declared: map[[3]uint32]uint32{}, scope: uint32(spv.ScopeDevice)}
	r.survey()
	calls, dropped := map[uint32]printlog.Call{}, map[uint32]bool{}
	for _, call := range printlog.Calls(code) {
		calls[call.Result], dropped[call.Result] = call, true
	}
	for in := range r.functionCode() {
		if call, prints := calls[in.Word(2)]; in.Op() != spv.OpExtInst || !prints {
			r.emit(in)
		} else if call.Problem == "" {
			r.replace(&call)
		}
	}
	for _, words := range r.sizes {
		r.defineAppender(words)
	}
	return r.finish(func(in spirvcode.Instruction) bool {
		switch op := in.Op(); op {
		case spv.OpExtension:
			return in.Text(1) != printlog.Extension
		case spv.OpExtInstImport:
			return !printlog.IsSet(in.Text(2))
		case spv.OpExtInst:
			return !dropped[in.Word(2)]
		default:
			return op != spv.OpName || !dropped[in.Word(1)]
		}
	}), r.log
}

type printRewrite struct {
	*editor
	log *PrintLog
	// buffer is the log's variable, and invocation that of global_invocation_id. Each is 0 until it is declared.
	buffer, invocation uint32
	// appenders holds the function for each number of words, and sizes those numbers in the order of first need.
	appenders map[int]uint32
	sizes     []int
	declared  map[[3]uint32]uint32
	scope     uint32
}

func (r *printRewrite) survey() {
	for _, in := range r.globals {
		switch op := in.Op(); {
		case op == spv.OpMemoryModel && in.Word(2) == spv.MemoryVulkan:
			r.scope = uint32(spv.ScopeQueueFamily)
		case op == spv.OpDecorate && in.Word(2) == uint32(spv.DecorateBuiltIn) && in.Word(3) == uint32(spv.GlobalInvocationID):
			r.invocation = in[1]
		}
	}
}

// typeID is declareType for at most two operands, without its search each time.
func (r *printRewrite) typeID(op spv.Op, operands ...uint32) uint32 {
	key := [3]uint32{uint32(op)}
	copy(key[1:], operands)
	if r.declared[key] == 0 {
		r.declared[key] = r.declareType(op, operands...)
	}
	return r.declared[key]
}

func (r *printRewrite) wordType() uint32 { return r.typeID(spv.OpTypeInt, 32, 0) }

func (r *printRewrite) constant(n uint32) uint32 { return r.declareConstant(r.wordType(), n) }

func (r *printRewrite) word(op spv.Op, operands ...uint32) uint32 {
	return r.compute(op, r.wordType(), operands...)
}

// declareLog puts an array of words at a binding number that no variable has.
func (r *printRewrite) declareLog() {
	taken := map[uint32]bool{}
	for _, binding := range spirvcode.Decorations(r.code, spv.DecorateBinding) {
		taken[*binding] = true
	}
	for r.log = new(PrintLog); taken[r.log.Slot.Binding]; {
		r.log.Slot.Binding++
	}
	array, block := r.newID(), r.newID()
	r.buffer = r.newID()
	r.declare(spv.OpTypeRuntimeArray, array, r.wordType())
	r.declare(spv.OpTypeStruct, block, array)
	r.declare(spv.OpVariable, r.typeID(spv.OpTypePointer, uint32(spv.StorageBuffer), block), r.buffer, uint32(spv.StorageBuffer))
	r.annotate(spv.OpDecorate, array, uint32(spv.DecorateArrayStride), 4)
	r.annotate(spv.OpMemberDecorate, block, 0, uint32(spv.DecorateOffset), 0)
	r.annotate(spv.OpDecorate, block, uint32(spv.DecorateBlock))
	r.annotate(spv.OpDecorate, r.buffer, uint32(spv.DecorateDescriptorSet), 0)
	r.annotate(spv.OpDecorate, r.buffer, uint32(spv.DecorateBinding), r.log.Slot.Binding)
}

// loadInvocation reads global_invocation_id as a vec3<u32>, adding it to the entry point's inputs if need be.
func (r *printRewrite) loadInvocation() uint32 {
	axes := r.typeID(spv.OpTypeVector, r.wordType(), 3)
	if r.invocation == 0 {
		r.invocation = r.newID()
		r.declare(spv.OpVariable, r.typeID(spv.OpTypePointer, uint32(spv.Input), axes), r.invocation, uint32(spv.Input))
		r.annotate(spv.OpDecorate, r.invocation, uint32(spv.DecorateBuiltIn), uint32(spv.GlobalInvocationID))
		if at := slices.IndexFunc(r.globals, func(in spirvcode.Instruction) bool { return in.Op() == spv.OpEntryPoint }); at >= 0 {
			r.globals[at] = spirvcode.New(spv.OpEntryPoint, append(slices.Clone(r.globals[at][1:]), r.invocation)...)
		}
	}
	if own := r.types[r.typeOf[r.invocation]].Word(3); own != 0 && own != axes { // it may be signed
		return r.compute(spv.OpBitcast, axes, r.compute(spv.OpLoad, own, r.invocation))
	}
	return r.compute(spv.OpLoad, axes, r.invocation)
}

func (r *printRewrite) replace(call *printlog.Call) {
	if r.log == nil {
		r.declareLog()
	}
	words := []uint32{r.constant(uint32(len(r.log.Sites)))}
	r.log.Sites = append(r.log.Sites, call.Site)
	if call.Invocation == 0 {
		call.Invocation = r.loadInvocation()
	}
	for axis := range uint32(3) {
		words = append(words, r.word(spv.OpCompositeExtract, call.Invocation, axis))
	}
	for _, value := range call.Values {
		for lane := range uint32(value.Lanes) {
			scalar := value.ID
			if value.Lanes > 1 {
				scalar = r.compute(spv.OpCompositeExtract, value.ScalarType, value.ID, lane)
			}
			words = append(words, r.wordsOf(value, scalar)...)
		}
	}
	if r.appenders[len(words)] == 0 {
		r.appenders[len(words)], r.sizes = r.newID(), append(r.sizes, len(words))
	}
	r.compute(spv.OpFunctionCall, r.typeID(spv.OpTypeVoid), append([]uint32{r.appenders[len(words)]}, words...)...)
}

// wordsOf gives the bits of one component of a value.
func (r *printRewrite) wordsOf(value printlog.Value, scalar uint32) []uint32 {
	switch {
	case value.Bits == 64:
		pair := r.compute(spv.OpBitcast, r.typeID(spv.OpTypeVector, r.wordType(), 2), scalar)
		return []uint32{r.word(spv.OpCompositeExtract, pair, 0), r.word(spv.OpCompositeExtract, pair, 1)}
	case value.Class == printlog.Bool:
		scalar = r.word(spv.OpSelect, scalar, r.constant(1), r.constant(0))
	case value.Widened:
		scalar = r.word(spv.OpBitcast, r.compute(spv.OpFConvert, r.typeID(spv.OpTypeFloat, 32), scalar))
	case value.Class == printlog.Float && value.Bits == 16:
		twice := r.compute(spv.OpCompositeConstruct, r.typeID(spv.OpTypeVector, value.ScalarType, 2), scalar, scalar)
		scalar = r.word(spv.OpBitcast, twice)
	case value.Bits < 32:
		scalar = r.word(spv.OpUConvert, scalar)
	case value.Class != printlog.Unsigned:
		scalar = r.word(spv.OpBitcast, scalar)
	}
	return []uint32{scalar}
}

// defineAppender emits this function, whose parameters are all of a record but its first word:
//
//	let room = arrayLength(&log) - HeaderWords;
//	var at = atomicLoad(&log[WordUsed]);
//	if at < room { at = atomicAdd(&log[WordUsed], size); }  // the test keeps the count from wrapping around
//	if at + size <= room {
//	    log[HeaderWords + at ...] = record;
//	} else if atomicAdd(&log[WordDropped], 1) == 0xffffffff {
//	    atomicAdd(&log[WordDroppedHigh], 1);
//	}
func (r *printRewrite) defineAppender(parameters int) {
	void, truth := r.typeID(spv.OpTypeVoid), r.typeID(spv.OpTypeBool)
	signature := r.declareType(spv.OpTypeFunction, append([]uint32{void}, slices.Repeat([]uint32{r.wordType()}, parameters)...)...)
	r.emit(spirvcode.New(spv.OpFunction, void, r.appenders[parameters], 0, signature))
	record := make([]uint32, 1+parameters)
	for i := range parameters {
		record[1+i] = r.word(spv.OpFunctionParameter)
	}
	start := r.newID()
	r.emit(spirvcode.New(spv.OpLabel, start))
	record[printlog.RecordLength] = r.word(spv.OpArrayLength, r.buffer, 0)
	size, room := r.constant(uint32(len(record))), r.word(spv.OpISub, record[printlog.RecordLength], r.constant(printlog.HeaderWords))

	var reserved uint32
	used := r.atomic(spv.OpAtomicLoad, printlog.WordUsed)
	reserving := r.branch(r.compute(spv.OpULessThan, truth, used, room), func() {
		reserved = r.atomic(spv.OpAtomicIAdd, printlog.WordUsed, size)
	}, nil)
	at := r.word(spv.OpPhi, reserved, reserving, used, start)

	r.branch(r.compute(spv.OpULessThanEqual, truth, r.word(spv.OpIAdd, at, size), room), func() {
		for i, word := range record {
			r.emit(spirvcode.New(spv.OpStore, r.pointer(r.word(spv.OpIAdd, at, r.constant(uint32(printlog.HeaderWords+i)))), word))
		}
	}, func() {
		before := r.atomic(spv.OpAtomicIAdd, printlog.WordDropped, r.constant(1))
		r.branch(r.compute(spv.OpIEqual, truth, before, r.constant(math.MaxUint32)), func() {
			r.atomic(spv.OpAtomicIAdd, printlog.WordDroppedHigh, r.constant(1))
		}, nil)
	})
	r.emit(spirvcode.New(spv.OpReturn))
	r.emit(spirvcode.New(spv.OpFunctionEnd))
}

func (r *printRewrite) pointer(index uint32) uint32 {
	return r.compute(spv.OpAccessChain, r.typeID(spv.OpTypePointer, uint32(spv.StorageBuffer), r.wordType()), r.buffer, r.constant(0), index)
}

func (r *printRewrite) atomic(op spv.Op, word uint32, operands ...uint32) uint32 {
	return r.word(op, append([]uint32{r.pointer(r.constant(word)), r.constant(r.scope), r.constant(uint32(spv.Relaxed))}, operands...)...)
}

// branch emits an if statement, whose otherwise may be nil, and gives the label of its first arm.
func (r *printRewrite) branch(condition uint32, then, otherwise func()) uint32 {
	merge := r.newID()
	labels := [2]uint32{r.newID(), merge}
	if otherwise != nil {
		labels[1] = r.newID()
	}
	r.emit(spirvcode.New(spv.OpSelectionMerge, merge, 0))
	r.emit(spirvcode.New(spv.OpBranchConditional, condition, labels[0], labels[1]))
	for i, arm := range [...]func(){then, otherwise} {
		if arm != nil {
			r.emit(spirvcode.New(spv.OpLabel, labels[i]))
			arm()
			r.emit(spirvcode.New(spv.OpBranch, merge))
		}
	}
	r.emit(spirvcode.New(spv.OpLabel, merge))
	return labels[0]
}
