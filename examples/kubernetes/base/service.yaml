# For Prometheus alone: a daemon takes no other requests.
apiVersion: v1
kind: Service
metadata:
  name: dlemc
  labels: { app.kubernetes.io/name: dlemc }
spec:
  clusterIP: None
  publishNotReadyAddresses: true # The metrics matter most during an outage.
  selector: { app.kubernetes.io/name: dlemc, app.kubernetes.io/component: daemon }
  ports:
    - { name: http, port: 9464, targetPort: http }
