package spirvslots

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/spirv"
)

const (
	classInput            = 1
	classStorageBuffer    = 12
	decorationBlock       = 2
	decorationArrayStride = 6
	decorationBuiltIn     = 11
	decorationOffset      = 35
	builtInGlobalID       = 28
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
	r := printRewrite{editor: newEditor(code), appenders: map[int]uint32{}, declared: map[[3]uint32]uint32{}, scope: scopeDevice}
	r.survey()
	calls, dropped := map[uint32]printlog.Call{}, map[uint32]bool{}
	for _, call := range printlog.Calls(code) {
		calls[call.Result], dropped[call.Result] = call, true
	}
	for in := range r.functionCode() {
		if call, prints := calls[in.Word(2)]; in.Op() != spirvcode.OpExtInst || !prints {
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
		case spirvcode.OpExtension:
			return in.Text(1) != printlog.Extension
		case spirvcode.OpExtInstImport:
			return !printlog.IsSet(in.Text(2))
		case spirvcode.OpExtInst:
			return !dropped[in.Word(2)]
		default:
			return op != spirvcode.OpName || !dropped[in.Word(1)]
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
		case op == spirvcode.OpMemoryModel && in.Word(2) == memoryVulkan:
			r.scope = scopeQueueFamily
		case op == spirvcode.OpDecorate && in.Word(2) == decorationBuiltIn && in.Word(3) == builtInGlobalID:
			r.invocation = in[1]
		}
	}
}

// typeID is declareType for at most two operands, without its search each time.
func (r *printRewrite) typeID(op spirvcode.Op, operands ...uint32) uint32 {
	key := [3]uint32{uint32(op)}
	copy(key[1:], operands)
	if r.declared[key] == 0 {
		r.declared[key] = r.declareType(op, operands...)
	}
	return r.declared[key]
}

func (r *printRewrite) wordType() uint32 { return r.typeID(spirvcode.OpTypeInt, 32, 0) }

func (r *printRewrite) constant(n uint32) uint32 { return r.declareConstant(r.wordType(), n) }

func (r *printRewrite) word(op spirvcode.Op, operands ...uint32) uint32 {
	return r.compute(op, r.wordType(), operands...)
}

// declareLog puts an array of words at a binding number that no variable has.
func (r *printRewrite) declareLog() {
	taken := map[uint32]bool{}
	for _, binding := range spirvcode.Decorations(r.code, decorationBinding) {
		taken[*binding] = true
	}
	for r.log = new(PrintLog); taken[r.log.Slot.Binding]; {
		r.log.Slot.Binding++
	}
	array, block := r.newID(), r.newID()
	r.buffer = r.newID()
	r.declare(spirvcode.OpTypeRuntimeArray, array, r.wordType())
	r.declare(spirvcode.OpTypeStruct, block, array)
	r.declare(spirvcode.OpVariable, r.typeID(spirvcode.OpTypePointer, classStorageBuffer, block), r.buffer, classStorageBuffer)
	r.annotate(spirvcode.OpDecorate, array, decorationArrayStride, 4)
	r.annotate(spirvcode.OpMemberDecorate, block, 0, decorationOffset, 0)
	r.annotate(spirvcode.OpDecorate, block, decorationBlock)
	r.annotate(spirvcode.OpDecorate, r.buffer, decorationDescriptorSet, 0)
	r.annotate(spirvcode.OpDecorate, r.buffer, decorationBinding, r.log.Slot.Binding)
}

// loadInvocation reads global_invocation_id as a vec3<u32>, adding it to the entry point's inputs if need be.
func (r *printRewrite) loadInvocation() uint32 {
	axes := r.typeID(spirvcode.OpTypeVector, r.wordType(), 3)
	if r.invocation == 0 {
		r.invocation = r.newID()
		r.declare(spirvcode.OpVariable, r.typeID(spirvcode.OpTypePointer, classInput, axes), r.invocation, classInput)
		r.annotate(spirvcode.OpDecorate, r.invocation, decorationBuiltIn, builtInGlobalID)
		if at := slices.IndexFunc(r.globals, func(in spirvcode.Instruction) bool { return in.Op() == spirvcode.OpEntryPoint }); at >= 0 {
			r.globals[at] = spirvcode.New(spirvcode.OpEntryPoint, append(slices.Clone(r.globals[at][1:]), r.invocation)...)
		}
	}
	if own := r.types[r.typeOf[r.invocation]].Word(3); own != 0 && own != axes { // it may be signed
		return r.compute(spirvcode.OpBitcast, axes, r.compute(spirvcode.OpLoad, own, r.invocation))
	}
	return r.compute(spirvcode.OpLoad, axes, r.invocation)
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
		words = append(words, r.word(spirvcode.OpCompositeExtract, call.Invocation, axis))
	}
	for _, value := range call.Values {
		for lane := range uint32(value.Lanes) {
			scalar := value.ID
			if value.Lanes > 1 {
				scalar = r.compute(spirvcode.OpCompositeExtract, value.ScalarType, value.ID, lane)
			}
			words = append(words, r.wordsOf(value, scalar)...)
		}
	}
	if r.appenders[len(words)] == 0 {
		r.appenders[len(words)], r.sizes = r.newID(), append(r.sizes, len(words))
	}
	r.compute(spirvcode.OpFunctionCall, r.typeID(spirvcode.OpTypeVoid), append([]uint32{r.appenders[len(words)]}, words...)...)
}

// wordsOf gives the bits of one component of a value.
func (r *printRewrite) wordsOf(value printlog.Value, scalar uint32) []uint32 {
	switch {
	case value.Bits == 64:
		pair := r.compute(spirvcode.OpBitcast, r.typeID(spirvcode.OpTypeVector, r.wordType(), 2), scalar)
		return []uint32{r.word(spirvcode.OpCompositeExtract, pair, 0), r.word(spirvcode.OpCompositeExtract, pair, 1)}
	case value.Class == printlog.Bool:
		scalar = r.word(spirvcode.OpSelect, scalar, r.constant(1), r.constant(0))
	case value.Widened:
		scalar = r.word(spirvcode.OpBitcast, r.compute(spirvcode.OpFConvert, r.typeID(spirvcode.OpTypeFloat, 32), scalar))
	case value.Class == printlog.Float && value.Bits == 16:
		twice := r.compute(spirvcode.OpCompositeConstruct, r.typeID(spirvcode.OpTypeVector, value.ScalarType, 2), scalar, scalar)
		scalar = r.word(spirvcode.OpBitcast, twice)
	case value.Bits < 32:
		scalar = r.word(spirvcode.OpUConvert, scalar)
	case value.Class != printlog.Unsigned:
		scalar = r.word(spirvcode.OpBitcast, scalar)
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
	void, truth := r.typeID(spirvcode.OpTypeVoid), r.typeID(spirvcode.OpTypeBool)
	signature := r.declareType(spirvcode.OpTypeFunction, append([]uint32{void}, slices.Repeat([]uint32{r.wordType()}, parameters)...)...)
	r.emit(spirvcode.New(spirvcode.OpFunction, void, r.appenders[parameters], 0, signature))
	record := make([]uint32, 1+parameters)
	for i := range parameters {
		record[1+i] = r.word(spirvcode.OpFunctionParameter)
	}
	start := r.newID()
	r.emit(spirvcode.New(spirvcode.OpLabel, start))
	record[printlog.RecordLength] = r.word(spirvcode.OpArrayLength, r.buffer, 0)
	size, room := r.constant(uint32(len(record))), r.word(spirvcode.OpISub, record[printlog.RecordLength], r.constant(printlog.HeaderWords))

	var reserved uint32
	used := r.atomic(spirvcode.OpAtomicLoad, printlog.WordUsed)
	reserving := r.branch(r.compute(spirvcode.OpULessThan, truth, used, room), func() {
		reserved = r.atomic(spirvcode.OpAtomicIAdd, printlog.WordUsed, size)
	}, nil)
	at := r.word(spirvcode.OpPhi, reserved, reserving, used, start)

	r.branch(r.compute(spirvcode.OpULessThanEqual, truth, r.word(spirvcode.OpIAdd, at, size), room), func() {
		for i, word := range record {
			r.emit(spirvcode.New(spirvcode.OpStore, r.pointer(r.word(spirvcode.OpIAdd, at, r.constant(uint32(printlog.HeaderWords+i)))), word))
		}
	}, func() {
		before := r.atomic(spirvcode.OpAtomicIAdd, printlog.WordDropped, r.constant(1))
		r.branch(r.compute(spirvcode.OpIEqual, truth, before, r.constant(math.MaxUint32)), func() {
			r.atomic(spirvcode.OpAtomicIAdd, printlog.WordDroppedHigh, r.constant(1))
		}, nil)
	})
	r.emit(spirvcode.New(spirvcode.OpReturn))
	r.emit(spirvcode.New(spirvcode.OpFunctionEnd))
}

func (r *printRewrite) pointer(index uint32) uint32 {
	return r.compute(spirvcode.OpAccessChain, r.typeID(spirvcode.OpTypePointer, classStorageBuffer, r.wordType()), r.buffer, r.constant(0), index)
}

func (r *printRewrite) atomic(op spirvcode.Op, word uint32, operands ...uint32) uint32 {
	return r.word(op, append([]uint32{r.pointer(r.constant(word)), r.constant(r.scope), r.constant(orderRelaxed)}, operands...)...)
}

// branch emits an if statement, whose otherwise may be nil, and gives the label of its first arm.
func (r *printRewrite) branch(condition uint32, then, otherwise func()) uint32 {
	merge := r.newID()
	labels := [2]uint32{r.newID(), merge}
	if otherwise != nil {
		labels[1] = r.newID()
	}
	r.emit(spirvcode.New(spirvcode.OpSelectionMerge, merge, 0))
	r.emit(spirvcode.New(spirvcode.OpBranchConditional, condition, labels[0], labels[1]))
	for i, arm := range [...]func(){then, otherwise} {
		if arm != nil {
			r.emit(spirvcode.New(spirvcode.OpLabel, labels[i]))
			arm()
			r.emit(spirvcode.New(spirvcode.OpBranch, merge))
		}
	}
	r.emit(spirvcode.New(spirvcode.OpLabel, merge))
	return labels[0]
}
