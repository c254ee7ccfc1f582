# Where the shards of job.yaml meet.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fleet-chaos-results
spec:
  # Needs a storage class that several nodes can mount. On a single node, ReadWriteOnce does as well.
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 1Gi }
