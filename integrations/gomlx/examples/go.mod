module github.com/vkcompute/vkcompute/integrations/gomlx/examples

go 1.26.0

require (
	github.com/gomlx/compute v0.1.34
	github.com/nlpodyssey/safetensors v0.0.0-20250209183917-bfb01cc25f7c
	github.com/vkcompute/vkcompute v0.0.0-20261231042143-c15862c296b8
	github.com/vkcompute/vkcompute/integrations/gomlx v0.0.0-20261231042143-c15862c296b8
	github.com/stretchr/testify v1.12.1
	golang.org/x/term v0.48.0
	golang.org/x/text v0.44.0
)

require (
	github.com/BurntSushi/toml v1.6.0 // indirect
	github.com/ebitengine/purego v0.11.3 // indirect
	github.com/go-logr/logr v1.4.3 // indirect
	github.com/klauspost/cpuid/v2 v2.0.12 // indirect
	github.com/pkg/errors v0.9.1 // indirect
	github.com/spf13/pflag v1.0.10 // indirect
	github.com/zeebo/blake3 v0.2.4 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/exp v0.0.0-20260908205506-85c1c2202aba // indirect
	golang.org/x/sys v0.50.0 // indirect
	k8s.io/klog/v2 v2.140.0 // indirect
)

replace (
	github.com/vkcompute/vkcompute => ../../..
	github.com/vkcompute/vkcompute/integrations/gomlx => ..
)
