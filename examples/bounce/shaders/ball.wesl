// Heights are in metres, and speeds in metres a second, upwards.
struct Ball {
    height: f32,
    speed: f32,
    bounces: u32,
}
