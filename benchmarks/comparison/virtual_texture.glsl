// A virtual texture in its cheapest form: the GPU chooses the page table's mip, and the cache is filtered bilinearly.
// The cache holds the blend, the tint and the stages.

uniform highp sampler2D page_table;  // where a page lies in the cache, and its scale
uniform mediump sampler2D cached_albedo;
uniform mediump sampler2D cached_normal;

TsSample virtualBlend(highp vec4 at, highp vec3 position, mediump vec3 normal, highp float cameraDistance,
                      highp vec4 control, highp vec4 shading) {
    // A page is 2^7 texels wide.
    highp vec3 page = texture(page_table, at.zw, 7.0).xyz;
    highp vec2 place = at.zw * page.z + page.xy;
    return tsUnpacked(texture(cached_albedo, place), texture(cached_normal, place));
}

#define TS_BLEND virtualBlend
