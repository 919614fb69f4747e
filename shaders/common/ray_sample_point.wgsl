// For the primitives that need only a pixel's ray.

// uses common/rays

alias SamplePoint = vec3f;

fn sample_point_of(pixel: vec2f) -> SamplePoint {
    return ray_of(pixel);
}

fn has_ray(sample_point: SamplePoint) -> bool {
    return any(sample_point != vec3f());
}
