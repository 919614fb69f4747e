// For the primitives to which a pixel is only its ray.

// uses common/rays

alias Sight = vec3f;

fn sight_of(pixel: vec2f) -> Sight {
    return ray_of(pixel);
}

fn has_ray(sight: Sight) -> bool {
    return any(sight != vec3f());
}
