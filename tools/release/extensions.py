"""Packages the VS Code extension with the program, for each platform whose wheel is in dist/."""

import shutil
import subprocess
import zipfile
from pathlib import Path

from tools.release.packages import NOTICES, write_checksums
from tools.release.project import ROOT, version
from tools.release.targets import TARGETS, Target

EXTENSION = ROOT / "editors/vscode"
BUNDLE = EXTENSION / "dist/bin"


def package(target: Target, wheel: Path) -> None:
    BUNDLE.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            if Path(name).name in (target.program, NOTICES):
                (BUNDLE / Path(name).name).write_bytes(archive.read(name))
    (BUNDLE / target.program).chmod(0o755)
    try:
        for platform, name in zip(target.vscode, target.extension_names(version()), strict=True):
            options = ["--target", platform, "--out", str(wheel.parent / name)]
            subprocess.run(["npm", "run", "--silent", "package", "--", *options], cwd=EXTENSION, check=True)
    finally:
        shutil.rmtree(BUNDLE)  # else the next package would hold this program too


def main() -> None:
    wheels = {target: ROOT / "dist" / target.wheel_name(version()) for target in TARGETS.values()}
    built = {target: wheel for target, wheel in wheels.items() if wheel.exists()}
    if not built:
        raise SystemExit("dist/ holds no wheel; run `make wheels` first")
    for target, wheel in built.items():
        package(target, wheel)
    write_checksums(ROOT / "dist")


if __name__ == "__main__":
    main()
