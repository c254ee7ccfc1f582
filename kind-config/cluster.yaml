# One node is enough: the agents' volumes are ReadWriteOncePod, so a rollout deadlocks even there.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking:
  apiServerAddress: 127.0.0.1
nodes:
  - role: control-plane
