# docker build -t dlemc-monitor .                                  CPU
# docker build -t dlemc-monitor:cuda --build-arg VARIANT=cuda .    NVIDIA GPUs; run it with --gpus all
# `make check-image` builds and tests it. docs/containers.md explains it.
ARG BASE=docker.io/library/debian:bookworm-slim
ARG MICROMAMBA=docker.io/mambaorg/micromamba:2.9.0

FROM ${MICROMAMBA} AS micromamba


FROM ${BASE} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba
ENV PATH=/opt/dlemc/env/bin:/opt/uv/bin:$PATH UV_NO_CACHE=1 UV_HTTP_TIMEOUT=300
WORKDIR /source

# The dependencies first, so that a change of the code does not download them again.
# PyPI's PyTorch brings gigabytes of CUDA libraries, so the CPU variant takes the same release from conda-forge.
COPY pyproject.toml requirements.lock ./
ARG VARIANT=cpu
ARG CONDA_FORGE=conda-forge
RUN case "$VARIANT" in \
        cpu) pytorch="pytorch-cpu==$(sed -n 's/^torch==\([0-9.]*\).*/\1/p' requirements.lock)" ;; \
        cuda) pytorch= ;; \
        *) echo "VARIANT must be cpu or cuda" >&2; exit 1 ;; \
    esac \
    && micromamba create --yes --prefix /opt/dlemc/env --override-channels --channel "$CONDA_FORGE" \
        python=3.13 pip $pytorch \
    && micromamba clean --yes --force-pkgs-dirs \
    && rm -r /opt/dlemc/env/include
ARG PIP_INDEX_URL=https://pypi.org/simple
ENV UV_DEFAULT_INDEX=$PIP_INDEX_URL UV_PYTHON=/opt/dlemc/env/bin/python
RUN pip install --no-cache-dir --root-user-action ignore --target /opt/uv --constraint requirements.lock uv \
    && uv pip install --constraint requirements.lock --requirement pyproject.toml

COPY . .
# Bytecode that goes by hashes. The usual kind goes by file times, which a builder may change, and then every start
# compiles PyTorch anew.
RUN uv pip install --no-deps . \
    && python -m compileall -q -f -j 0 --invalidation-mode checked-hash /opt/dlemc/env/lib/python3.13

# The installed model works, and needs no hub.
RUN HF_HUB_OFFLINE=1 dlemc extract --json monitor/sandbox/announcements.jsonl >/dev/null


FROM ${BASE}
RUN useradd --uid 10001 --create-home dlemc
COPY --from=build /opt/dlemc/env /opt/dlemc/env
ENV PATH=/opt/dlemc/env/bin:$PATH \
    DLEMC_HTTP_HOST=0.0.0.0 \
    DLEMC_HTTP_PORT=9464
USER 10001
WORKDIR /home/dlemc
EXPOSE 9464

# /healthz rather than /readyz: a restart does not cure an outage of Kafka or PostgreSQL.
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['DLEMC_HTTP_PORT']), timeout=5); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]

# No shell in between, so SIGTERM reaches the daemon and it drains.
ENTRYPOINT ["dlemc"]
CMD ["run"]
