apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlemc
spec:
  replicas: 1 # Each takes a whole GPU.
  template:
    spec:
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: dlemc
          env:
            - { name: DLEMC_DEVICE, value: cuda } # An error, not a slow start on the CPU, if the GPU is not there.
          resources:
            requests: { memory: 4Gi }
            limits: { memory: 8Gi, nvidia.com/gpu: 1 }
