# Until this has run, a daemon exits with "run `dlemc migrate`" and Kubernetes starts it again.
apiVersion: batch/v1
kind: Job
metadata:
  name: dlemc-migrate
spec:
  ttlSecondsAfterFinished: 600 # A job cannot be changed, so it has to be gone before the next release is applied.
  template:
    metadata:
      labels: { app.kubernetes.io/name: dlemc, app.kubernetes.io/component: migrate }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: dlemc
          image: dlemc-monitor
          args: [migrate]
          env:
            - { name: DLEMC_CONFIG, value: /etc/dlemc/settings/dlemc.toml }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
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
