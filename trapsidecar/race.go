package trapsidecar

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/internal/trapdetail"
)

// Race describes a trap of the kind [DataRace].
type Race struct {
	// Place is what both invocations touched, with its indices, such as "tile[3][7]", "cells[2].mass" or "texel (3, 7) of dst".
	Place string
	// Accesses are the two accesses that conflict. The [Error] has the position and the invocation of the first.
	Accesses [2]Access

	inWorkgroupMemory, inTexture, inOneWorkgroup bool
}

// Access is a read or a write by one invocation.
type Access struct {
	Write        bool
	File         string
	Line, Column int
	// Invocation is global_invocation_id.
	Invocation [3]uint32
}

// Race names both accesses if the Kind is [DataRace], and is otherwise nil.
func (e *Error) Race() *Race { return e.race }

// decodeRace fills in what the details of a race say.
func (e *Error) decodeRace(sites []Site) {
	own, other := e.details[trapdetail.RaceSite], e.details[trapdetail.RaceOtherSite]
	if !inTable(own, len(sites)) || !inTable(other, len(sites)) {
		return
	}
	site := &sites[own-1]
	indices := append([]uint32{e.Address}, e.details[trapdetail.RaceIndices:]...)
	e.race = &Race{
		Place: fillHoles(site.Variable, indices),
		Accesses: [2]Access{
			accessAt(site, e.Invocation),
			accessAt(&sites[other-1], [3]uint32(e.details[trapdetail.RaceOtherInvocation:])),
		},
		inWorkgroupMemory: site.Tag == trapdetail.WorkgroupRead || site.Tag == trapdetail.WorkgroupWrite,
		inTexture:         site.Tag == trapdetail.TextureRead || site.Tag == trapdetail.TextureWrite,
		inOneWorkgroup:    e.Length != 0,
	}
	e.File, e.Line, e.Column, e.Length = site.File, site.Line, site.Column, 0
	if e.Variable = site.Variable; strings.ContainsAny(e.Variable, ".[") {
		e.Variable = e.Variable[:strings.IndexAny(e.Variable, ".[")]
	}
	if e.race.inTexture {
		axes := min(strings.Count(site.Variable, trapdetail.Hole), len(indices))
		e.race.Place = "texel (" + join(indices[:axes], ", ") + ") of " + e.Variable
	}
}

func accessAt(site *Site, invocation [3]uint32) Access {
	writes := site.Tag == trapdetail.WorkgroupWrite || site.Tag == trapdetail.StorageWrite || site.Tag == trapdetail.TextureWrite
	return Access{writes, site.File, site.Line, site.Column, invocation}
}

func fillHoles(way string, indices []uint32) string {
	for _, index := range indices {
		way = strings.Replace(way, trapdetail.Hole, fmt.Sprintf("[%d]", index), 1)
	}
	return way
}

func (a Access) verb() string {
	if a.Write {
		return "write"
	}
	return "read"
}

func (r *Race) describe() (fault, fix string) {
	if r == nil {
		return "data race", "decode the whole sidecar, with the sites of the module that wrote it"
	}
	own, other := r.Accesses[0], r.Accesses[1]
	fault = fmt.Sprintf("data race on %s between the %s at %s:%d:%d, invocation (%d, %d, %d), and this %s", r.Place,
		other.verb(), other.File, other.Line, other.Column, other.Invocation[0], other.Invocation[1], other.Invocation[2], own.verb())
	barrier := "workgroupBarrier()"
	if r.inTexture {
		barrier = "textureBarrier()"
	} else if !r.inWorkgroupMemory {
		barrier = "storageBarrier()"
	}
	switch {
	case !r.inOneWorkgroup && r.inTexture:
		return fault, "no barrier orders two workgroups: give each its own texels, or read from one texture and write to another"
	case !r.inOneWorkgroup:
		return fault, "no barrier orders two workgroups: give each its own elements, write to another buffer, or use an atomic"
	case own.File == other.File && own.Line == other.Line && own.Column == other.Column:
		return fault, "let one invocation write it, give each its own element, or use an atomic; if they are in different passes of a loop, " +
			"put a " + barrier + " between those"
	case r.inWorkgroupMemory, r.inTexture:
		return fault, "put a " + barrier + " between them"
	default:
		return fault, "put a " + barrier + " between them, since workgroupBarrier() does not order storage; " +
			"if other workgroups touch it too, write to another buffer"
	}
}
