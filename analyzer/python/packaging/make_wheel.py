"""make_wheel.py PACKAGE VERSION COPYRIGHT OUTPUT: packs the built package with the libraries that it needs."""

import hashlib
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Every Linux that the wheel's tag allows has these.
ON_EVERY_LINUX = re.compile(
    r"(libc|libm|libdl|libpthread|librt|libz|libgcc_s|libstdc\+\+|ld-linux[\w-]*)\.so"
)

METADATA = """\
Metadata-Version: 2.1
Name: kreel
Version: {version}
Summary: Finds leaks, latency and lockups in recordings of the Linux kernel
Requires-Python: >=3.10
Provides-Extra: arrow
Requires-Dist: pyarrow>=15; extra == "arrow"
Provides-Extra: spark
Requires-Dist: pyarrow>=15; extra == "spark"
Requires-Dist: pyspark[sql]>=3.5; extra == "spark"
"""


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout


def notice_of(library: Path) -> Path:
    """The copyright file of the Debian package that has this library."""
    package = output_of("dpkg-query", "--search", f"*/{library.resolve().name}").partition(":")[0]
    return Path("/usr/share/doc") / package / "copyright"


def bundle_libraries(module: Path, notices: Path) -> None:
    """Each copy gets a name of its own, so that it cannot be mistaken for one that another package has loaded."""
    needed = re.findall(r"(\S+) => (/\S+)", output_of("ldd", module))
    libraries = {name: Path(path) for name, path in needed if not ON_EVERY_LINUX.match(name)}
    names = {
        name: name.replace(".so", f"-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}.so", 1)
        for name, path in libraries.items()
    }
    for name, path in libraries.items():
        shutil.copyfile(path, module.with_name(names[name]))
        shutil.copyfile(notice_of(path), notices / f"{notice_of(path).parent.name}.copyright")
        output_of("patchelf", "--set-soname", names[name], module.with_name(names[name]))
    output_of("strip", module)
    for file in (module, *map(module.with_name, names.values())):
        output_of("patchelf", *(word for pair in names.items() for word in ("--replace-needed", *pair)), file)
        # A RUNPATH would hide the paths of Python itself, where conda keeps the libstdc++ that its packages need.
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", file)


def main(package: str, version: str, copyright_file: str, output: str) -> None:
    glibc = platform.libc_ver()[1].replace(".", "_")
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(package, Path(folder) / "kreel", ignore=shutil.ignore_patterns("__pycache__"))
        info = Path(folder) / f"kreel-{version}.dist-info"
        info.mkdir()
        shutil.copyfile(copyright_file, info / "LICENSE")
        (info / "METADATA").write_text(METADATA.format(version=version))
        tag = f"cp310-abi3-manylinux_{glibc}_{platform.machine()}"
        (info / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: kreel\nRoot-Is-Purelib: false\nTag: {tag}\n"
        )
        bundle_libraries(Path(folder) / "kreel/_native.abi3.so", info)
        Path(output).mkdir(parents=True, exist_ok=True)
        print(output_of(sys.executable, "-m", "wheel", "pack", "--dest-dir", output, folder), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
