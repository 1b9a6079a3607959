// Loads a level while drawing and then, if the job has a `walk`, crosses it again and again. It runs in tests/web/three.html.
async function measure(job) {
  const { LevelLoader } = await import("./level/three/level.js");
  const follow = new THREE.Object3D(), camera = new THREE.PerspectiveCamera(60, 1, 1, 5000);
  const frame = () => new Promise(requestAnimationFrame);
  let phase = "load", peak = 0;

  if (job.crossings) {
    // A software GPU would take an hour to draw the walk. All else that three.js does still happens.
    Object.assign(renderer.getContext(), { drawElements() {}, drawElementsInstanced() {}, clear() {} });
    renderer.domElement.remove();
  }
  const megabytes = () => (gc(), performance.memory.usedJSHeapSize / 1e6);
  const before = megabytes();
  follow.position.fromArray(job.eye);
  renderer.setAnimationLoop(() => {
    console.timeStamp(phase);
    camera.position.copy(follow.position);
    renderer.render(scene, camera);
  });
  const options = job.crossings ? { follow, detailDistance: job.level.detail_distance, viewDistance: job.level.view_distance } : {};
  const level = await new LevelLoader(renderer).load("level", { scene, camera, ...options });
  phase = "first draw";
  scene.add(level);
  for (let n = 0; n < 5; n++) await frame();
  const weigh = async () => {
    phase = "idle";
    await frame();
    const mb = megabytes() - before;
    peak = Math.max(peak, mb);
    await frame();
    phase = "walk";
    return mb;
  };
  const result = { loaded_mb: await weigh(), crossings: [] };
  for (let crossing = 0; crossing < job.crossings; crossing++) {
    const [from, to] = (crossing % 2 ? [job.walk, job.eye] : [job.eye, job.walk]).map((each) => new THREE.Vector3(...each));
    for (let step = 1; step <= 16; step++) {
      follow.position.lerpVectors(from, to, step / 16);
      do await frame(), await frame();
      while (!level.isLoaded);
      await weigh();
    }
    // Until the distant terrains have settled too.
    for (let calm = 0, children = 0; calm < 40; children = level.children.length, await frame()) {
      calm = children === level.children.length ? calm + 1 : 0;
    }
    const { geometries, textures } = renderer.info.memory;
    result.crossings.push({ mb: await weigh(), objects: geometries + textures });
  }
  renderer.setAnimationLoop(null);
  return { ...result, peak_mb: peak };
}
