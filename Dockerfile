# docker build -t dlemc-monitor .                                  CPU
# docker build -t dlemc-monitor:cuda --build-arg VARIANT=cuda .    NVIDIA GPUs; run it with --gpus all
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ARG VARIANT=cpu
ENV UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 VIRTUAL_ENV=/opt/dlemc/venv
WORKDIR /source

# The dependencies first, so that a change of the code does not download them again.
# PyTorch's ordinary Linux wheel brings the CUDA libraries, so the two variants differ in that wheel alone.
COPY pyproject.toml requirements.lock ./
RUN pip install --no-cache-dir --constraint requirements.lock uv && python -m venv --without-pip "$VIRTUAL_ENV"
RUN case "$VARIANT" in \
        cpu) export UV_TORCH_BACKEND=cpu ;; \
        cuda) ;; \
        *) echo "VARIANT must be cpu or cuda" >&2; exit 1 ;; \
    esac \
    && uv pip install --constraint requirements.lock --requirement pyproject.toml

COPY . .
RUN uv pip install --no-deps .

# One extraction downloads BERT, and shows that the installed model works.
ARG HF_ENDPOINT=https://huggingface.co
RUN HF_HOME=/opt/dlemc/huggingface "$VIRTUAL_ENV/bin/dlemc" extract --json monitor/sandbox/announcements.jsonl


FROM ${BASE}
RUN useradd --uid 10001 --create-home dlemc
COPY --from=build --chown=10001 /opt/dlemc/huggingface /opt/dlemc/huggingface
COPY --from=build /opt/dlemc/venv /opt/dlemc/venv
ENV PATH=/opt/dlemc/venv/bin:$PATH \
    HF_HOME=/opt/dlemc/huggingface \
    HF_HUB_OFFLINE=1 \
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
