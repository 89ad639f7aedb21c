"""What someone else needs to know to repeat a run. What cannot be known is None."""

import contextlib
import json
import platform
import re
from importlib import metadata
from pathlib import Path

import psutil

from floor_contract import VERSION
from floor_contract.records.reports.bench import Environment, Gpu, Served, TaskPack
from floor_suites.bench import json_schema, rubric
from floor_suites.bench.questions import TEMPERATURE, Settings
from floor_suites.bench.sandbox.process import Sandbox
from floor_suites.bench.tasks import OUR_PACK, Pack
from floor_suites.origin import output_of
from floor_suites.runtimes import Runtime

_MEBIBYTE = 1024 * 1024


def environment_of(
    runtime: Runtime, judge: Served | None, sandbox: Sandbox | None, pack: Pack, settings: Settings
) -> Environment:
    return Environment(
        granite_floor=VERSION,
        chainforge=_version_of("chainforge"),
        python=platform.python_version(),
        cpu=_cpu(),
        cpu_cores=psutil.cpu_count(),
        ram_bytes=psutil.virtual_memory().total,
        gpus=_gpus(),
        os=_system(),
        kernel=f"{platform.system()} {platform.release()} {platform.machine()}",
        runtime_is_local=runtime.is_local,
        runtime=runtime.kind,
        runtime_version=runtime.version(),
        weights_digest=runtime.weights_digest(),
        judge=judge,
        sandbox=sandbox.description if sandbox else None,
        task_pack=TaskPack(pack.name, _commit(pack.path), pack.hash, pack.references),
        profile=settings.profile,
        temperature=TEMPERATURE,
        json_temperatures=list(json_schema.TEMPERATURES),
        judge_temperature=rubric.TEMPERATURE,
        seeds=settings.seeds,
        max_tokens=settings.max_tokens,
        context_size=settings.context_size,
        long_context_tokens=settings.long_context_tokens,
    )


def _version_of(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def _cpu() -> str | None:
    if platform.system() == "Darwin":
        return output_of("sysctl", "-n", "machdep.cpu.brand_string")
    found = re.search(r"^model name\s*: (.+)$", _text(Path("/proc/cpuinfo")) or "", re.M)
    return found[1] if found else None


def _system() -> str | None:
    if release := platform.mac_ver()[0]:
        return f"macOS {release}"
    try:
        return platform.freedesktop_os_release().get("PRETTY_NAME")
    except OSError:
        return None


def _gpus() -> list[Gpu] | None:
    query = ("--query-gpu=name,driver_version,memory.total", "--format=csv,noheader,nounits")
    if listed := re.findall(r"^(.+), (.+), (.+)$", output_of("nvidia-smi", *query) or "", re.M):
        return [
            Gpu(name, driver, int(size) * _MEBIBYTE if size.isdecimal() else None)
            for name, driver, size in listed
        ]
    if not Path("/sys/class").is_dir() or Path("/proc/driver/nvidia").exists():
        return None
    # Only a device that can compute has a render node; a server's bare display has none.
    return [_render_device(each) for each in sorted(Path("/sys/class/drm").glob("renderD*/device"))]


def _render_device(device: Path) -> Gpu:
    facts = dict(re.findall(r"^(\w+)=(.*)$", _text(device / "uevent") or "", re.M))
    name = _text(device / "product_name") or f"PCI device {facts.get('PCI_ID', 'unknown')}"
    size = _text(device / "mem_info_vram_total") or ""
    return Gpu(name, facts.get("DRIVER"), int(size) if size.isdecimal() else None)


def _commit(path: Path) -> str | None:
    """The last commit to touch the pack, unless the pack has changed since."""
    path = path.resolve()
    git = ("git", "--literal-pathspecs", "-C", str(path if path.is_dir() else path.parent))
    commit = output_of(*git, "log", "-1", "--format=%H", "--", str(path))
    changes = output_of(*git, "--no-optional-locks", "status", "--porcelain", "--", str(path))
    if commit:
        return commit if changes == "" else None
    if path == OUR_PACK.resolve():
        # An install from git has no repository, but its installer notes the commit.
        with contextlib.suppress(metadata.PackageNotFoundError, ValueError, KeyError):
            origin = metadata.distribution("granite-floor").read_text("direct_url.json")
            return str(json.loads(origin or "")["vcs_info"]["commit_id"])
    return None


def _text(path: Path) -> str | None:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return None
