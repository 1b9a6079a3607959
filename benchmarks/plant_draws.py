"""Count what three.js really draws of a level's plants from eye level, beside the report's figures.

python -m benchmarks.plant_draws LEVEL_FOLDER

The level must be exported for three.js. It needs Chromium, and `npm install` in tests/web.
"""

import argparse
import json
import tempfile
from pathlib import Path

from tests.web.browser import Browser
from tests.web.test_three import HERE, serving

PAGE = """<!doctype html><link rel="icon" href="data:,">
<script type="importmap">{"imports": {"three": "./node_modules/three/build/three.module.js"}}</script>"""
# The ground is hidden and no pixel is shaded, so the renderer counts only plants and props, and does so quickly.
LOAD = """
    const THREE = await import("three");
    const { LevelLoader } = await import("./level/three/level.js");
    const renderer = new THREE.WebGLRenderer();
    renderer.setSize(1, 1);
    renderer.getContext().enable(renderer.getContext().RASTERIZER_DISCARD);
    const level = await new LevelLoader(renderer).load("level/level.json");
    const scene = new THREE.Scene().add(level);
    const camera = new THREE.PerspectiveCamera(60, 20 / 9, 0.1, 5000);
    const box = level.terrains.reduce((all, terrain) => all.expandByObject(terrain), new THREE.Box3());
    for (const terrain of level.terrains) terrain.visible = false;
    const views = [];
    for (let place = 0; place < SIDE * SIDE; place++) {
      const shares = [place % SIDE, 0, Math.floor(place / SIDE)].map((number) => (number + 0.5) / SIDE);
      const eye = box.getSize(new THREE.Vector3()).multiply(new THREE.Vector3(...shares)).add(box.min);
      eye.y = level.heightAt(eye) + 1.7;
      for (let quarter = 0; quarter < 4 && !Number.isNaN(eye.y); quarter++) views.push({ eye, quarter });
    }
    const look = ({ eye, quarter }) => {
      camera.position.copy(eye);
      camera.rotation.y = (quarter * Math.PI) / 2;
      camera.updateMatrixWorld();
      level.plants.update(camera);
      return level.plants.triangles;
    };
    scene.updateMatrixWorld();
    // The loader's own count picks the views, and the renderer then counts the dearest.
    const ranked = views.map((view) => [look(view), level.plants.drawCalls, view]).sort((a, b) => b[0] - a[0]);
    const counted = [...ranked.slice(0, 3), ...ranked.toSorted((a, b) => b[1] - a[1]).slice(0, 3)].map(([, , view]) => {
      look(view);
      renderer.render(scene, camera);
      return [renderer.info.render.triangles, renderer.info.render.calls];
    });
    level.plants.castShadows = renderer.shadowMap.enabled = true;
    const most = (column) => Math.max(...counted.map((each) => each[column]));
    return {
      views: views.length,
      median_triangles: ranked[ranked.length >> 1][0],
      most_triangles: most(0),
      most_draw_calls: most(1),
      most_triangles_while_casting_shadows: Math.max(...views.map(look)),
    };"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level", type=Path)
    parser.add_argument("--side", type=int, default=12, help="how many places lie along each side of the level")
    arguments = parser.parse_args()
    reports = [json.loads(path.read_text()) for path in arguments.level.glob("*/report.json")]
    for key in "plants", "props":
        print(f"The report's {key}:", next((report[key] for report in reports if key in report), None))
    with tempfile.TemporaryDirectory() as name:
        site = Path(name)
        (site / "index.html").write_text(PAGE)
        (site / "level").symlink_to(arguments.level.resolve())
        (site / "node_modules").symlink_to(HERE / "node_modules")
        browser = Browser(site / "profile")
        try:
            with serving(site, "--bind", "127.0.0.1") as url:
                browser.open(url)
                print("Drawn:", browser.run(LOAD.replace("SIDE", str(arguments.side))))
        finally:
            browser.close()


if __name__ == "__main__":
    main()
