shader_type sky;

uniform sampler2D clouds : repeat_enable, filter_linear_mipmap;
uniform vec3 haze : source_color;
uniform vec3 zenith : source_color = vec3(0.29, 0.5, 0.8);
uniform vec3 cloud_light : source_color = vec3(1.0, 0.98, 0.95);
uniform vec3 cloud_shade : source_color = vec3(0.7, 0.76, 0.86);

void sky() {
    float up = max(EYEDIR.y, 0.0);
    vec3 blue = mix(zenith, haze, pow(1.0 - up, 5.0));
    vec2 overhead = 0.24 * EYEDIR.xz / (up + 0.18);
    float thickness = texture(clouds, overhead).r;
    // A cloud is darker where more of it lies toward the sun.
    float sunward = texture(clouds, overhead + 0.012 * LIGHT0_DIRECTION.xz, 2.0).r;
    vec3 cloud = mix(cloud_light, cloud_shade, smoothstep(0.55, 0.9, sunward));
    COLOR = mix(blue, cloud, smoothstep(0.56, 0.78, thickness) * smoothstep(0.0, 0.15, up));
}
