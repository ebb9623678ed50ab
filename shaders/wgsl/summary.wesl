// The arithmetic of SOFTMAX, of a layer norm (CENTERED) and of an RMS norm (neither).
//
// Each works on terms, which are elements relative to an anchor: exp(x - anchor) for a softmax, and x - anchor for a
// norm. The anchor is the greatest element or the mean, so that no term overflows and no variance is the difference
// of two large sums. Parts of a row have anchors of their own, and their sums are moved to a common one.

import package::bands::{band_fold, fold};
import package::floats::{exp_quad, exp_scalar, LOWEST, reciprocal_or_zero, ULP};
import package::variant::{Quad, T};

// Summary has the sum of some elements' terms, and that of their squares.
struct Summary {
    anchor: T,
    count: T,
    // For a norm, sum is what rounding the mean has left over.
    sum: T,
    squares: T,
}

// Affine turns a term into the result (term + offset) * factor.
struct Affine {
    offset: T,
    factor: T,
}

// An anchor comes from a fold of the elements: BY_GREATEST their maximum, and else their sum. NO_ELEMENT is the fold of
// nothing, and fold_of gives that of a part again.
@if(SOFTMAX) {
    const BY_GREATEST = true;
    const NO_ELEMENT = LOWEST;

    fn fold_of(part: Summary) -> T {
        return part.anchor;
    }

    fn anchor_of(folded: T, count: T) -> T {
        return folded;
    }

    fn terms_of(elements: Quad, anchor: T) -> Quad {
        return exp_quad(elements - anchor);
    }

    // moved gives the summary of the same elements relative to another anchor.
    fn moved(part: Summary, anchor: T) -> Summary {
        return Summary(anchor, part.count, part.sum * exp_scalar(part.anchor - anchor), T());
    }

    fn affine_of(row: Summary, anchor: T, epsilon: T) -> Affine {
        return Affine(T(), exp_scalar(anchor - row.anchor) * reciprocal_or_zero(row.sum));
    }
} @else {
    const BY_GREATEST = false;
    const NO_ELEMENT = T();

    fn fold_of(part: Summary) -> T {
        return part.anchor * part.count;
    }

    fn anchor_of(folded: T, count: T) -> T {
        @if(CENTERED) return folded / max(count, 1);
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

    fn affine_of(row: Summary, anchor: T, epsilon: T) -> Affine {
        @if(CENTERED) let rest = row.sum / row.count;
        @else let rest = T();
        let variance = row.squares / row.count - rest * rest;
        // A variance within the error of that subtraction means that all elements are equal. GPUs divide inexactly, so
        // rest may not cancel their terms, and a small epsilon would blow up what is left.
        let is_constant = variance < rest * rest * (8 * ULP);
        let spread = variance + epsilon;
        return Affine((anchor - row.anchor) - rest, select(inverseSqrt(spread), T(), is_constant | (spread == 0)));
    }
}

fn merged(a: Summary, b: Summary) -> Summary {
    let count = a.count + b.count;
    let anchor = anchor_of(fold(Quad(fold_of(a)), Quad(fold_of(b)), BY_GREATEST).x, count);
    let left = moved(a, anchor);
    let right = moved(b, anchor);
    return Summary(anchor, count, left.sum + right.sum, left.squares + right.squares);
}

// band_merged gives the summary of a band's parts, which have count elements together.
fn band_merged(rank: u32, length: u32, part: Summary, count: T) -> Summary {
    @if(SOFTMAX || CENTERED) let anchor = anchor_of(band_fold(rank, length, Quad(fold_of(part)), BY_GREATEST).x, count);
    @else let anchor = T();
    let own = moved(part, anchor);
    let sums = band_fold(rank, length, Quad(own.sum, own.squares, T(), T()), false);
    return Summary(anchor, count, sums.x, sums.y);
}
