# docker compose -f compose.yaml -f examples/compose.cuda.yaml up --build
services:
  migrate:
    build: &cuda # It needs no GPU, but this saves building the CPU image as well.
      args: { VARIANT: cuda }

  monitor:
    build: *cuda
    environment:
      DLEMC_DEVICE: cuda # An error, not a slow start on the CPU, if the GPU is not passed through.
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  collector:
    build: *cuda
