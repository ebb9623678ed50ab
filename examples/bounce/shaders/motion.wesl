import package::ball::Ball;

override gravity: f32 = 9.81;
// The share of its speed that a ball keeps when it hits the floor.
override elasticity: f32;

@group(0) @binding(0) var<uniform> seconds: f32;
@group(0) @binding(1) var<storage, read_write> balls: array<Ball>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&balls) {
        return;
    }
    var ball = balls[id.x];
    ball.height += (ball.speed - gravity * seconds / 2) * seconds;
    ball.speed -= gravity * seconds;
    if ball.height < 0 {
        ball = Ball(0, -elasticity * ball.speed, ball.bounces + 1);
    }
    balls[id.x] = ball;
}
