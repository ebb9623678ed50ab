// Gives each tile of a scan the sum of the tiles before it, within the dispatch that adds them up.
//
// A workgroup posts the total of one tile on the board, and then finishes the tile that is lag before that one. By then
// the totals that it needs are there as a rule, and the tile's data is still in the device's cache.
//
// Tiles form blocks of WIDTH. A tile adds up the earlier tiles of its own block, the tiles of the block before, and the
// totals of the blocks before that, each of which the first tile after it posts. So the order of additions does not
// depend on timing.
//
// Vulkan does not promise that other workgroups run while one waits. So a tile that waits too long gives up, and writes
// nothing. Later rounds, which are dispatches of their own, take up the tiles that are not done: first those that begin
// a block, as all tiles' totals are there by then, and then the rest. They never wait.
//
// Atomics order no other access, so each word of a total says for itself that it is there.

import package::squads::Member;
import package::team::{team_scan, team_sum};
import package::variant::{Quad, T, WIDTH};

struct Round {
    // The round is for the count tiles first, first + stride and so on.
    first: u32,
    stride: u32,
    count: u32,
    // span is how many of those a workgroup checks for being done, up to 32. In the first round it is 0.
    span: u32,
    lag: u32,
    // patience is how often an invocation may look again.
    patience: u32,
    // These say where the board has the blocks' totals, and a word for each tile that is set once it is done.
    blocks_at: u32,
    done_at: u32,
}

// The board's first word is set once a tile has given up. The tiles' totals follow in another line of the cache.
const GIVEN_UP = 0u;
const TILES_AT = 64u;

@group(0) @binding(0) var<storage, read_write> board: array<atomic<u32>>;

// A total is posted as the upper 31 bits of each of its words, and then a word with their lowest bits.
const POSTED = 0x80000000u;

@if(U64 || F64) {
    const WORDS = 3u;
    alias Post = vec3u;

    fn encode(total: T) -> Post {
        let bits = bitcast<vec2u>(total);
        return Post(bits >> vec2(1u), (bits.x & 1u) | ((bits.y & 1u) << 1u)) | Post(POSTED);
    }

    fn decode(post: Post) -> T {
        return bitcast<T>((post.xy << vec2(1u)) | (vec2(post.z, post.z >> 1u) & vec2(1u)));
    }
} @else {
    const WORDS = 2u;
    alias Post = vec2u;

    fn encode(total: T) -> Post {
        let bits = bitcast<u32>(total);
        return Post(bits >> 1u, bits) | Post(POSTED);
    }

    fn decode(post: Post) -> T {
        return bitcast<T>((post.x << 1u) | (post.y & 1u));
    }
}

fn post_total(at: u32, total: T) {
    let post = encode(total);
    for (var i = 0u; i < WORDS; i++) {
        atomicStore(&board[at + i], post[i]);
    }
}

// read_post gives a total of 0 for a place that is not needed.
fn read_post(at: u32, needed: bool) -> Post {
    var post = Post(POSTED);
    if needed {
        for (var i = 0u; i < WORDS; i++) {
            post[i] = atomicLoad(&board[at + i]);
        }
    }
    return post;
}

fn is_missing(post: Post) -> bool {
    return any(post < Post(POSTED));
}

fn total_of(post: Post) -> T {
    return decode(select(post, Post(), is_missing(post)));
}

// has_tile_to_post and tile_to_post say whose total a workgroup begins with.
fn has_tile_to_post(round: Round, group: u32) -> bool {
    return round.span == 0u && group < round.count;
}

fn tile_to_post(round: Round, group: u32) -> u32 {
    return round.first + group * round.stride;
}

// post_tile takes each invocation's share of a tile's total. All must call it, and only once.
fn post_tile(me: Member, tile: u32, share: T) {
    let total = team_sum(me, share);
    if me.rank == 0u {
        post_total(TILES_AT + tile * WORDS, total);
    }
}

// GAP counts for a missing tile of the block before. It is more than all invocations' other gaps, which count 1.
const GAP = T(2u * WIDTH);

// glance gives an invocation's shares of the earlier blocks, the block before and the tile's own, and then its gaps.
fn glance(round: Round, rank: u32, tile: u32) -> Quad {
    let block = tile / WIDTH;
    let at = TILES_AT + (block * WIDTH + rank) * WORDS;
    let previous = read_post(at - WIDTH * WORDS, block > 0u);
    let own = read_post(at, rank < tile % WIDTH);
    var blocks = T();
    var missing = false;
    for (var other = rank; other + 1u < block; other += WIDTH) {
        let post = read_post(round.blocks_at + other * WORDS, true);
        blocks += total_of(post);
        missing |= is_missing(post);
    }
    return Quad(blocks, total_of(previous), total_of(own), select(T(missing | is_missing(own)), GAP, is_missing(previous)));
}

struct Before {
    sum: T,
    // known is false if the tile gives up. It is the same for all invocations.
    known: bool,
}

// look_back must be called by all invocations. If the sum is known, the tile counts as done.
fn look_back(round: Round, me: Member, tile: u32) -> Before {
    var shares = Quad();
    for (var looks = 1u; ; looks++) {
        shares = glance(round, me.rank, tile);
        // Once one tile has given up, waiting is likely to be in vain for all.
        if shares.w == T() || looks > round.patience || (looks % 8u == 0u && atomicLoad(&board[GIVEN_UP]) != 0u) {
            break;
        }
    }
    let sums = team_scan(me, shares).total;
    let known = sums.w == T();
    if me.rank == 0u {
        if tile % WIDTH == 0u && tile > 0u && sums.w < GAP {
            post_total(round.blocks_at + (tile / WIDTH - 1u) * WORDS, sums.y);
        }
        atomicStore(&board[select(GIVEN_UP, round.done_at + tile, known)], 1u);
    }
    return Before(sums.x + (sums.y + sums.z), known);
}

var<workgroup> undone: atomic<u32>;

// tiles_to_finish gives a bit for each tile that a workgroup has to finish. All invocations must call it, and only once.
fn tiles_to_finish(round: Round, group: u32, rank: u32) -> u32 {
    if round.span == 0u {
        return u32(group >= round.lag);
    }
    if rank < round.span && group * round.span + rank < round.count {
        atomicOr(&undone, u32(atomicLoad(&board[round.done_at + next_tile(round, group, 1u << rank)]) == 0u) << rank);
    }
    return workgroupUniformLoad(&undone);
}

// next_tile gives the tile of the lowest such bit.
fn next_tile(round: Round, group: u32, tiles: u32) -> u32 {
    return round.first + (group * max(round.span, 1u) + firstTrailingBit(tiles) - round.lag) * round.stride;
}
