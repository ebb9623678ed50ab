package shaders

import (
	"iter"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// nearest_scores.wesl can score any search, and reads each vector once whatever the metric. For many queries the arithmetic is
// what counts, so dot products and cosines then come from a matrix product.

// The sizes of nearest_scores.wesl.
const (
	// scoreWidth is small, since a whole workgroup waits while its crews add up their sums.
	scoreWidth = 128
	// A crew is a few adjacent invocations that share crewVectors vectors, and up to crewQueries queries. They take
	// turns along them, in strips of stripBytes.
	crewVectors = 4
	crewQueries = 4
	stripBytes  = 16
	// crewTurns is about how many strips an invocation reads of each vector, for one query.
	crewTurns = 3
)

func (v vectorSet) isRagged() bool { return v.bytesEach()%stripBytes != 0 }

var cosinesVariant = variant{file: "nearest_cosines", entry: "cosines"}

func scoreVariant(metric Metric, e element, queries int) variant {
	return variant{file: "nearest_scores", entry: "score"}.of(e).with("METRIC", int(metric)).with("QUERIES", queries).with("WIDTH", scoreWidth)
}

// declareScoring is anySize for [plan.score].
func (p *plan) declareScoring(metric Metric, e element) {
	p.anySize(func() []variant {
		variants := withAndWithout("RAGGED", scoreVariant(metric, e, 1), scoreVariant(metric, e, crewQueries))
		if !p.canMultiply(metric, e) {
			return variants
		}
		none := vectorSet{buffer: resident.Temp[byte](0), e: e}
		p.dotProducts(resident.Temp[float32](0), none, none) // which declares its own
		if metric == Cosine {
			variants = append(append(variants, cosinesVariant), withAndWithout("RAGGED", scoreVariant(Euclidean, e, 1))...)
		}
		return variants
	})
}

func (p *plan) canMultiply(metric Metric, e element) bool {
	return metric != Euclidean && p.lacking(e) == ""
}

// multiplies reports whether a matrix product suits the queries.
func (p *plan) multiplies(metric Metric, queries vectorSet) bool {
	return p.canMultiply(metric, queries.e) && queries.count >= p.multiplyFrom
}

// vectorBlocks cuts n vectors into blocks of up to the given size, the longest first. A matrix product wants whole
// quads of them, and leaves the last few to nearest_scores.wesl.
func (p *plan) vectorBlocks(metric Metric, queries vectorSet, n, size int) iter.Seq[piece] {
	inQuads := n
	if p.multiplies(metric, queries) && size >= 4 {
		inQuads, size = n/4*4, size/4*4
	}
	return func(yield func(piece) bool) {
		for block := range piecesUpTo(size, inQuads, 1) {
			if !yield(block) {
				return
			}
		}
		if inQuads < n {
			yield(piece{from: inQuads, length: n - inQuads})
		}
	}
}

// score writes a row of scores for each query.
func (p *plan) score(metric Metric, scores *resident.Buffer[float32], queries, vectors vectorSet) {
	scores = scores.Slice(0, queries.count*vectors.count)
	if !p.multiplies(metric, queries) || vectors.count%4 != 0 {
		p.scoreByCrews(metric, scores, queries, vectors)
		return
	}
	p.dotProducts(scores, queries, vectors)
	if metric == Cosine {
		p.dispatch(cosinesVariant, ceilDiv(scores.Len()/4, p.width), push("job", queries.count, vectors.count/4),
			bind("query_lengths", p.lengthsOf(queries)), bind("vector_lengths", p.lengthsOf(vectors)), bind("scores", scores))
	}
}

func (p *plan) scoreByCrews(metric Metric, scores *resident.Buffer[float32], queries, vectors vectorSet) {
	// Several queries have more sums for a crew to add up, so they want smaller crews.
	together, turns := crewQueries, 2*crewTurns
	if queries.count == 1 {
		together, turns = 1, crewTurns
	}
	ragged, strips := vectors.isRagged(), vectors.bytesEach()/stripBytes
	if ragged {
		strips = ceilDiv(vectors.dimensions, 4)
	}
	// A crew of 16 reads enough adjacent memory. A larger one only pays for very long vectors.
	crewBits := bitsFor(min(max(min(ceilDiv(strips, turns), 16), strips/(16*turns)), scoreWidth))
	// A workgroup has several rows of crews where they can share the vectors that they read, or those are few.
	const sharingRows = 4
	crews := scoreWidth >> crewBits
	rowBits := bitsFor(min(crews>>bitsFor(min(ceilDiv(queries.count, together), sharingRows)), ceilDiv(vectors.count, crewVectors)))
	from, to := queries.window(), vectors.window()
	p.dispatch(scoreVariant(metric, vectors.e, together).when("RAGGED", ragged),
		ceilDiv(queries.count, together*(crews>>rowBits))*ceilDiv(vectors.count, crewVectors<<rowBits),
		push("job", queries.count, vectors.count, vectors.dimensions, from.at, to.at, crewBits, rowBits),
		bind("queries", from.buffer), bind("vectors", to.buffer), bind("scores", scores))
}

// lengthsOf gives each vector's distance from the origin.
func (p *plan) lengthsOf(vectors vectorSet) *resident.Buffer[float32] {
	origin := vectorSet{buffer: resident.Temp[byte](vectors.bytesEach()), e: vectors.e, dimensions: vectors.dimensions, count: 1}
	lengths := uncleared[float32](vectors.count)
	p.scoreByCrews(Euclidean, lengths, origin, vectors)
	return lengths
}

func (p *plan) dotProducts(scores *resident.Buffer[float32], queries, vectors vectorSet) {
	switch vectors.e {
	case f16:
		planDotProducts[vkcompute.Float16](p, scores, queries, vectors)
	case bf16:
		planDotProducts[vkcompute.BFloat16](p, scores, queries, vectors)
	default:
		planDotProducts[float32](p, scores, queries, vectors)
	}
}

func planDotProducts[T Coordinate](p *plan, scores *resident.Buffer[float32], queries, vectors vectorSet) {
	planMultiply(p, scores, resident.As[T](queries.buffer), resident.As[T](vectors.buffer), nil, MatrixProduct{
		Rows: queries.count, Inner: vectors.dimensions, Cols: vectors.count,
		A: MatrixLayout{Offset: queries.first * queries.dimensions},
		B: MatrixLayout{Offset: vectors.first * vectors.dimensions, Transposed: true},
	})
}
