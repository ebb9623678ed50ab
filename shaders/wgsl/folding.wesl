// Folds elements by an Op: a SUM of T, or else a MIN or a maximum of Bits. In Go, variant.folding chooses.
//
// An Element becomes a Folded, any number of those are combined, and the result becomes an Element again. Folded() is
// the fold of nothing. A minimum or a maximum is the greatest of unsigned keys, which needs no arithmetic on floats
// or on 64 bits.

@if(!SUM) import package::order::{Bits, FLOAT, is_nan, key_less, KIND, LARGEST, SIGN, UNSIGNED};
import package::variant::{T, WIDTH};

@if(SUM) {
    alias Element = T;
    alias Folded = T;

    fn to_folded(element: Element) -> Folded {
        return element;
    }

    fn from_folded(folded: Folded) -> Element {
        return folded;
    }

    fn combine(a: Folded, b: Folded) -> Folded {
        return a + b;
    }
} @else {
    alias Element = Bits;
    alias Folded = Bits;

    @if(WIDE) const SIGN_BIT = Bits(0u, SIGN);
    @else const SIGN_BIT = SIGN;

    // REVERSAL makes the least element the greatest key.
    @if(MIN) const REVERSAL = ~Bits();
    @else const REVERSAL = Bits();

    // LEAST_KEY is that of the element which never wins. For floats it is not 0, as NaNs lie beyond the infinities.
    const LEAST_KEY = select(Bits(), ~(LARGEST | SIGN_BIT), KIND == FLOAT);

    // As in Go, NaN wins and -0 is below +0.
    fn to_folded(element: Element) -> Folded {
        let negative = KIND == FLOAT && !key_less(element, SIGN_BIT);
        let key = select(element ^ select(SIGN_BIT, Bits(), KIND == UNSIGNED), ~element, negative);
        return select(key ^ REVERSAL, ~Bits(), KIND == FLOAT && is_nan(element));
    }

    fn from_folded(folded: Folded) -> Element {
        let key = combine(folded, LEAST_KEY) ^ REVERSAL;
        return select(key ^ select(SIGN_BIT, Bits(), KIND == UNSIGNED), ~key, KIND == FLOAT && key_less(key, SIGN_BIT));
    }

    fn combine(a: Folded, b: Folded) -> Folded {
        return select(a, b, key_less(a, b));
    }
}

const FOLDERS = 16u;

var<workgroup> folds: array<Folded, WIDTH>;

// fold_workgroup gives local invocation 0 the fold of all invocations' values. All must call it, and only once.
fn fold_workgroup(local: u32, value: Folded) -> Folded {
    var folded = value;
    folds[local] = folded;
    workgroupBarrier();
    if local < FOLDERS {
        for (var row = 1u; row < (WIDTH + FOLDERS - 1u) / FOLDERS; row++) {
            if row * FOLDERS + local < WIDTH {
                folded = combine(folded, folds[row * FOLDERS + local]);
            }
        }
        folds[local] = folded;
    }
    workgroupBarrier();
    if local == 0u {
        for (var i = 1u; i < FOLDERS; i++) {
            folded = combine(folded, folds[i]);
        }
    }
    return folded;
}
