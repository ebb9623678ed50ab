requires buffer_view;

@group(0) @binding(0) var<uniform> header: buffer<16>;
@group(0) @binding(1) var<storage> blob: buffer;
@group(0) @binding(2) var<storage, read_write> result: buffer<8>;

@compute @workgroup_size(1)
fn main() {
    let offset = *bufferView<u32>(&header, 4);
    *bufferView<f32>(&result, 4) = *bufferView<f32>(&blob, offset) + f32(bufferLength(&blob));
}
