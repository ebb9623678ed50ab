// Syntax errors, after each of which the parser finds the next.
// ---
fn statements() {
    let a = 1 // error: expected ';' after this statement
    let b = (1 + ; // error: expected an expression, found ';'
    var c: = 2; // error: expected a type
    let d; // error: expected '=' and an initialiser
    ++c; // error: '++' goes after the variable
    float e = 1.0; // error: expected an assignment or a call
    if c = 1 { c = 2; } else { c = 3; } // error: did you mean '=='?
    for (var i = 0, i < 2; i++) { } // error: after the loop's initialiser
    let f = c > 0 ? 1 : 2; // error: use select
    let if = 1; // error: found the keyword 'if'
    let target = 1; // error: 'target' is a reserved word
    let __x = 1; // error: two underscores
    override o = 1; // error: only allowed outside functions
    @align(4) var g = 1; // error: an attribute is not allowed here
    continuing { } // error: last statement of a 'loop'
    loop { break if true; } // error: last statement of a 'continuing' block
    switch c { c = 1; } // error: expected 'case' or 'default'
}
// ---
const a = 1 & 2 | 3; // error: '&' and '|' cannot be combined without parentheses
const b = true && false || true; // error: '&&' and '||' cannot be combined
const c = 1 << 2 + 3; // error: '<<' and '+' cannot be combined
const d = 1 < 2 == true; // error: '<' and '==' cannot be combined
const e = 1 & 2 == 0; // error: '&' and '==' cannot be combined
const f = vec2<>(); // error: template list cannot be empty
let g = 1; // error: use 'const'
struct S { a: u32; } // error: members are separated by ','
struct T { a: u32 b: u32 } // error: expected ',' or '}'
#define N 4 // error: no preprocessor
const h = 5 × 2; // error: unexpected character U+00D7
enable f16; // error: must come before all declarations
@compute() fn main() { } // error: empty list of arguments
// ---
fn first() { // note: to match this '{'
    let a = 1;
fn second() { } // error: expected '}', found 'fn'
// ---
fn shadows(a: u32) { // note: the other declaration is here
    { let a = 1; }
    let a = 2; // error: 'a' is already declared in this scope
}
// ---
fn main() { trap("open, 1); } // error: string is not closed
// ---
/* outer /* inner */ // error: never closed
