fn scramble(x: u32) -> u32 { return (x * 747796405u) >> 28u; }
