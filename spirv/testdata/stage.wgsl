// One stage of a renderer. The benchmark repeats it, numbering every name that ends in _N.
const STEPS_N = 24u;
const GRAVITY_N = vec3f(0.0, -9.81, 0.0);
const KERNEL_N = array(0.0545, 0.2442, 0.4026, 0.2442, 0.0545);

struct Hit_N {
    distance: f32,
    normal: vec3f,
    material: u32,
}

fn hash_N(seed: u32) -> u32 {
    var state = seed * 747796405u + 2891336453u;
    state = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (state >> 22u) ^ state;
}

fn random_N(state: ptr<function, u32>) -> f32 {
    *state = hash_N(*state);
    return f32(*state >> 8u) / 16777216.0;
}

// Returns the nearest sphere that the ray meets.
fn trace_N(origin: vec3f, direction: vec3f) -> Hit_N {
    var best = Hit_N(1e30, vec3f(0.0), 0u);
    for (var i = 0u; i < min(params.count, STEPS_N); i++) {
        let sphere = spheres[i];
        let offset = origin - sphere.centre;
        let b = dot(offset, direction);
        let discriminant = b * b - dot(offset, offset) + sphere.radius * sphere.radius;
        if discriminant < 0.0 {
            continue;
        }
        let t = -b - sqrt(discriminant);
        if t > 1e-3 && t < best.distance {
            best.distance = t;
            best.normal = normalize(offset + t * direction);
            best.material = sphere.material;
        }
    }
    return best;
}

fn shade_N(hit: Hit_N, view: vec3f, state: ptr<function, u32>) -> vec3f {
    let light = normalize((params.view * vec4f(-GRAVITY_N, 0.0)).xyz);
    let cosine = clamp(dot(hit.normal, light), 0.0, 1.0);
    var colour: vec3f;
    switch hit.material & 3u {
        case 0u: {
            colour = vec3f(0.8, 0.7, 0.6) * cosine;
        }
        case 1u, 2u: {
            let fresnel = pow(1.0 - max(dot(view, hit.normal), 0.0), 5.0);
            colour = mix(vec3f(0.04), vec3f(1.0), fresnel);
        }
        default: {
            colour = vec3f(random_N(state), random_N(state), 0.5);
        }
    }
    return colour * params.exposure;
}

// Blurs along a row, through workgroup memory.
fn blur_N(lane: u32, value: vec3f) -> vec3f {
    tile[lane] = vec4f(value, 1.0);
    workgroupBarrier();
    var sum = vec4f();
    for (var tap = 0; tap < 5; tap++) {
        let at = i32(lane) + tap - 2;
        if at >= 0 && at < 64 {
            sum += tile[at] * KERNEL_N[tap];
        }
    }
    workgroupBarrier();
    return sum.rgb / sum.w;
}

fn stage_N(id: vec3u, lane: u32) {
    let pixel = id.y * params.width + id.x;
    var state = hash_N(pixel ^ params.frame);
    let jitter = vec2f(random_N(&state), random_N(&state)) - 0.5;
    let uv = (vec2f(id.xy) + jitter) / f32(params.width) * 2.0 - 1.0;
    var direction = normalize(vec3f(uv, 1.5));
    var origin = params.view[3].xyz;
    var radiance = vec3f(0.0);
    var bounce = 0u;
    loop {
        let hit = trace_N(origin, direction);
        if hit.distance > 1e29 {
            atomicAdd(&misses, 1u);
            break;
        }
        radiance += shade_N(hit, -direction, &state) * exp2(-f32(bounce));
        origin += direction * hit.distance;
        direction = reflect(direction, hit.normal);
        continuing {
            bounce++;
            break if bounce == 4u;
        }
    }
    image[pixel] += vec4f(blur_N(lane, radiance), 1.0);
}

