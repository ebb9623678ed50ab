package shaders

// accumulateStretch is how many entries an invocation of accumulate.wesl folds.
const accumulateStretch = 8

// accumulation is the job of accumulate.wesl: to fold entries, which are rows of src, into the rows of dst that table names.
type accumulation struct {
	op      Op
	element element
	dst     *words
	src     *words
	// table has the entries' targets and then, unless orderAt is 0, from there on their rows in src.
	table            *words
	orderAt          int
	entries, columns int
}

func accumulateVariant(op Op, e element) variant {
	return variant{file: "accumulate", entry: "accumulate"}.folding(op, e).with("STRETCH", accumulateStretch)
}

func (p *plan) accumulate(a accumulation) {
	rowWords := a.columns * a.element.words()
	v, src, orderAt := accumulateVariant(a.op, a.element), a.src, a.orderAt
	for entries, covers := a.entries, 1; ; covers *= accumulateStretch {
		stretches := ceilDiv(entries, accumulateStretch)
		next := uncleared[uint32](stretches * rowWords)
		p.dispatch(v, ceilDiv(stretches*a.columns, p.width), push("level", entries, covers, a.entries, a.columns, a.dst.Len()/rowWords, orderAt),
			bind("dst", a.dst), bind("src", src), bind("table", a.table), bind("next_level", next))
		if stretches <= 1 {
			return
		}
		entries, src, orderAt = stretches, next, 0
	}
}
