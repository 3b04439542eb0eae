"""Writes one well-formed input of each kind, for the fuzzer to start from."""

from __future__ import annotations

import io
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def deb() -> bytes:
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=tarfile.GNU_FORMAT) as archive:
        link = tarfile.TarInfo("./up")
        link.type, link.linkname = tarfile.SYMTYPE, "../.."
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("./up/file"))
    members = {"debian-binary": b"2.0\n", "data.tar": data.getvalue()[:2048]}
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(body):<10}`\n".encode() + body
        for name, body in members.items()
    )


def wheel() -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("torch-1.0.dist-info/METADATA", "Name: torch\nVersion: 1.0\n")
        archive.writestr("torch-1.0.dist-info/WHEEL", "Tag: cp36-cp36m-linux_aarch64\n")
        archive.writestr("torch/version.py", "cuda = '10.2'\n")
        archive.writestr("torch/lib/libtorch_cpu.so", "CXX_FLAGS= -DUSE_KINETO, ")
    return data.getvalue()


def recipes() -> list[bytes]:
    examples = (ROOT / "docs/recipes.md").read_text().split("```yaml\n")[1:]
    files = [path.read_bytes() for path in sorted((ROOT / "recipes").iterdir())]
    return files + [text.split("```")[0].encode() for text in examples] + [b">=35.1, <36"]


SUM = b"0" * 64
SEEDS = {
    "recipe": recipes(),
    "board": [
        b"==> uname <==\nLinux orin aarch64\n==> /etc/nv_tegra_release <==\n"
        + b"# R35 (release), REVISION: 1.0, BOARD: t186ref\n==> /proc/device-tree/compatible <==\n"
        + b"nvidia,tegra234\0\n==> /var/lib/dpkg/status <==\nPackage: nvidia-l4t-core\n"
        + b"Status: install ok installed\nVersion: 35.1.0-1\n\n==> end <==\n",
        b"deb [arch=arm64 signed-by=/k] https://lab/jetson/<SOC> r35.1 main # note\n",
        b"Types: deb\nURIs: http://a\nSuites: r1\nSigned-By:\n key\nEnabled: yes\n\n",
        b"\x000\0/main\0Include /d\nPermitRootLogin yes\nMatch User root\n Port=2\n\0"
        + b"/main\x001\0/d\0Match all\nPermitRootLogin no\0",
        b"Inst b [1.0] (1.1 lab [all])\nRemv c\n'http://lab/b.deb' b.deb 300 \n"
        + b"After this operation, 1.5 MB of additional disk space\nErr:1 http://a r1\n  why\n",
        b'from="a b" ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA== ann',
        b'./1/run.json:{"version":1,"id":"a","command":"apply","started":"","operator":"",'
        + b'"state":"failed"}\n./1/1.json:{"number":1,"step":"","summary":"","records":'
        + b'[{"subject":{"kind":"path","args":["/a"],"what":""},"backup":"","before":""}]}\n',
    ],
    "profiler": [
        b'"ID","Kernel Name","gpu__time_duration.sum"\n"","","us"\n"0","k","89.7"\n',
        b'"ID","Kernel Name","Metric Name","Metric Unit","Metric Value"\n'
        + b'"0","k","Duration","usecond","1,489.7"\n',
        b'Time (%),Total Time (ns),Instances,Name\n95.9,27017056,120,"k<float>(a, b)"\n',
        b'"Type","Time(%)","Time","Calls","Name"\n,%,us,,\n"GPU activities",78.0,7.9,11,"k"\n',
        b"&&&& RUNNING TensorRT.trtexec [TensorRT v8502] # trtexec --fp16\n[I] Precision: FP32\n"
        + b"[I] Latency: min = 1 ms, median = 2 ms\n[I] === Profile (2 iterations ) ===\n"
        + b"[I] a  1.0  0.5  0.5  9.0\n&&&& PASSED TensorRT.trtexec\n",
        b'[{"startH2dMs":0,"endD2hMs":2,"latencyMs":2},{"name":"a","averageMs":1}]',
        b'{"Layers":["a",{"Name":"b","Inputs":[{"Format/Datatype":"FP32"}]}]}',
        b'{"traceEvents":[{"cat":"kernel","name":"k","ts":1.5,"dur":2,"args":{"device":0}}]}',
        b'{"jsetup_profile":1,"board":{"sm":87,"sm_count":4},"repeats":[{"median_ns":5}]}',
        b"03-04-2026 10:00:01 RAM 1/2MB CPU [5%@9,off] GR3D_FREQ 98%@[407] tj@9C VDD_IN 5mW/5mW\n",
        b"  k (1, 1, 1)x(1, 1, 1), Device 0, CC 8.7, Invocations 2\n---\nDuration us 1 2 3\n---\n",
        b"==1== Profiling result:\n GPU activities: 100.00% 1.5ms 3 1us 1us 1us k\n",
    ],
    "lab": [
        b"[a]\norin[01:03] ansible_port=22 room='b c'\n[b:children]\na\n[b:vars]\nansible_user=ann\n",
        b"all:\n  vars: {x: 1}\n  children:\n    a:\n      hosts:\n        'n[a:c]': {ansible_host: h}\n",
        b"version: 1\nrecipe: a\nkinds:\n  a:\n    preinstalled: {b: '1'}\n",
    ],
    "log": [
        b"\x1b[31m[12:00:01] ==ERROR== Profiling is not supported on device 0.\r\nJetson TX2 R32\n",
        b"**E: Unable to locate package a**\nImportError: libcudnn.so.8: cannot open shared\nobject",
    ],
    "download": [
        deb(),
        wheel(),
        b"Valid-Until: Sat, 01 Jan 2000 00:00:00 UTC\nSHA256:\n %s 1 main/binary-amd64/Packages\n"
        % SUM,
        b"\n".join(
            b"Package: %s\nVersion: 1:2~3-4\nArchitecture: all\nDepends: b (>= 1) | c:any\n"
            b"Provides: c (= 2)\nFilename: p/a.deb\nSize: 1\nSHA256: %s\n" % (name, SUM)
            for name in (b"a", b"b")
        ),
    ],
}

for group, seeds in SEEDS.items():
    folder = Path(sys.argv[1], group)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
