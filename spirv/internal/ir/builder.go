package ir

import "github.com/vkcompute/vkcompute/internal/spv"

// Builder appends instructions to the innermost open block.
type Builder struct {
	*Module
	open []Value // the instructions of all open blocks, outermost first
}

// Mark is where an open block starts.
type Mark int

// Open starts a block.
func (b *Builder) Open() Mark { return Mark(len(b.open)) }

// Close ends the block that started at mark.
func (b *Builder) Close(mark Mark, result Value) Block {
	block := Block{Insts: append([]Value(nil), b.open[mark:]...), Result: result}
	b.open = b.open[:mark]
	return block
}

// Refill ends the block that started at mark, and makes it the new contents of block.
func (b *Builder) Refill(mark Mark, block *Block) {
	block.Insts = append(block.Insts[:0], b.open[mark:]...)
	b.open = b.open[:mark]
}

// Block builds a block without a result.
func (b *Builder) Block(fill func()) Block {
	mark := b.Open()
	fill()
	return b.Close(mark, 0)
}

// Place appends instructions that are already made.
func (b *Builder) Place(insts ...Value) { b.open = append(b.open, insts...) }

// Emit makes an instruction and appends it.
func (b *Builder) Emit(op Op, t TypeID, imm uint64, args ...Value) Value {
	v := b.New(op, t, imm, args...)
	b.open = append(b.open, v)
	return v
}

// EmitRegion makes an If, Loop or Switch and appends it.
func (b *Builder) EmitRegion(op Op, t TypeID, blocks []Block, args ...Value) Value {
	v := b.NewRegion(op, t, blocks, args...)
	b.open = append(b.open, v)
	return v
}

// Expand visits every instruction of the module, each after those inside it. What visit emits goes just before it.
func (b *Builder) Expand(visit func(Value)) {
	for _, f := range b.Funcs {
		b.ExpandBlock(&f.Body, visit)
	}
}

// ExpandBlock is Expand for one block.
func (b *Builder) ExpandBlock(block *Block, visit func(Value)) {
	mark := b.Open()
	for _, v := range block.Insts {
		if b.Op(v).HasBlocks() {
			for i := range b.Region(v).Blocks {
				b.ExpandBlock(&b.Region(v).Blocks[i], visit)
			}
		}
		if !b.Full() {
			visit(v)
		}
		b.Place(v)
	}
	b.Refill(mark, block)
}

// Replace makes v the instruction that was emitted last, which is taken back. Uses of v then get its value.
func (b *Builder) Replace(v, last Value) {
	b.Insts[v], b.open = b.Insts[last], b.open[:len(b.open)-1]
}

// Binary emits an operation whose result has the type of x.
func (b *Builder) Binary(op Op, x, y Value) Value { return b.Emit(op, b.TypeOf(x), 0, x, y) }

// BinaryConst emits an operation on x and a constant of its type.
func (b *Builder) BinaryConst(op Op, x Value, bits uint64) Value {
	return b.Binary(op, x, b.Const(b.TypeOf(x), bits))
}

// Compare emits Equal, Less or LessEqual.
func (b *Builder) Compare(op Op, x, y Value) Value {
	return b.Emit(op, Bool.Like(b.TypeOf(x)), 0, x, y)
}

// Not inverts an integer's bits or a bool.
func (b *Builder) Not(x Value) Value { return b.Emit(Not, b.TypeOf(x), 0, x) }

// Select chooses between two scalars or vectors.
func (b *Builder) Select(condition, ifTrue, ifFalse Value) Value {
	return b.Emit(Select, b.TypeOf(ifTrue), 0, condition, ifTrue, ifFalse)
}

// Bitcast gives x's bits the type t.
func (b *Builder) Bitcast(t TypeID, x Value) Value {
	from := b.TypeOf(x)
	if from == t {
		return x
	}
	if bits, ok := b.Bits(x); ok && from.Bits() == t.Bits() {
		return b.Const(t, bits)
	}
	return b.Emit(Bitcast, t, 0, x)
}

// Extract takes part i of a composite.
func (b *Builder) Extract(x Value, i uint32) Value {
	if b.IsConstant(x) {
		return b.ConstPart(x, i)
	}
	return b.Emit(Extract, b.Part(b.TypeOf(x), i), uint64(i), x)
}

// Splat repeats a scalar to the shape of the given type. It leaves a vector as it is.
func (b *Builder) Splat(x Value, shape TypeID) Value {
	t := b.TypeOf(x).Like(shape)
	if b.TypeOf(x).Lanes() >= t.Lanes() {
		return x
	}
	if bits, ok := b.Bits(x); ok {
		return b.Const(t, bits)
	}
	parts := [4]Value{x, x, x, x}
	return b.Emit(Construct, t, 0, parts[:t.Lanes()]...)
}

// Math emits an instruction of GLSL.std.450.
func (b *Builder) Math(ext spv.Ext, t TypeID, args ...Value) Value {
	return b.Emit(Math, t, uint64(ext), args...)
}

// Native emits a pure SPIR-V instruction that no pass needs to understand.
func (b *Builder) Native(op spv.Op, t TypeID, args ...Value) Value {
	return b.Emit(Native, t, uint64(op), args...)
}

// Builtin reads a value that the device supplies.
func (b *Builder) Builtin(which spv.BuiltIn) Value {
	return b.Emit(Builtin, BuiltinType(which), uint64(which))
}

// BuiltinType is the type of a value that the device supplies.
func BuiltinType(which spv.BuiltIn) TypeID {
	if which <= spv.GlobalInvocationID {
		return U32.Vector(3)
	}
	return U32
}

// Barrier waits for all invocations in scope, and orders their accesses to the given memory.
func (b *Builder) Barrier(scope spv.Scope, memory spv.Semantics) {
	b.Emit(Barrier, Void, uint64(scope)<<32|uint64(memory))
}

// TileBarrier waits for the subgroup, and orders its accesses to all memory that tiles can lie in.
func (b *Builder) TileBarrier() {
	b.Emit(TileBarrier, Void, uint64(spv.ScopeSubgroup)<<32|uint64(spv.WorkgroupMemory|spv.UniformMemory))
}

// NewLocal makes a variable that holds a t, and stores its first value unless that is 0.
func (b *Builder) NewLocal(t TypeID, first Value) Value {
	local := b.New(Local, t, 0)
	if first != 0 {
		b.Store(local, first)
	}
	return local
}

// Load reads a whole variable.
func (b *Builder) Load(variable Value) Value { return b.Emit(Load, b.TypeOf(variable), 0, variable) }

// Store writes a whole variable.
func (b *Builder) Store(variable, value Value) { b.Emit(Store, Void, 0, variable, value) }

// When runs what then emits only if condition holds.
func (b *Builder) When(condition Value, then func()) {
	b.EmitRegion(If, Void, []Block{b.Block(then), {}}, condition)
}

// Unless runs what otherwise emits only if condition fails.
func (b *Builder) Unless(condition Value, otherwise func()) {
	b.EmitRegion(If, Void, []Block{{}, b.Block(otherwise)}, condition)
}

// BreakUnless leaves the innermost loop if condition fails.
func (b *Builder) BreakUnless(condition Value) {
	b.Unless(condition, func() { b.Emit(Break, Void, 0) })
}

// Count runs body for first, first+step and so on, below end, and gives the loop.
func (b *Builder) Count(first, end Value, step uint32, body func(i Value)) Value {
	counter := b.NewLocal(U32, first)
	pass := b.Block(func() {
		i := b.Load(counter)
		b.BreakUnless(b.Compare(Less, i, end))
		body(i)
	})
	next := b.Block(func() { b.Store(counter, b.BinaryConst(Add, b.Load(counter), uint64(step))) })
	return b.EmitRegion(Loop, Void, []Block{pass, next})
}
