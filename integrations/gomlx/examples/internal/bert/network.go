package bert

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute/integrations/gomlx/examples/internal/graph"
)

// network builds the graph for batches of one shape. Between its layers a value is [sentences, tokens, width].
type network struct {
	graph.Graph
	Config
	batchShape
}

// build takes the padded token ids and each sentence's length, and gives a unit vector for each sentence.
func (n network) build(w weights) []compute.Value {
	ids, lengths := n.Input("ids", dtypes.Int32, n.sentences, n.tokens, 1), n.Input("lengths", dtypes.Int32, n.sentences)
	x := n.embed(ids, w)
	for _, l := range w.layers {
		mixed := n.attend(n.dense(x, l.qkv, compute.ActivationNone), lengths)
		x = n.normOfSum(x, n.dense(mixed, l.mix, compute.ActivationNone), l.mixedNorm)
		hidden := n.dense(x, l.up, compute.ActivationGelu)
		x = n.normOfSum(x, n.dense(hidden, l.down, compute.ActivationNone), l.outputNorm)
	}
	return []compute.Value{n.pool(x, lengths)}
}

func (n network) dims() []int { return []int{n.sentences, n.tokens, n.Width} }

// constant shares a weight's memory with the graphs of the other shapes.
func (n network) constant(weight compute.Buffer) compute.Value {
	return graph.Must(n.ConstantFromBuffer(weight, false))
}

func (n network) embed(ids compute.Value, w weights) compute.Value {
	words := graph.Must(n.Gather(n.constant(w.words), ids, 2, []int{2}, []int{0}, []int{0}, []int{1, n.Width}, false))
	places := graph.Must(n.Slice(n.constant(w.places), []int{0, 0}, []int{n.tokens, n.Width}, []int{1, 1}))
	return n.normOfSum(words, n.Spread(places, n.dims(), 1, 2), w.norm)
}

func (n network) dense(x compute.Value, p affine, activation compute.ActivationType) compute.Value {
	return graph.Must(n.FusedDense(x, n.constant(p.weight), n.constant(p.bias),
		compute.DenseConfig{Activation: compute.ActivationConfig{Type: activation}, WeightLayout: compute.DenseLayoutInputOutputs}))
}

func (n network) normOfSum(x, y compute.Value, p affine) compute.Value {
	return graph.Must(n.FusedLayerNorm(graph.Must(n.Add(x, y)), []int{2}, n.Epsilon, n.constant(p.weight), n.constant(p.bias)))
}

// attend lets no token see the padding. What it gives for the padding itself does not matter, as pool drops that.
func (n network) attend(qkv, lengths compute.Value) compute.Value {
	third := func(i int) compute.Value {
		columns := graph.Must(n.Slice(qkv, []int{0, 0, i * n.Width}, []int{n.sentences, n.tokens, (i + 1) * n.Width}, []int{1, 1, 1}))
		return graph.Must(n.Reshape(columns, n.sentences, n.tokens, n.Heads, n.Width/n.Heads))
	}
	heads, _, err := n.FusedScaledDotProductAttention(third(0), third(1), third(2), compute.AttentionAxesLayoutBSHD,
		&compute.ScaledDotProductAttentionConfig{KeyValueSeqLen: lengths})
	graph.Check(err)
	return graph.Must(n.Reshape(heads, n.dims()...))
}

// pool gives the direction of the mean of each sentence's tokens, in 32 bits.
func (n network) pool(x, lengths compute.Value) compute.Value {
	isToken := graph.Must(n.LessThan(graph.Must(n.Iota(shapes.Make(dtypes.Int32, n.dims()...), 1)), n.Spread(lengths, n.dims(), 0)))
	tokens := graph.Must(n.Where(isToken, graph.Must(n.ConvertDType(x, dtypes.Float32)), n.Scalar(0)))
	sums := graph.Must(n.ReduceSum(tokens, 1))
	norms := graph.Must(n.Sqrt(graph.Must(n.ReduceSum(graph.Must(n.Mul(sums, sums)), 1))))
	return graph.Must(n.Div(sums, n.Spread(norms, []int{n.sentences, n.Width}, 0)))
}
