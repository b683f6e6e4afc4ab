"""The systems that a release is built for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    name: str  # in the names of archives
    system: str  # CMake's name
    processor: str
    triple: str  # zig's; for macOS it holds the oldest version
    wheel_tags: tuple[str, ...]
    vscode: tuple[str, ...]

    @property
    def program(self) -> str:
        return "pipelint.exe" if self.system == "Windows" else "pipelint"

    def wheel_name(self, version: str) -> str:
        return f"pipelint-{version}-py3-none-{'.'.join(self.wheel_tags)}.whl"

    def archive_name(self, version: str) -> str:
        return f"pipelint-{version}-{self.name}.{'zip' if self.system == 'Windows' else 'tar.gz'}"

    def extension_names(self, version: str) -> list[str]:
        return [f"pipelint-{version}-{platform}.vsix" for platform in self.vscode]


def linux(name: str, processor: str, vscode: str) -> Target:
    """A static program suits every C library, so it takes the oldest tags of both."""
    tags = tuple(f"{tag}_{processor}" for tag in ("manylinux2014", "manylinux_2_17", "musllinux_1_1"))
    return Target(name, "Linux", processor, f"{processor}-linux-musl", tags, (f"linux-{vscode}", f"alpine-{vscode}"))


TARGETS = {
    target.name: target
    for target in (
        linux("linux-x86_64", "x86_64", "x64"),
        linux("linux-arm64", "aarch64", "arm64"),
        Target("macos-arm64", "Darwin", "arm64", "aarch64-macos.13.0", ("macosx_13_0_arm64",), ("darwin-arm64",)),
        Target("macos-x86_64", "Darwin", "x86_64", "x86_64-macos.13.0", ("macosx_13_0_x86_64",), ("darwin-x64",)),
        Target("windows-x86_64", "Windows", "AMD64", "x86_64-windows-gnu", ("win_amd64",), ("win32-x64",)),
    )
}
