// Gives each tile the sum of the totals of the tiles before it, so that a scan reads its data only once.
//
// A tile posts its total on the board, and the last tile of each block of WIDTH also posts the block's. The sum is that
// of the earlier blocks plus that of the earlier tiles in its own. So the order of additions does not depend on timing.
//
// Vulkan does not promise that other workgroups run while one waits. So a tile that waits too long gives up, writes
// nothing, and notes that it is owed. Later rounds, which are dispatches of their own, take up the tiles that are owed:
// first those that close a block, for which all tiles' totals are there by then, and then the rest. They never wait.
//
// Atomics order no other access, so each word of a total says for itself that it is there.

import package::squads::Member;
import package::team::team_scan;
import package::variant::{Quad, T, WIDTH};

struct Round {
    // The round is for the count tiles first, first + stride and so on.
    first: u32,
    stride: u32,
    count: u32,
    // span is how many of those a workgroup checks for being owed, up to 32. In the first round it is 0.
    span: u32,
    // patience is how often an invocation may look again.
    patience: u32,
    // These say where the board has the blocks' totals, and a word for each tile that is 1 if it is owed.
    blocks_at: u32,
    owed_at: u32,
}

// The board's first word is set once a tile has given up. The second is for the kernel. The tiles' totals follow later.
const GIVEN_UP = 0u;
const SPARE = 1u;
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

fn read_post(at: u32) -> Post {
    var post: Post;
    for (var i = 0u; i < WORDS; i++) {
        post[i] = atomicLoad(&board[at + i]);
    }
    return post;
}

fn is_whole(post: Post) -> bool {
    return all(post >= Post(POSTED));
}

// await_total gives the total at a place and 0 or, if patience runs out first, 0 and 1.
fn await_total(at: u32, patience: ptr<function, u32>) -> vec2<T> {
    var post = read_post(at);
    while !is_whole(post) && *patience > 0u {
        *patience -= 1u;
        // Once one tile has given up, waiting is likely to be in vain for all.
        if *patience % 8u == 0u && atomicLoad(&board[GIVEN_UP]) != 0u {
            *patience = 0u;
        }
        post = read_post(at);
    }
    return vec2(decode(select(Post(), post, is_whole(post))), T(!is_whole(post)));
}

struct Before {
    sum: T,
    // known is false if the tile has given up. It is the same for all invocations.
    known: bool,
}

// look_back must be called by all invocations.
fn look_back(round: Round, me: Member, tile: u32, total: T) -> Before {
    if me.rank == 0u {
        post_total(TILES_AT + tile * WORDS, total);
    }
    let block = tile / WIDTH;
    var patience = round.patience;
    var blocks = vec2<T>();
    for (var other = me.rank; other < block; other += WIDTH) {
        blocks += await_total(round.blocks_at + other * WORDS, &patience);
    }
    var tiles = vec2<T>();
    if me.rank < tile % WIDTH {
        tiles = await_total(TILES_AT + (block * WIDTH + me.rank) * WORDS, &patience);
    }
    let sums = team_scan(me, Quad(blocks, tiles)).total;
    let known = sums.y + sums.w == T();
    if me.rank == 0u {
        if tile % WIDTH == WIDTH - 1u && sums.w == T() {
            post_total(round.blocks_at + block * WORDS, sums.z + total);
        }
        atomicStore(&board[round.owed_at + tile], u32(!known));
        if !known {
            atomicStore(&board[GIVEN_UP], 1u);
        }
    }
    return Before(sums.x + sums.z, known);
}

var<workgroup> owed: atomic<u32>;

// tiles_to_do gives a bit for each tile that a workgroup has to work on. All invocations must call it, and only once.
fn tiles_to_do(round: Round, group: u32, local: u32) -> u32 {
    if round.span == 0u {
        return 1u;
    }
    if local < round.span && group * round.span + local < round.count {
        atomicOr(&owed, atomicLoad(&board[round.owed_at + next_tile(round, group, 1u << local)]) << local);
    }
    return workgroupUniformLoad(&owed);
}

// next_tile gives the tile of the lowest such bit.
fn next_tile(round: Round, group: u32, to_do: u32) -> u32 {
    return round.first + (group * max(round.span, 1u) + firstTrailingBit(to_do)) * round.stride;
}
