"""Judge a browser's picture."""

import numpy as np

from tests.support.gl import looking_at
from tests.web.scenes import LETTER

SIZE = 192, 144
EYE, AT = (22, -52, 58), (0, -4, 4)
CAMERA = looking_at(EYE, AT, aspect=SIZE[0] / SIZE[1])
SUN = 2, -1, 2
# From the south and far above, so that the letter reads upright.
LETTER_EYE = 0, -45, 105
# Scripts that run before a page's own. The first makes the device lack the extensions that match a pattern.
WITHOUT = """
    const { getExtension } = WebGL2RenderingContext.prototype;
    WebGL2RenderingContext.prototype.getExtension = function (name) {
      return /%s/.test(name) ? null : getExtension.call(this, name);
    };"""
# `uploads` lists, for each frame that has any, how many layers of the arrays were uploaded in it.
COUNT_UPLOADS = """
    window.uploads = [];
    let layers = 0;
    for (const name of ["texSubImage3D", "compressedTexSubImage3D"]) {
      const original = WebGL2RenderingContext.prototype[name];
      WebGL2RenderingContext.prototype[name] = function (...values) {
        if (values[1] === 0) layers += values[7];
        return original.apply(this, values);
      };
    }
    (function tally() {
      if (layers) uploads.push(layers);
      layers = 0;
      requestAnimationFrame(tally);
    })();"""

# `draws` has what WebGL was asked to draw in the last frame. A far shader is one that reads no index map.
COUNT_DRAWS = """
    const gl = WebGL2RenderingContext.prototype, { clear, drawElements } = gl;
    gl.clear = function (bits) {
      window.draws = { triangles: 0, calls: 0, far: 0 };
      clear.call(this, bits);
    };
    gl.drawElements = function (...values) {
      draws.triangles += values[1] / 3;
      draws.calls++;
      draws.far += !this.getUniformLocation(this.getParameter(this.CURRENT_PROGRAM), "ts_index_map");
      drawElements.apply(this, values);
    };"""
HIDE_PANEL = """
    document.querySelector("details").hidden = true;
    document.getElementById("notice").style.visibility = "hidden";"""


def assert_matches(picture, reference, levels=1.0):
    """On the terrain, the mean difference is below `levels` of 255, and hardly a pixel is far off."""
    on_terrain = reference[..., 3] > 0
    difference = np.abs(picture - reference[..., :3].clip(0, 1))[on_terrain] * 255
    assert on_terrain.mean() > 0.3
    assert reference[on_terrain][:, :3].std(axis=0).min() * 255 > 4 * levels, "the reference is too plain to tell"
    assert difference.mean() < levels
    assert (difference.max(axis=1) > 10 * levels).mean() < 0.01


def assert_shows_letter(picture):
    """Judged from the recipe alone, with no reference picture."""
    matrix = looking_at(LETTER_EYE, (0, 0, 0), aspect=SIZE[0] / SIZE[1]).view_projection

    def color_at(*point):
        x, y, _, w = matrix @ [*point, 1]
        red, green, blue = picture[int((1 - y / w) / 2 * SIZE[1]), int((1 + x / w) / 2 * SIZE[0])]
        return "sky" if blue > 0.3 else "red" if red > green else "green"

    centres = (np.arange(5) * 8 + 3.5) * 1.6 - 32
    seen = [[color_at(x, -y, 0) for x in centres] for y in centres]
    assert seen == np.where(LETTER, "red", "green").tolist()
    assert (color_at(30, 30, 16), color_at(-30, 30, 16)) == ("green", "sky")
