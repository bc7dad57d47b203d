# For nodes with NVIDIA's device plugin, and the image built with VARIANT=cuda.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
images:
  - { name: dlemc-monitor, newName: registry.invalid/dlemc-monitor, newTag: 0.1.0-cuda } # Where you pushed the image.
patches:
  - path: daemon.yaml
