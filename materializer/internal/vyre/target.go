package vyre

import (
	"encoding/json"

	"github.com/vkcompute/vkcompute/materializer/internal/model"
)

const targetVersion = 2

// EntryPoint is the entry point of every target module.
const EntryPoint = "main"

// ReadTarget gives the WGSL of a target module. Unlike the layers around it, this JSON may be spelt in any way.
func ReadTarget(data []byte) (string, error) {
	const part = model.PartModule
	var target struct {
		Version *uint32 `json:"schema_version"`
		WGSL    *string `json:"wgsl"`
	}
	err := json.Unmarshal(data, &target)
	switch {
	case target.Version != nil && *target.Version != targetVersion && *target.Version != 0:
		return "", part.Refuse(model.CheckVersion, "it has version %d, and only %d is known", *target.Version, targetVersion)
	case err != nil:
		return "", part.Refuse(model.CheckSyntax, "%v", err)
	case target.Version == nil || *target.Version == 0 || target.WGSL == nil:
		return "", part.Refuse(model.CheckSyntax, `it needs the fields "schema_version", which is %d, and "wgsl"`, targetVersion)
	case len(*target.WGSL) > model.MaxSourceBytes:
		return "", part.Refuse(model.CheckSize, "its WGSL has %d bytes and the limit is %d", len(*target.WGSL), model.MaxSourceBytes)
	}
	return *target.WGSL, nil
}
