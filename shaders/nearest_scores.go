package shaders

import "github.com/vkcompute/vkcompute/resident"

// The sizes of scores.wesl: the vectors that a crew takes, the most queries that it takes, and the bytes of a strip.
const (
	crewVectors = 4
	crewQueries = 4
	stripBytes  = 16
)

func scoreVariant(metric Metric, e element, queries int) variant {
	return variant{file: "scores", entry: "score"}.of(e).with("METRIC", int(metric)).with("QUERIES", queries)
}

// scoreVariants lists what [plan.score] may dispatch.
func (p *plan) scoreVariants(metric Metric, e element) []variant {
	return withAndWithout("RAGGED", scoreVariant(metric, e, 1), scoreVariant(metric, e, crewQueries))
}

// score writes a row of scores for each query.
func (p *plan) score(metric Metric, scores *resident.Buffer[float32], queries, vectors vectorSet) {
	together := crewQueries
	if queries.count == 1 {
		together = 1
	}
	ragged, strips := vectors.bytesEach()%stripBytes != 0, vectors.bytesEach()/stripBytes
	if ragged {
		strips = ceilDiv(vectors.dimensions, 4)
	}
	crewBits := min(bitsFor(ceilDiv(strips, p.crewTurns)), bitsFor(p.width))
	from, to := queries.window(), vectors.window()
	p.dispatch(scoreVariant(metric, vectors.e, together).when("RAGGED", ragged),
		ceilDiv(queries.count, together)*ceilDiv(vectors.count, crewVectors*p.width>>crewBits),
		push("job", queries.count, vectors.count, vectors.dimensions, from.at, to.at, crewBits),
		bind("queries", from.buffer), bind("vectors", to.buffer), bind("scores", scores))
}
