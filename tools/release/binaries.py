"""Reads a built program's headers, to see that it needs nothing that a user's system may lack."""

import hashlib
import struct
from collections.abc import Iterator

from tools.release.targets import Target

MAC_LIBRARIES = {"/usr/lib/libSystem.B.dylib", "/usr/lib/libiconv.2.dylib"}
WINDOWS_LIBRARIES = {"advapi32.dll", "kernel32.dll", "ntdll.dll", "shell32.dll"}
WINDOWS_C_RUNTIME = "api-ms-win-crt-"  # part of Windows since 10


def number(data: bytes, at: int, layout: str = "<I") -> int:
    return int(struct.unpack_from(layout, data, at)[0])


def text(data: bytes, at: int) -> str:
    return data[at : data.index(0, at)].decode()


def elf_faults(data: bytes, target: Target) -> Iterator[str]:
    if data[:4] != b"\x7fELF" or number(data, 18, "<H") != {"x86_64": 62, "aarch64": 183}[target.processor]:
        yield f"is not a Linux program for {target.processor}"
        return
    first, size, count = number(data, 32, "<Q"), number(data, 54, "<H"), number(data, 56, "<H")
    interpreter = 3
    if any(number(data, first + index * size) == interpreter for index in range(count)):
        yield "is not static"


def is_signed(data: bytes, signature: int) -> bool:
    """Whether the signature's code directory holds the hash of every page before it, as arm64 Macs demand."""
    slots = (signature + 12 + 8 * index for index in range(number(data, signature + 8, ">I")))
    directories = [signature + number(data, slot + 4, ">I") for slot in slots if number(data, slot, ">I") == 0]
    if number(data, signature, ">I") != 0xFADE0CC0 or not directories:
        return False
    directory = directories[0]
    hashes, limit = directory + number(data, directory + 16, ">I"), number(data, directory + 32, ">I")
    page = 1 << data[directory + 39]
    pages = (data[start : min(start + page, limit)] for start in range(0, limit, page))
    expected = b"".join(hashlib.sha256(each).digest() for each in pages)
    return limit == signature and data[hashes : hashes + len(expected)] == expected


def mach_o_faults(data: bytes, target: Target) -> Iterator[str]:
    processor = {"x86_64": 0x01000007, "arm64": 0x0100000C}[target.processor]
    if number(data, 0) != 0xFEEDFACF or number(data, 4) != processor:
        yield f"is not a macOS program for {target.processor}"
        return
    loads_library, code_signature = {0xC, 0x80000018, 0x8000001F}, 0x1D
    at, has_signature = 32, False
    for _ in range(number(data, 16)):
        command = number(data, at)
        if command in loads_library and (name := text(data, at + number(data, at + 8))) not in MAC_LIBRARIES:
            yield f"needs {name}"
        if command == code_signature:
            has_signature = is_signed(data, number(data, at + 8))
        at += number(data, at + 4)
    if target.processor == "arm64" and not has_signature:
        yield "has no valid signature"


def pe_faults(data: bytes, target: Target) -> Iterator[str]:
    header = number(data, 60) if data[:2] == b"MZ" else 0
    if data[header : header + 6] != b"PE\0\0\x64\x86":
        yield f"is not a Windows program for {target.processor}"
        return
    table = header + 24 + number(data, header + 20, "<H")
    sections = [table + 40 * index for index in range(number(data, header + 6, "<H"))]

    def offset_of(address: int) -> int:
        section = next(each for each in reversed(sections) if number(data, each + 12) <= address)
        return address - number(data, section + 12) + number(data, section + 20)

    entry = offset_of(number(data, header + 144))
    while address := number(data, entry + 12):
        name = text(data, offset_of(address)).lower()
        if name not in WINDOWS_LIBRARIES and not name.startswith(WINDOWS_C_RUNTIME):
            yield f"needs {name}"
        entry += 20


def faults_of(program: bytes, target: Target) -> list[str]:
    check = {"Linux": elf_faults, "Darwin": mach_o_faults, "Windows": pe_faults}[target.system]
    return list(check(program, target))
