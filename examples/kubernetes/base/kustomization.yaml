# What ../cpu and ../gpu share. docs/containers.md says how to create the secret and apply one of them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [migrate.yaml, daemon.yaml, service.yaml]
# The generated name holds a hash of the files, so that a change of the settings restarts the daemons.
configMapGenerator:
  - name: dlemc
    files: [dlemc.toml]
