@if(SQUARE) fn step(x: u32) -> u32 { return x * x; }
@else fn step(x: u32) -> u32 { return x + constants::BIAS; }
