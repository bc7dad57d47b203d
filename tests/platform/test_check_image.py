"""The parts of `make check-image` that need no image."""

import pytest

from scripts.check_image import CheckFailed
from scripts.check_image.checks import check_contents
from scripts.check_image.contents import CUDA_LIBRARY
from scripts.check_image.engines import working_program

CPU_IMAGE = {
    "user": 10001,
    "bytes": 1,
    "authorities": 100,
    "torch": "2",
    "compiled": [],
    "cuda": None,
    "cuda_libraries": [],
}


def install(folder, monkeypatch, **statuses):
    monkeypatch.setenv("PATH", str(folder))
    for program, status in statuses.items():
        (folder / program).write_text(f"#!/bin/sh\nexit {status}\n")
        (folder / program).chmod(0o755)


def test_a_docker_client_without_an_engine_is_passed_over(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch, docker=1, buildah=0)
    assert working_program() == "buildah"


def test_no_engine_is_an_error_that_says_what_to_install(tmp_path, monkeypatch):
    install(tmp_path, monkeypatch, docker=1)
    with pytest.raises(CheckFailed, match="none of Docker, Podman and buildah works"):
        working_program()


@pytest.mark.parametrize(
    ("fault", "variant", "message"),
    [
        ({"user": 0}, "cpu", "not root"),
        ({"authorities": 0}, "cpu", "certificate authorities"),
        ({"compiled": ["torch/__init__.py"]}, "cpu", "bytecode"),
        ({"cuda": "13.0"}, "cpu", "no CUDA"),
        ({"cuda_libraries": ["/lib/libcublas.so.13"]}, "cpu", "no CUDA"),
        ({}, "cuda", "carries CUDA"),
    ],
)
def test_an_image_with_the_wrong_contents_fails(fault, variant, message):
    check_contents(CPU_IMAGE, "cpu")
    with pytest.raises(CheckFailed, match=message):
        check_contents(CPU_IMAGE | fault, variant)


def test_cuda_libraries_are_told_from_pytorchs_others():
    cuda = ["libcudart.so.13", "libcublasLt.so.13", "libtorch_cuda.so", "libtriton.so"]
    assert list(filter(CUDA_LIBRARY.match, [*cuda, "libtorch_cpu.so", "libcurl.so.4", "cuda.py"])) == cuda
