"""freeze.py BUILD FOLDER: has the molrun in BUILD store one of everything, and keeps that in FOLDER.

It needs root, for namespaces in which the paths, the host and the processor have neutral names.
"""
import functools
import http.server
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
from pathlib import Path

import offered
from offered import RUN

HERE = Path(__file__).resolve().parent
WORK = Path("/srv/work")
MOLRUN = "/srv/build/molrun"
STORED = ["runs", "class/hand-in", "claims", "databases", "machine", "store", "home/runs", "home/cache/msas",
          "home/cache/tunings"]
# These are large, and no step declares or reads them.
UNREAD = ["runs/tuned/**/*.xtc", "runs/tuned/**/*.edr", "runs/md/n?t/*.xtc", "runs/md/em/em.trr",
          "runs/md/em/em.edr"]


def call(*argv, **options):
    return subprocess.run(argv, check=True, **options)


def molrun(line, exit_code=0, **variables):
    output = subprocess.run([MOLRUN, *line.split()], stdout=subprocess.PIPE, env={**os.environ, **variables})
    assert output.returncode == exit_code, line
    return output.stdout


def stop(line, is_due, how=signal.SIGKILL):
    """Signals molrun midway, and waits until the supervisor has stopped the step."""
    process = offered.start(MOLRUN, line)
    offered.wait_for(is_due, process)
    process.send_signal(how)
    process.wait()
    molrun("cancel last")


def has(file, text=""):
    return lambda: Path(file).exists() and text in Path(file).read_text()


def set_up(build, folder):
    call("mount", "-t", "tmpfs", "srv", "/srv")
    call("hostname", "release-host")
    shutil.copytree(build / "catalog", "/srv/build/catalog")
    for name in ("molrun", "molrun-gromacs"):
        shutil.copy(build / name, "/srv/build")
    shutil.copytree(folder / "written", WORK)
    shutil.copytree(HERE.parent / "alphafold", "/srv/alphafold")
    Path("/srv/cpuinfo").write_text(
        re.sub(r"(model name\s*: ).*", r"\1Release processor", Path("/proc/cpuinfo").read_text())
    )
    call("mount", "--bind", "/srv/cpuinfo", "/proc/cpuinfo")
    os.chdir(WORK)
    os.umask(0o022)
    os.environ.update(MOLRUN_HOME=f"{WORK}/home", MOLRUN_PATH=f"{WORK}/catalog", MOLRUN_SITE="local",
                      MOLRUN_LEASE_DIR=f"{WORK}/leases", MOLRUN_OFFLINE="1")


def store_runs():
    molrun(RUN + " --out runs/finished")
    molrun(RUN + " --out runs/paused --until depth")
    molrun(RUN + " --out runs/failed --fail", 1)
    molrun(RUN + " --out runs/swept --sweep limit=2,3")
    molrun("reproduce runs/finished --out runs/reproduced")
    stop(RUN + " --out runs/interrupted --hold", has("runs/interrupted/started"))
    stop(RUN + " --out runs/cancelled --hold", has("runs/cancelled/started"), signal.SIGTERM)
    stop(RUN + " --out runs/swept-cancelled --sweep hold=false,true",
         has("runs/swept-cancelled/points/1/started"), signal.SIGTERM)


def store_slurm_runs():
    run = f"{MOLRUN} {RUN} --site slurm --out runs/slurm"
    cluster = HERE.parent.parent / "scripts/cluster"
    call(cluster, "sh", "-ec", f"""
        {run}-finished --gpus 1
        {run}-cancelled --gpus 1 --hold --detach
        until [ -e runs/slurm-cancelled/started ]; do sleep 0.1; done
        {MOLRUN} cancel runs/slurm-cancelled""")
    call(cluster, "sh", "-ec", f"{run}-queued --detach --sbatch-arg=--hold")


def store_gromacs_runs():
    bench = "run gromacs-bench --cpus 1 --repeats 2 --steps 100 --out runs/bench"
    molrun(bench)
    stop(bench + "-interrupted", has("runs/bench-interrupted/logs/mdrun-2.log", "starting mdrun"))
    stop("run gromacs-md peptide.pdb --cpus 1 --equilibration 0.2 --length 0.002 --margin 0.8 --out runs/md",
         has("runs/md/logs/md.log", "step 100,"))
    molrun("run gromacs-bench runs/md/md/md.tpr --cpus 1 --steps 40 --tune --budget 0.1 --out runs/tuned")


def store_predictions():
    path = {"MOLRUN_PATH": "/srv/alphafold"}
    sequences = " ".join(line for line in Path("dimer.fasta").read_text().split() if line[0] != ">")
    molrun(f"exec stand-in -- python3 /app/alphafold/make_databases.py databases new {sequences}", **path)
    molrun("run alphafold dimer.fasta --image stand-in --databases ./databases --gpus 0 --predictions 1"
           " --out runs/alphafold", **path)


def store_class():
    """The student is a user without an account, whose name becomes a placeholder."""
    joined = {**os.environ, "MOLRUN_CLASS": f"{WORK}/class/class.yaml"}
    call(MOLRUN, "prepare", "every-key", "hits.a3m", env=joined)
    call("install", "-d", "--owner=61002", "student", "runs/student")
    call(MOLRUN, *"run every-key hits.a3m --until sum --out runs/student".split(), user=61002, group=61002,
         extra_groups=[], env={**joined, "MOLRUN_HOME": f"{WORK}/student"})
    Path("class/hand-in/61002").rename("class/hand-in/USER")


def store_images_and_dataset():
    with tarfile.open("/srv/hits.tar", "w") as archive, open("hits.a3m", "rb") as file:
        member = tarfile.TarInfo(file.name)  # without time or owner, so that the checksum holds
        member.size = os.path.getsize(file.name)
        archive.addfile(member, file)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory="/srv")
    server = http.server.HTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    Path("/srv/served/datasets").mkdir(parents=True)
    Path("/srv/served/datasets/hits.yaml").write_text(
        Path("catalog/datasets/hits.yaml").read_text().replace(":9/", f":{server.server_port}/")
    )
    for runtime in ("podman", "apptainer", "enroot"):
        molrun(f"prepare every-key hits --site lab --image tiny --runtime {runtime}",
               MOLRUN_PATH=f"/srv/served:{WORK}/catalog")


def store_claims():
    """On a machine with two GPUs, of which someone uses the first without a lease."""
    files = {"sys/class/kfd/kfd/proc/4242/vram_0": "4096"}
    for index in (0, 1):
        node = f"sys/class/kfd/kfd/topology/nodes/{index}"
        files[node + "/gpu_id"] = str(index)
        files[node + "/properties"] = (
            f"simd_count 480\ngfx_target_version 90008\ndevice_id 29580\ndrm_render_minor {128 + index}\n"
            f"location_id {256 * (index + 1)}\n"
        )
    for name, text in files.items():
        Path("machine", name).parent.mkdir(parents=True, exist_ok=True)
        Path("machine", name).write_text(text)
    Path("machine/dev/dri").mkdir(parents=True)
    for name in ("kfd", "dri/renderD128", "dri/renderD129"):
        Path("machine/dev", name).symlink_to("/dev/null")
    Path("claims").mkdir()
    for text in offered.Survey(MOLRUN).busy_machine():
        Path("claims", "holding.claim" if json.loads(text)["holds"] else "waiting.claim").write_text(text)
    call("rm", "-r", "holder", "waiter", *Path("home/runs").glob("hold-gpu-*"))


def pack(archive):
    """What differs between machines becomes a placeholder, in a copy."""
    Path("/srv/copy").mkdir()
    call("cp", "--archive", "--parents", *STORED, "/srv/copy")
    for pattern in UNREAD:
        for file in Path("/srv/copy").glob(pattern):
            file.unlink()
    Path("/srv/copy/store/root").rename("/srv/copy/store/USER")
    placeholders = {
        re.escape(Path("/proc/sys/kernel/random/boot_id").read_text().strip()): "release-boot",
        re.escape(os.uname().release): "release-kernel",
        r"/tmp/molrun-cluster-\w+": "/srv/cluster",
        **{json.loads(Path(f"runs/{run}/run.json").read_text())["image"]["id"]: f"id-of-{image}"
           for run, image in [("bench", "gromacs@cpu"), ("alphafold", "stand-in")]},
    }
    for file in Path("/srv/copy").rglob("*"):
        if file.is_file() and ("state" in file.parts or file.match("run.json") or file.match("report.html")
                               or {"claims", "hand-in"} & set(file.parts)):
            text = file.read_text()
            for pattern, placeholder in placeholders.items():
                text = re.sub(pattern, placeholder, text)
            file.write_text(text)
    call("tar", "--create", "--file", archive, "--use-compress-program=zstd -19 --long=24", "--sort=name",
         "--owner=0", "--group=0", "--numeric-owner", "--directory=/srv/copy", *sorted(os.listdir("/srv/copy")))


def list_metrics(file):
    lines = []
    for name in ("alphafold", "bench", "md", "tuned"):
        record = json.loads(molrun(f"{'resume' if name == 'md' else 'status'} runs/{name} --json"))
        lines += [f"{record['recipe']['name']} in runs/{name}: {metric}\n" for metric in record["metrics"]]
    file.write_text("".join(lines))


def main():
    build, folder = (Path(path).resolve() for path in sys.argv[1:3])
    if sys.argv[3:] != ["--inside"]:
        os.execvp("unshare", ["unshare", "--mount", "--uts", sys.executable, "-B", *sys.argv, "--inside"])
    set_up(build, folder)
    for part in (store_claims, store_runs, store_slurm_runs, store_gromacs_runs, store_predictions, store_class,
                 store_images_and_dataset):
        part()
    pack(folder / "stored.tar.zst")
    call(sys.executable, "-B", HERE / "offered.py", MOLRUN, folder / "offered")
    list_metrics(folder / "offered/metrics.txt")


if __name__ == "__main__":
    main()
