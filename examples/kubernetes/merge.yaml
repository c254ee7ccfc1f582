# Puts the shards of job.yaml together. Its log has the verdict, and the Job is complete only if the gate passed.
apiVersion: batch/v1
kind: Job
metadata:
  name: fleet-chaos-merge
spec:
  # The same shards give the same verdict every time.
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: merge
          image: fleet-chaos
          imagePullPolicy: IfNotPresent
          env:
            - { name: STUDY, value: /results/first }
          args: [merge, $(STUDY)/shards, --out, $(STUDY)/merged, --junit, $(STUDY)/merged/junit.xml]
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 1Gi }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: results, mountPath: /results }
      volumes:
        - name: results
          persistentVolumeClaim: { claimName: fleet-chaos-results }
