"""Runs inside the image, and prints what it holds as JSON."""

import json
import os
import re
import ssl
import sys
from collections.abc import Iterator
from pathlib import Path

CUDA_LIBRARY = re.compile(r"lib(cuda|cublas|cudnn|cufft|curand|cusolver|cusparse|nccl|nvrtc|triton|\w+_cuda).*\.so")


def files_of(root: Path) -> Iterator[tuple[Path, os.stat_result]]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not Path(folder, name).is_mount()]
        for name in names:
            yield Path(folder, name), Path(folder, name).lstat()


def main() -> None:
    compiled: list[str] = []
    sys.addaudithook(lambda event, arguments: compiled.append(str(arguments[1])) if event == "compile" else None)
    import torch

    files = dict(files_of(Path("/")))
    # A stand-in base names the host's authorities, which a user's image does not have.
    os.environ.pop("SSL_CERT_FILE", None)
    contents = {
        "user": os.getuid(),
        "bytes": sum({status.st_ino: status.st_size for status in files.values()}.values()),
        "authorities": len(ssl.create_default_context().get_ca_certs()),
        "compiled": [name for name in compiled if name.endswith(".py")],
        "torch": torch.__version__,
        "cuda": torch.version.cuda,
        "cuda_libraries": sorted(str(path) for path in files if CUDA_LIBRARY.match(path.name)),
    }
    print(json.dumps(contents))


if __name__ == "__main__":
    main()
