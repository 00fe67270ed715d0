"""A real Linux kernel under qemu, with uinput and a loopback sound card. It runs this machine's Python, read-only."""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.rigs.cache import CACHE

CHECKOUT = Path(__file__).parents[2]
_NEEDED = ("virtio_pci", "9pnet_virtio", "9p", "evdev", "uinput")
_INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
depmod
for module in {modules}; do modprobe $module; done
# One stream each way, as on a real card. With more, a stream that opens during another's scan gets a cable to nowhere.
modprobe snd-aloop pcm_substreams=1
for kind in devtmpfs:dev proc:proc sysfs:sys tmpfs:tmp; do mount -t ${{kind%:*}} none /host/${{kind#*:}}; done
{mounts}
chroot /host /usr/bin/env -i -C '{checkout}' PATH=/usr/bin:/usr/sbin HOME=/tmp '{python}' -B -m {module}
echo "exit status $?"
poweroff -f
"""


def _run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def _kernel():
    """Debian's kernel, unpacked once and not installed, with only the modules that the guest needs."""
    folder = CACHE / "kernel"
    if folder.exists():
        return folder
    assert platform.machine() == "x86_64" and shutil.which("apt-get"), "this rig needs Debian on x86-64"
    package = _run("apt-cache", "depends", "linux-image-amd64").split("Depends:")[1].split()[0]
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        work = Path(name)
        _run("apt-get", "download", package, "busybox-static", cwd=work)
        for archive in work.glob("*.deb"):
            _run("dpkg-deb", "-x", archive, work / "all")
        kept = work / "kept"
        (kept / "root/bin").mkdir(parents=True)
        shutil.copy(next(work.glob("all/boot/vmlinuz*")), kept / "vmlinuz")
        shutil.copy(next(work.glob("all/**/bin/busybox")), kept / "root/bin")
        modules = next(work.glob("all/**/lib/modules/*"))
        target = kept / "root/lib/modules" / modules.name
        target.mkdir(parents=True)
        for pattern in ("virtio*", "9p*", "netfs", "fscache", "evdev", "uinput", "soundcore", "snd", "snd-[apt]*"):
            for module in modules.rglob(f"{pattern}.ko*"):
                if module.parent.name in (
                    "virtio",
                    "9p",
                    "netfs",
                    "fscache",
                    "input",
                    "misc",
                    "sound",
                    "core",
                    "drivers",
                ):
                    shutil.copy(module, target)
        kept.rename(folder)
    return folder


def run_in_guest(module, folder, limit_s=600):
    """Runs `python -m module` as the guest's only program, and gives what it printed."""
    kernel, root = _kernel(), folder / "root"
    shutil.copytree(kernel / "root", root)
    shares = sorted({Path("/usr"), CHECKOUT, Path(sys.prefix), Path(sys.base_prefix)})
    for name in ("dev", "host/dev", "host/proc", "host/sys", "host/tmp", "host/etc"):
        (root / name).mkdir(parents=True)
    for name in ("bin", "sbin", "lib", "lib64"):
        (root / "host" / name).symlink_to(f"usr/{name}")
    shutil.copy("/etc/ld.so.cache", root / "host/etc")
    mount = "mkdir -p '/host{1}'; mount -t 9p -o trans=virtio,ro,cache=loose,msize=512000 share{0} '/host{1}'"
    mounts = "\n".join(mount.format(*share) for share in enumerate(shares))
    script = _INIT.format(
        modules=" ".join(_NEEDED), mounts=mounts, checkout=CHECKOUT, python=sys.executable, module=module
    )
    (root / "init").write_text(script)
    (root / "init").chmod(0o755)
    _run("sh", "-c", "find . | cpio -o -H newc > ../initrd", cwd=root)
    options = "-accel tcg -m 512 -nic none -display none -monitor none -no-reboot -serial file:console -serial null"
    sharing = [f"local,path={path},mount_tag=share{n},security_model=none,readonly=on" for n, path in enumerate(shares)]
    _run(
        "qemu-system-x86_64",
        *options.split(),
        *("-cpu", "Nehalem", "-kernel", kernel / "vmlinuz", "-initrd", "initrd"),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off no_timer_check"),
        *(word for share in sharing for word in ("-virtfs", share)),
        cwd=folder,
        stdin=subprocess.DEVNULL,
        timeout=limit_s,
    )
    return (folder / "console").read_text(errors="replace")
