package trapdetail

// MaxRaceIndices is how many indices of a racing access are reported. The first is the trap's address.
const MaxRaceIndices = 4

// The details of a trap of the kind DataRace. Its length is 1 if both invocations are of one workgroup, and else 0.
const (
	RaceSite            = iota // the access that met the race, as a position among the sites, from 1
	RaceOtherSite              // the access that it met
	RaceOtherInvocation        // three words
	RaceIndices         = RaceOtherInvocation + 3
)

// The tags of the sites that stand for accesses. Their Variable is the way to the place, with Hole for each index or coordinate.
const (
	WorkgroupRead  = "workgroup read"
	WorkgroupWrite = "workgroup write"
	StorageRead    = "storage read"
	StorageWrite   = "storage write"
	TextureRead    = "texture read"
	TextureWrite   = "texture write"

	Hole = "[]"
)
