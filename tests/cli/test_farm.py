"""A real Dask scheduler and two workers on loopback."""

import importlib.util
import json
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from tests.levels.grids import SIZE, level
from tests.support import require
from tests.support.cli import COMMAND, QUICK, run, small_recipe, summary
from tests.support.exports import folder_bytes


@pytest.fixture
def cluster(tmp_path):
    require(importlib.util.find_spec("distributed"), "Dask")
    from distributed import Client

    def dask(*arguments):
        loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = sys.executable, "-m", "dask", *arguments, *loopback, "--scheduler-file", tmp_path / "scheduler.json"
        return subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)})

    workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    scheduler = dask("scheduler", "--port", "0")
    try:
        with Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, workers
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()


def test_a_farm_that_loses_a_worker_mid_run_exports_the_same_bytes(tmp_path, cluster):
    address, workers = cluster
    for number in range(5):
        small_recipe(tmp_path / "in" / str(number), f"field{number}", number)
    (tmp_path / "in" / "4" / "splat0.png").unlink()
    command = *COMMAND, "export", "in", "--out", "farm", *QUICK, "--scheduler", address, "--json"
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as export:
        while not psutil.Process(workers[0].pid).children():
            assert export.poll() is None
            time.sleep(0.005)
        workers[0].kill()
        result = json.loads(export.communicate(timeout=300)[0])
    assert export.returncode == 1
    assert [entry["ok"] for entry in result["terrains"]] == [True] * 4 + [False]
    assert "splat0.png" in result["terrains"][4]["error"]
    summary("export", tmp_path / "in", "--out", tmp_path / "local", *QUICK, "--jobs", 2, status=1)
    assert folder_bytes(tmp_path / "farm") == folder_bytes(tmp_path / "local")


def test_a_level_on_a_farm_has_the_same_bytes_and_leaves_nothing_else(bpy, tmp_path, cluster):
    west, _ = level([(0, 0), (0, 1)])
    west.paint("sand", [(SIZE / 2, 0)])
    west.level.export(tmp_path / "script")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"), copy=True)
    left_by_a_kill = tmp_path / "farm" / ".terrain-splat-staging-0" / "terrains"
    left_by_a_kill.mkdir(parents=True)
    (left_by_a_kill / "7").touch()
    arguments = tmp_path / "level.blend", "--out", tmp_path / "farm", "--scheduler", cluster[0]
    summary("export", *arguments)
    assert folder_bytes(tmp_path / "farm") == folder_bytes(tmp_path / "script") and not left_by_a_kill.exists()
    assert [each["current"] for each in summary("check", *arguments)["terrains"]] == [True, True]


def hanging_export(tmp_path, address, workers, *flags):
    """An export whose job waits on a pipe in place of its old manifest, and that job's process."""
    (tmp_path / "out").mkdir(exist_ok=True)
    if not (tmp_path / "out" / "terrain.json").exists():
        os.mkfifo(tmp_path / "out" / "terrain.json")
    command = *COMMAND, "export", small_recipe(tmp_path / "in", "a"), "--out", tmp_path / "out", *QUICK
    export = subprocess.Popen([*command, "--scheduler", address, *flags], stderr=subprocess.PIPE, text=True)
    while not (jobs := [job for worker in workers for job in psutil.Process(worker.pid).children()]):
        assert export.poll() is None
        time.sleep(0.02)
    return export, jobs[0]


def test_no_job_outlives_its_command_and_no_command_outwaits_its_farm(tmp_path, cluster):
    """One test, since a cluster is slow to start."""
    export, job = hanging_export(tmp_path, *cluster)
    export.send_signal(signal.SIGINT)
    assert "interrupted" in export.communicate(timeout=120)[1]
    assert not job.is_running()

    export, job = hanging_export(tmp_path, *cluster)
    export.kill()
    export.communicate()
    job.wait(60)

    export, job = hanging_export(tmp_path, *cluster, "--timeout", "1")
    assert "timed out after 1 s" in export.communicate(timeout=120)[1]
    assert export.returncode == 1 and not job.is_running()

    export, job = hanging_export(tmp_path, *cluster, "--worker-wait", "1")
    assert "Running on 2 workers" in export.stderr.readline()
    for process in (*cluster[1], job):
        process.kill()
    messages = export.communicate(timeout=120)[1]
    assert "The last worker has gone" in messages and "has had no worker for 1 s" in messages
    assert export.returncode == 1


def test_a_scheduler_that_is_not_there_is_named(tmp_path):
    require(importlib.util.find_spec("distributed"), "Dask")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        impatient = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
        done = run(
            "export", small_recipe(tmp_path, "a"), "--out", tmp_path / "out", "--scheduler", address, env=impatient
        )
    assert done.returncode == 1 and f"{address}: cannot reach" in done.stderr
