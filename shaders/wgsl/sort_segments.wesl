// Shares out segments that are given by offsets. The keys are cut into windows a little narrower than the narrow tile of
// sort_merge.wesl, which has two workgroups for each. The first takes the segments that start in the window, and the
// second takes the last of them if that does not fit too. A medium segment is too long for it, and is listed for the wide
// tile. A long one fits neither, and is listed in tiles for sort.wesl. Both lists are in any order.

import package::variant::WIDTH;

// A list's grid has rows of GRID_WIDTH workgroups, since an indirect grid must stay within the device's limits.
const GRID_WIDTH = 256u;
// The radix sort's list has for each tile its segment's start, length and first tile.
const LISTED_WORDS = 3u;

struct Job {
    length: u32,
    // least_end is what the last offset must reach.
    least_end: u32,
    segments: u32,
    windows: u32,
    window_width: u32,
    // Where the directory has its second and third parts.
    windows_at: u32,
    medium_at: u32,
    narrow_tile: u32,
    wide_tile: u32,
    radix_tile: u32,
}

struct Listing {
    length: atomic<u32>,
    grid: array<atomic<u32>, 3>,
}

struct Findings {
    radix: Listing,
    medium: Listing,
    bad_offsets: atomic<u32>,
}

var<push_constant> job: Job;
// directory holds the offsets; the first segment of each narrow workgroup, and the end of the last one's; and the first
// segment and the end for each wide workgroup.
@group(0) @binding(0) var<storage, read_write> directory: array<u32>;
@group(0) @binding(1) var<storage, read_write> findings: Findings;
@group(0) @binding(2) var<storage, read_write> list: array<u32>;

@compute @workgroup_size(WIDTH)
fn check_offsets(@builtin(global_invocation_id) id: vec3u) {
    if id.x > job.segments {
        return;
    }
    let offset = directory[id.x];
    if id.x == 0u && offset != 0u {
        trap("the first of the offsets is not 0", id.x);
    } else if offset > job.length {
        trap("the offset at this index lies past the keys", id.x);
    } else if offset < directory[max(id.x, 1u) - 1u] {
        trap("the offset at this index is less than the one before it", id.x);
    } else if id.x == job.segments && offset < job.least_end {
        trap("the last of the offsets is not the length of the keys", id.x);
    } else {
        return;
    }
    atomicStore(&findings.bad_offsets, 1u);
}

fn segments_before(position: u32) -> u32 {
    var low = 0u;
    var high = job.segments;
    while low < high {
        let middle = (low + high) / 2u;
        if directory[middle] < position {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

// reserve gives the first of some new entries in a list, and has its grid cover them.
fn reserve(listing: ptr<storage, Listing, read_write>, entries: u32) -> u32 {
    let end = atomicAdd(&listing.length, entries) + entries;
    atomicMax(&listing.grid[0], min(end, GRID_WIDTH));
    atomicMax(&listing.grid[1], (end + GRID_WIDTH - 1u) / GRID_WIDTH);
    atomicStore(&listing.grid[2], 1u);
    return end - entries;
}

fn list_tiles(start: u32, length: u32) {
    let tiles = (length + job.radix_tile - 1u) / job.radix_tile;
    let first = reserve(&findings.radix, tiles);
    for (var tile = first; tile < first + tiles; tile++) {
        list[tile * LISTED_WORDS] = start;
        list[tile * LISTED_WORDS + 1u] = length;
        list[tile * LISTED_WORDS + 2u] = first;
    }
}

// After bad offsets every workgroup stays empty, so that nothing is sorted.
@compute @workgroup_size(WIDTH)
fn share_out(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.windows || atomicLoad(&findings.bad_offsets) != 0u {
        return;
    }
    let first = segments_before(id.x * job.window_width);
    let end = segments_before((id.x + 1u) * job.window_width);
    let split = end - u32(directory[end] - directory[first] > job.narrow_tile);
    let overhang = directory[end] - directory[split];
    if overhang > job.wide_tile {
        list_tiles(directory[split], overhang);
    } else if overhang > job.narrow_tile {
        let at = job.medium_at + 2u * reserve(&findings.medium, 1u);
        directory[at] = split;
        directory[at + 1u] = end;
    }
    directory[job.windows_at + 2u * id.x + 1u] = split;
    directory[job.windows_at + 2u * id.x + 2u] = end;
}
