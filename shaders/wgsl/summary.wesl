// The arithmetic of SOFTMAX, of a layer norm (CENTERED) and of an RMS norm (neither).
//
// Each works on terms, which are elements relative to an anchor: exp(x - anchor) for a softmax, and x - anchor for a
// norm. The anchor is the greatest element or the mean, so that no term overflows and no variance is the difference
// of two large sums. Parts of a row have anchors of their own, and their sums are moved to a common one.

import package::bands::band_fold;
import package::floats::{decay, decays, LOWEST, share_of};
import package::variant::{Quad, T};

struct Summary {
    anchor: T,
    count: T,
    // For a norm, sum is what rounding the mean has left over.
    sum: T,
    squares: T,
}

// Line turns a term into a result.
struct Line {
    offset: T,
    factor: T,
}

// An anchor is found by folding votes, of which NO_VOTE changes nothing.
@if(SOFTMAX) {
    const BY_GREATEST = true;
    const NO_VOTE = LOWEST;

    fn vote_of(part: Summary) -> T {
        return part.anchor;
    }

    fn anchor_of(votes: T, count: T) -> T {
        return votes;
    }

    fn terms_of(elements: Quad, anchor: T) -> Quad {
        return decays(elements - anchor);
    }

    fn moved(part: Summary, anchor: T) -> Summary {
        return Summary(anchor, part.count, part.sum * decay(part.anchor - anchor), T());
    }

    fn line_of(row: Summary, anchor: T, epsilon: T) -> Line {
        return Line(T(), decay(anchor - row.anchor) * share_of(row.sum));
    }
} @else {
    const BY_GREATEST = false;
    const NO_VOTE = T();

    fn vote_of(part: Summary) -> T {
        return part.anchor * part.count;
    }

    fn anchor_of(votes: T, count: T) -> T {
        @if(CENTERED) return votes / max(count, 1);
        @else return T();
    }

    fn terms_of(elements: Quad, anchor: T) -> Quad {
        return elements - anchor;
    }

    fn moved(part: Summary, anchor: T) -> Summary {
        let step = part.anchor - anchor;
        let sum = part.sum + part.count * step;
        return Summary(anchor, part.count, sum, part.squares + step * (part.sum + sum));
    }

    fn line_of(row: Summary, anchor: T, epsilon: T) -> Line {
        @if(CENTERED) let rest = row.sum / row.count;
        @else let rest = T();
        let variance = row.squares / row.count - rest * rest;
        let spread = select(variance, T(), variance < 0) + epsilon;
        return Line((anchor - row.anchor) - rest, select(inverseSqrt(spread), T(), spread == 0));
    }
}

fn merged(a: Summary, b: Summary) -> Summary {
    let count = a.count + b.count;
    let anchor = anchor_of(select(vote_of(a) + vote_of(b), max(vote_of(a), vote_of(b)), BY_GREATEST), count);
    let left = moved(a, anchor);
    let right = moved(b, anchor);
    return Summary(anchor, count, left.sum + right.sum, left.squares + right.squares);
}

// band_merged gives the summary of a band's parts, which have count elements together.
fn band_merged(rank: u32, length: u32, part: Summary, count: T) -> Summary {
    @if(SOFTMAX || CENTERED) let anchor = anchor_of(band_fold(rank, length, Quad(vote_of(part)), BY_GREATEST).x, count);
    @else let anchor = T();
    let own = moved(part, anchor);
    let sums = band_fold(rank, length, Quad(own.sum, own.squares, T(), T()), false);
    return Summary(anchor, count, sums.x, sums.y);
}
