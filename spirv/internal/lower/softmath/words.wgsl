// What both libraries do with 32-bit words.

const sign_bit = 0x80000000u;

fn sign_if(negative: bool) -> u32 { return select(0u, sign_bit, negative); }

// mul_high multiplies a by b in Q0.32, and rounds down.
fn mul_high(a: u32, b: u32) -> u32 { return u32((u64(a) * u64(b)) >> 32); }

// funnel gives the 32 bits that start count bits into high and go on in low, for a count below 32.
fn funnel(high: u32, low: u32, count: u32) -> u32 { return (high << count) | ((low >> 1) >> (31 - count)); }
