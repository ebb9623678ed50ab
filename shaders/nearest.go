package shaders

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/resident"
)

// Metric is how [Nearest] scores a vector against a query.
type Metric uint8

// The metrics.
const (
	// DotProduct is the sum of the elements' products. The greatest is the nearest.
	DotProduct Metric = iota
	// Cosine is the dot product divided by both lengths, or 0 if either is 0. The greatest is the nearest.
	// Each length must be 0, or else between about 1e-18 and 1e18, so that float32 holds its square. Rounding may put a
	// score just beyond 1 or -1.
	Cosine
	// Euclidean is the distance. The least is the nearest. It is summed from the elements' differences, so it is accurate
	// far from the origin too. That is slow for many queries: for vectors of length 1, DotProduct gives the same order.
	Euclidean
)

// Coordinate is a constraint for the element types of the vectors that [Nearest] searches. None needs a feature of the
// device.
type Coordinate interface {
	vkcompute.Float16 | vkcompute.BFloat16 | ~float32
}

// Nearest returns the k nearest vectors to each query: their scores and their indices, k for each query in turn, with
// the nearest first. queries and vectors each hold whole vectors of the given dimensions, one after another. To search
// only the start of a buffer, pass a slice of it. k may be from 0 to the number of vectors.
//
// Every vector is scored, in float32. Equal scores come by index, and NaNs last. How a score is rounded may depend
// on the numbers of queries and vectors, but is the same on every run.
//
// However large the job is, it holds at most 256 MiB of scores at a time. It is fastest if a vector is a multiple of 16
// bytes long. Otherwise a search with many queries also makes padded copies, a block at a time.
func Nearest[T Coordinate](ctx context.Context, device *vkcompute.Device, metric Metric, queries []T, vectors *resident.Buffer[T], dimensions, k int) (scores []float32, indices []uint32, err error) {
	err = run(ctx, device, "Nearest", func(p *plan) {
		job := acceptNeighbours(p, metric, upload(p, queries), vectors, dimensions, k)
		found, foundAt := uncleared[float32](job.results), uncleared[uint32](job.results)
		if p.nearest(job, found, foundAt); p.err == nil {
			scores, indices = downloadNew(p, found), downloadNew(p, foundAt)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return scores, indices, nil
}

// AddNearest adds [Nearest] to a batch. queries and vectors may be the same buffer.
func AddNearest[T Coordinate](batch *vkcompute.Batch, metric Metric, scores *resident.Buffer[float32], indices *resident.Buffer[uint32], queries, vectors *resident.Buffer[T], dimensions, k int) error {
	return add(batch, "AddNearest", func(p *plan) {
		p.nearest(acceptNeighbours(p, metric, queries, vectors, dimensions, k), scores, indices)
	})
}

// vectorSet is count vectors, from the one with the index first, of those in a buffer.
type vectorSet struct {
	buffer                   *resident.Buffer[byte]
	e                        element
	dimensions, first, count int
}

func (v vectorSet) part(s piece) vectorSet {
	v.first, v.count = v.first+s.from, s.length
	return v
}

func (v vectorSet) window() window {
	return windowOf(v.buffer, v.e, v.first*v.dimensions, v.count*v.dimensions)
}

func (v vectorSet) bytesEach() int { return v.dimensions * v.e.bytes }

func acceptVectors[T Coordinate](p *plan, name string, b *resident.Buffer[T], dimensions int) vectorSet {
	if !accept(p, name, b) {
		return vectorSet{}
	}
	if b.Len()%dimensions != 0 {
		p.refuse(name, fmt.Sprintf("its length is %d, which is no multiple of %d dimensions", b.Len(), dimensions), "pass whole vectors")
	}
	// A slice of 16-bit elements may end inside a word, and only whole words can be bound.
	inWords := (*resident.Buffer[byte])((*resources.View)(b).ToWordEnd())
	return vectorSet{buffer: inWords, e: elementOf[T](), dimensions: dimensions, count: b.Len() / dimensions}
}

// neighbours is a checked call of Nearest. results counts the scores that it gives.
type neighbours struct {
	metric           Metric
	queries, vectors vectorSet
	k, results       int
}

func acceptNeighbours[T Coordinate](p *plan, metric Metric, queries, vectors *resident.Buffer[T], dimensions, k int) neighbours {
	if metric > Euclidean {
		p.refuse("metric", fmt.Sprintf("%d is no Metric", metric), "pass DotProduct, Cosine or Euclidean")
	}
	if dimensions < 1 {
		p.refuse("dimensions", fmt.Sprintf("it is %d", dimensions), "pass the number of elements in one vector")
	}
	job := neighbours{metric: metric, queries: acceptVectors(p, "queries", queries, dimensions), vectors: acceptVectors(p, "vectors", vectors, dimensions), k: k}
	if p.acceptK(k, job.vectors.count, "vectors") {
		job.results = p.volume("k", job.queries.count, k)
	}
	return job
}

func (p *plan) nearest(job neighbours, scores *resident.Buffer[float32], indices *resident.Buffer[uint32]) {
	toScores := acceptBytes(p, "scores", scores, job.results, "k elements for each query")
	toIndices := acceptBytes(p, "indices", indices, job.results, "k elements for each query")
	outputs := []extent{extentOf("indices", toIndices), extentOf("scores", toScores)}
	if !p.keepApart(outputs, extentOf("queries", job.queries.buffer), extentOf("vectors", job.vectors.buffer)) {
		return
	}

	s := selection{f32, ranking{greatest: job.metric != Euclidean, nanIsWorst: true}, job.k}
	p.anySize(func() []variant { return append(p.selectionVariants(f32), winnersVariant(withFloats, f32)) })
	p.declareScoring(job.metric, job.vectors.e)
	vectorRoom := p.bindingWords*wordBytes - windowSlack
	if job.results == 0 || !p.limit("k", uint64(job.k), uint64(p.sectionSize(f32)), "ask for fewer") ||
		!p.limit("bytes in a vector", uint64(job.vectors.bytesEach()), uint64(vectorRoom), "use fewer dimensions") {
		return
	}
	if p.multiplies(job.metric, job.queries) && job.vectors.isRagged() {
		vectorRoom = min(vectorRoom, p.scoresAtOnce*wordBytes) // the product makes padded copies
	}
	queriesAtOnce, vectorsAtOnce := job.blockSize(min(p.scoresAtOnce, p.sectionSize(f32)), vectorRoom/job.vectors.bytesEach())
	block := uncleared[float32](queriesAtOnce * vectorsAtOnce)
	for queries := range piecesUpTo(queriesAtOnce, job.queries.count, 1) {
		var winners candidates
		for vectors := range p.vectorBlocks(job.metric, job.queries.part(queries), job.vectors.count, vectorsAtOnce) {
			p.score(job.metric, block, job.queries.part(queries), job.vectors.part(vectors))
			scored := section{lines{queries.length, vectors.length, 1}, window{buffer: resident.As[byte](block)}}
			winners = p.join(s, winners, p.best(s, scored), vectors.from)
		}
		p.report(withFloats, s, winners, results{
			indices: windowOf(toIndices, u32, queries.from*job.k, winners.size()),
			values:  windowOf(toScores, f32, queries.from*job.k, winners.size()),
		})
	}
}

// blockSize says how many queries to score against how many vectors at a time. There is room for so many scores or
// candidates, and for so many vectors.
func (job neighbours) blockSize(room, vectorRoom int) (queries, vectors int) {
	// All vectors are read again for each block of queries. With this many, that costs less than the arithmetic does.
	const enoughQueries = 256
	// Whole tiles suit a matrix product.
	cut := func(all, most int) int {
		const tile = 128
		if most = max(min(most, vectorRoom), 1); most > tile && most < all {
			return most / tile * tile
		}
		return min(all, most)
	}
	queries = cut(job.queries.count, min(max(enoughQueries, room/job.vectors.count), room/job.k))
	return queries, cut(job.vectors.count, room/queries)
}
