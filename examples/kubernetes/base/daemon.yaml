apiVersion: apps/v1
kind: Deployment
metadata:
  name: dlemc
spec:
  replicas: 2 # The other takes over the partitions of one that dies.
  # The daemons of one database must agree on the schema and the rules. Input waits in Kafka meanwhile.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: dlemc, app.kubernetes.io/component: daemon }
  template:
    metadata:
      labels: { app.kubernetes.io/name: dlemc, app.kubernetes.io/component: daemon }
    spec:
      terminationGracePeriodSeconds: 30 # DLEMC_SHUTDOWN_TIMEOUT, and the 8 seconds that the daemon may take beyond it.
      automountServiceAccountToken: false
      enableServiceLinks: false # They would be DLEMC_* variables, and could pass for settings.
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: dlemc, app.kubernetes.io/component: daemon }
      containers:
        - name: dlemc
          image: dlemc-monitor
          args: [run]
          env:
            - { name: DLEMC_CONFIG, value: /etc/dlemc/settings/dlemc.toml }
            # Otherwise PyTorch starts a thread for every core of the node.
            - name: OMP_NUM_THREADS
              valueFrom:
                resourceFieldRef: { resource: requests.cpu }
          ports:
            - { name: http, containerPort: 9464 }
          # /healthz passes before the model has loaded, so only /readyz shows a start that hangs.
          startupProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          # Not /readyz: a restart does not cure an outage of Kafka or PostgreSQL.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: settings, mountPath: /etc/dlemc/settings, readOnly: true }
            - { name: secrets, mountPath: /etc/dlemc/secrets, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: settings
          configMap: { name: dlemc }
        - name: secrets
          secret: { secretName: dlemc, defaultMode: 0440 }
        - name: tmp
          emptyDir: {}
