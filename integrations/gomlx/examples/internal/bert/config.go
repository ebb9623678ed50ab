package bert

import (
	"encoding/json"
	"fmt"
	"os"
)

// Config gives a model's sizes, as its config.json does.
type Config struct {
	Width      int     `json:"hidden_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Hidden     int     `json:"intermediate_size"`
	Words      int     `json:"vocab_size"`
	Places     int     `json:"max_position_embeddings"`
	Segments   int     `json:"type_vocab_size"`
	Epsilon    float64 `json:"layer_norm_eps"`
	Kind       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
}

// MiniLM is the configuration of all-MiniLM-L6-v2.
var MiniLM = Config{Width: 384, Heads: 12, Layers: 6, Hidden: 1536, Words: 30522, Places: 512, Segments: 2, Epsilon: 1e-12,
	Kind: "bert", Activation: "gelu"}

// ReadConfig reads a config.json.
func ReadConfig(path string) (c Config, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(text, &c); err != nil {
		return c, fmt.Errorf("%s is damaged: %w. Fix: get the file again", path, err)
	}
	if c.Kind != MiniLM.Kind || c.Activation != MiniLM.Activation {
		return c, fmt.Errorf("%s describes a %q model with %q activations. Fix: use a BERT with GELU, such as all-MiniLM-L6-v2", path, c.Kind, c.Activation)
	}
	if min(c.Width, c.Heads, c.Layers, c.Hidden, c.Words, c.Places, c.Segments) < 1 || c.Width%c.Heads != 0 {
		return c, fmt.Errorf("%s has sizes that are missing or do not go together: %+v. Fix: get the file again", path, c)
	}
	return c, nil
}
