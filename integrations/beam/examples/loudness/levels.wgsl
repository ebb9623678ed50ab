// Measures clips of sound. Each clip has a workgroup.

struct Level {
    energy: f32,  // the sum of the squares
    peak: f32,
    samples: u32,
    clipped: u32,
}

@group(0) @binding(0) var<storage> samples: array<f32>;
@group(0) @binding(1) var<storage> spans: array<vec2u>;
@group(0) @binding(2) var<uniform> full_scale: f32;
@group(0) @binding(3) var<storage, read_write> levels: array<Level>;

const width = 128u;
var<workgroup> shares: array<Level, width>;

fn merge(a: Level, b: Level) -> Level {
    return Level(a.energy + b.energy, max(a.peak, b.peak), a.samples + b.samples, a.clipped + b.clipped);
}

@compute @workgroup_size(width)
fn main(@builtin(workgroup_id) clip: vec3u, @builtin(local_invocation_index) lane: u32) {
    let span = spans[clip.x];
    var share = Level();
    for (var i = lane; i < span.y; i += width) {
        let sample = samples[span.x + i];
        assert((bitcast<u32>(sample) & 0x7f800000) != 0x7f800000, "a sample is not a finite number");
        share = merge(share, Level(sample * sample, abs(sample), 1, u32(abs(sample) >= full_scale)));
    }
    shares[lane] = share;
    for (var half = width / 2; half > 0; half /= 2) {
        workgroupBarrier();
        if lane < half {
            shares[lane] = merge(shares[lane], shares[lane + half]);
        }
    }
    if lane == 0 {
        levels[clip.x] = shares[0];
    }
}
