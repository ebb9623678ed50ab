import package::lib::table::look_up;
import maths::scale::scaled;

@group(0) @binding(0) var<storage, read_write> value: u32;

@compute @workgroup_size(1)
fn main() {
    @if(SCALE) value = scaled(look_up(value));
}
